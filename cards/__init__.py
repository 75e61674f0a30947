"""Templates of the dataset, classifier and result cards."""
