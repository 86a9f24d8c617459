"""Tooling that works on the checkout. It is no part of the plugin."""
