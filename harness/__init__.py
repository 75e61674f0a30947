"""Scoring, tasks, results, reports, Hub upload and the command line."""
