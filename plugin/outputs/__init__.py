"""From a job's result to files, layers and styles."""
