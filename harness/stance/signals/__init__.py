"""The signals. Each gives named columns for a comment, and has a version and its own model's settings."""
