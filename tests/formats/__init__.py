"""Files as releases wrote them, in a folder for each format."""

from pathlib import Path

STORED = Path(__file__).parent / "1"
