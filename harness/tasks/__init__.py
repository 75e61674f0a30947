"""What is asked of a model: the protocol, and a folder for each task with all that is particular to it."""
