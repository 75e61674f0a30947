"""The command line, as test_processes.py starts it on several processes.

machines.py count ARGS   # also prints how many passes this process made
machines.py SIGNAL       # scores with the folder `model`, and then process 1 sends itself the signal
"""

import os
import signal
import sys

from connectives import InputError, Scorer
from connectives.harness.cli import evaluating
from connectives.harness.cli.main import main
from connectives.harness.models.local import processes
from connectives.harness.models.local.engine import Engine

TEXTS = [f"It rained {number} days, [MASK] we left." for number in range(7)]


def count(arguments):
    read, passes = Engine._read, []
    Engine._read = lambda engine, requests: passes.extend(requests) or read(engine, requests)
    status = main(arguments)
    print(f"passes {len(passes)}\n", end="")
    return status


def fail(team, name):
    if team.rank:
        os.kill(os.getpid(), getattr(signal, name))


def job(keywords):
    try:
        Scorer.from_pretrained("model", device=keywords["device"]).score(TEXTS, ["so"])
    except InputError as error:
        print(error)
    processes.BEATS_TO_WARN, processes.BEATS_TO_GIVE_UP = 10, 20
    keywords["device"].everywhere(fail, [(sys.argv[1],)] * 2)


if __name__ == "__main__":
    if sys.argv[1] == "count":
        sys.exit(count(sys.argv[2:]))
    processes.BEAT_SECONDS, processes.BEATS_TO_WARN, processes.BEATS_TO_GIVE_UP = 0.1, 3000, 3000
    evaluating._run = job
    sys.exit(main(["run", "--model", "model"]))
