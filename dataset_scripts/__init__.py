"""One `datasets` builder per corpus, masking, the bundled data and participant agreement."""
