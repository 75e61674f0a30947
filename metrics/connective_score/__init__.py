"""The `evaluate` module, and the definitions of its figures, which the harness shares."""
