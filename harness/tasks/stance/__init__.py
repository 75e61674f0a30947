"""Stance detection from the probabilities of connectives (Stodden et al. 2023)."""
