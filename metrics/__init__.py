"""The `evaluate` module."""
