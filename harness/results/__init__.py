"""Results, their intervals and their files."""
