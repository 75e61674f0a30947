"""Validation of so/but items on people."""
