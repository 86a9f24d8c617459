"""The Processing algorithms, one to a file."""
