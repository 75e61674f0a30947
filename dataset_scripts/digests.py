"""Short hashes that are the same on every machine."""

import hashlib
import json


def digest(value: object) -> str:
    """Twelve hexadecimal digits that identify a value made of lists, dicts, text and numbers."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]
