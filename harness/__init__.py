"""Scoring, tasks, results, reports, Hub upload and the command line."""

from . import migrations as migrations  # so that the modules that early pickles name are found
