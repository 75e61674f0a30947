"""Users' own tables, in and out."""
