"""Writing files so that a failed run changes nothing."""
