"""`accelerate launch harness/run.py ARGS` is the same command as `connectives run ARGS`."""

import sys

from connectives.harness.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["run", *sys.argv[1:]]))
