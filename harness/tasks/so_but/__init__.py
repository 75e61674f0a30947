"""The so/but task (Ruby et al. 2023)."""
