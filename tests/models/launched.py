"""What the launchers start in test_processes.py: it scores, and records the passes that each process makes."""

import json
import os
import signal
import sys
import weakref
from pathlib import Path

from connectives import InputError, Scorer
from connectives.harness.models.local.engine import Engine
from connectives.harness.models.local.processes import launched_processes

WORDS = ["so", "but"]


def texts(count):
    return [f"It rained {'all day ' * (number % 9)}{number}, [MASK] we left." for number in range(count)]


def main(model, folder, batches_before_kill):
    read, batches = Engine._read, []

    def recorded(engine, requests):
        if len(batches) == batches_before_kill:
            os.kill(os.getpid(), signal.SIGKILL)
        batches.append([request.input.ids for request in requests])
        return read(engine, requests)

    Engine._read, Engine.budget = recorded, 100
    report = {}
    with launched_processes("cpu", print) as team:
        group = team._group and weakref.ref(team._group)
        if team.rank:
            team.serve()
        else:
            for count in (1, 7, 100):
                scorer = Scorer.from_pretrained(model, dtype="float32", device=team, cache=count == 100)
                report[count] = scorer.score(texts(count), WORDS).tolist()
            try:
                Scorer.from_pretrained(folder / "headless", device=team).score(texts(7), WORDS)
            except InputError as error:
                report["error"] = str(error)
    report["group_ended"] = group() is None
    (folder / f"rank-{team.rank}.json").write_text(json.dumps({"batches": batches, **report}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
