"""Connective choice: a model against what people wrote, chose or rated."""
