"""How many threads a process should use, known without importing torch."""

import os

import joblib


def share_of_cores() -> int:
    """Launchers set OMP_NUM_THREADS to 1, which would leave all other cores idle."""
    return max(1, int(joblib.cpu_count()) // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
