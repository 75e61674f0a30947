"""One file for each corpus: its reader, source, licence and card text."""
