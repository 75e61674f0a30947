"""A model whose weights are here. Nothing else in the project uses torch."""
