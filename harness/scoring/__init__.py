"""Log-probabilities of connectives at a mask: the only code that uses torch."""
