"""What a cell holds, and what it means."""
