"""What the classes of several layers mean to each other. `decision.py` is the way in."""
