"""How a batch of passes runs on a model and a device."""
