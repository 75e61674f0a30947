"""Which passes give the score of a connective in a gap."""
