"""How pairs become labels: the recipes, and the baselines."""
