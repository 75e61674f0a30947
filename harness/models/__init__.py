"""Language models: the protocol that tasks know them by, the score cache, and the local scorer."""
