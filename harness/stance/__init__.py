"""Stance as a library: comments, the signals that are read from them, and the systems that classify the signals."""
