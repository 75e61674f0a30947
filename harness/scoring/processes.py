"""Data parallelism. The main process runs the whole command, and the others only score the batches that it sends.

So only one process reads data, caches, fits, prints and uploads, and machines need no shared disk.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import Any

import torch.distributed

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.engine import Engine
from connectives.harness.scoring.hardware import choose_device
from connectives.harness.scoring.passes import Reading, Request

_PATIENCE = timedelta(days=7)  # the others wait while the main process downloads, fits or uploads


class Team:
    """The processes of one launch. Without a `group` it is this process alone."""

    def __init__(self, device: str, size: int = 1, rank: int = 0, group: Any = None) -> None:
        self.device, self.size, self.rank, self._group = device, size, rank, group

    def read(self, engine: Engine, batches: Sequence[Sequence[Request]]) -> list[Reading]:
        """Have each process score its batch, and give all the readings in order."""
        if self.size == 1:
            return engine.read(batches[0])
        model = replace(engine.checkpoint)  # a copy without the loaded tokenizer
        self._scatter([(model, engine.dtype, batch) for batch in batches])
        answers = self._gather(_attempt(engine, batches[0]))
        for answer in answers:
            if isinstance(answer, Exception):
                raise answer
        return [reading for answer in answers for reading in answer]

    def serve(self) -> None:
        """Score what the main process sends, until it is done."""
        engine = None
        while (job := self._scatter(None)) is not None:
            checkpoint, dtype, batch = job
            if engine is None or (engine.checkpoint, engine.dtype) != (checkpoint, dtype):
                engine = Engine(checkpoint, dtype, self.device)
            self._gather(_attempt(engine, batch))

    def dismiss(self) -> None:
        if self.size > 1 and self.rank == 0:
            self._scatter([None] * self.size)

    def _scatter(self, jobs: list[Any] | None) -> Any:
        received = [None]
        torch.distributed.scatter_object_list(received, jobs, src=0, group=self._group)
        return received[0]

    def _gather(self, answer: list[Reading] | Exception) -> list[Any]:
        answers = [None] * self.size
        torch.distributed.gather_object(answer, answers if self.rank == 0 else None, dst=0, group=self._group)
        return answers


def _attempt(engine: Engine, batch: Sequence[Request]) -> list[Reading] | Exception:
    """A process that raised instead would leave the others waiting for its answer."""
    try:
        return engine.read(batch)
    except Exception as error:
        return error


@contextmanager
def launched_team(device: str) -> Iterator[Team]:
    """Join the processes that `accelerate launch` or `torchrun` started."""
    device = choose_device(device)
    size = int(os.environ.get("WORLD_SIZE", "1"))
    if size == 1:
        yield Team(device)
        return
    from accelerate import PartialState

    # Without cpu=True, each process of `--multi_gpu` on a machine with no GPU takes itself for the only one.
    state = PartialState(cpu=device == "cpu")
    if state.num_processes != size:
        raise InputError(
            f"{size} processes were started, but each takes itself for rank 0 and would do the whole job. "
            'Pass `device="cpu"`, or start one process.'
        )
    group = torch.distributed.new_group(backend="gloo", timeout=_PATIENCE)
    team = Team("cpu" if device == "cpu" else str(state.device), size, state.process_index, group)
    try:
        yield team
    except (InputError, OSError):
        team.dismiss()
        raise
    else:
        team.dismiss()
    finally:
        state.destroy_process_group()
