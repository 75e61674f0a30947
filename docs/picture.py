"""`python docs/picture.py RUN...` makes the picture of report.md: the figure of these runs' results on ibmcs."""

import sys
import tempfile
from pathlib import Path

from PIL import Image

from connectives.harness.cli.main import main

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if status := main(["report", *sys.argv[1:], "--output", folder]):
            sys.exit(status)
        figure = Image.open(Path(folder, "figures", "ibmcs--leaderboard.png")).convert("RGB")
    figure.quantize(64, Image.Quantize.FASTOCTREE).save(Path(__file__).with_name("report.png"), optimize=True)
