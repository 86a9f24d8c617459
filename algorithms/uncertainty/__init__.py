"""Class probabilities, and how unsure they are."""
