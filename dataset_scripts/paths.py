"""Where the project keeps its cache and finds its bundled data."""

import os
from pathlib import Path

DATA = Path(__file__).parent / "data"


def cache_root() -> Path:
    """`CONNECTIVES_CACHE`, or else our place in the Hugging Face cache's assets folder. It may not exist yet."""
    if folder := os.environ.get("CONNECTIVES_CACHE"):
        return Path(folder).expanduser()
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE) / "connectives"
