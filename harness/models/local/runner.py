"""Answer requests for forward passes: from the cache where it can, and otherwise from the model, on all processes.

The main process runs the whole command, and the others only score the batches that it sends. So only one process
reads data, caches, fits, prints and uploads, and machines need no shared disk.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch.distributed

from connectives.errors import InputError
from connectives.files import cache_root
from ..base import Work
from ..options import LocalOptions
from ..passes import Pass, Readings, Request, ScoreCache, group_by_outputs, rounds
from .architectures import ENTAILMENT, Family, usable_dtype
from .checkpoint import Checkpoint, check_device_map
from .engine import Engine
from .hardware import choose_device, choose_dtype, use_threads

PASSES_AT_ONCE = 4096  # token ids and readings are held for only so many, which bounds the memory
_PATIENCE = timedelta(days=7)  # the others wait while the main process downloads, fits or uploads


class ProcessGroup:
    """The processes of one launch. Without a `group` it is this process alone."""

    def __init__(self, device: str, size: int = 1, rank: int = 0, group: Any = None) -> None:
        self.device, self.size, self.rank, self._group = device, size, rank, group

    def read(self, engine: Engine, batches: Sequence[Sequence[Request]]) -> list[Readings]:
        """Have each process score its batch, and give all the readings."""
        if self.size == 1:
            return engine.read(batches[0])
        model = replace(engine.checkpoint)  # a copy without the loaded tokenizer
        self._scatter([(model, engine.dtype, batch) for batch in batches])
        answers = self._gather(_attempt(engine, batches[0]))
        for answer in answers:
            if isinstance(answer, Exception):
                raise answer
        return [readings for answer in answers for readings in answer]

    def serve(self) -> None:
        """Score what the main process sends, until it is done."""
        engine = None
        while (job := self._scatter(None)) is not None:
            checkpoint, dtype, batch = job
            if engine is None or (engine.checkpoint, engine.dtype) != (checkpoint, dtype):
                engine = Engine(checkpoint, dtype, self.device)
            self._gather(_attempt(engine, batch))

    def close(self) -> None:
        if self.size > 1 and self.rank == 0:
            self._scatter([None] * self.size)

    def leave(self) -> None:
        """Let go of torch's group. Its threads run while anything holds it, and can abort Python's exit."""
        self._group = None

    def _scatter(self, jobs: list[Any] | None) -> Any:
        received = [None]
        torch.distributed.scatter_object_list(received, jobs, src=0, group=self._group)
        return received[0]

    def _gather(self, answer: list[Readings] | Exception) -> list[Any]:
        answers = [None] * self.size
        torch.distributed.gather_object(answer, answers if self.rank == 0 else None, dst=0, group=self._group)
        return answers


def _attempt(engine: Engine, batch: Sequence[Request]) -> list[Readings] | Exception:
    """A process that raised instead would leave the others waiting for its answer."""
    try:
        return engine.read(batch)
    except Exception as error:
        return error


@contextmanager
def launched_processes(device: str) -> Iterator[ProcessGroup]:
    """Join the processes that `accelerate launch` or `torchrun` started."""
    device = choose_device(device)
    size = int(os.environ.get("WORLD_SIZE", "1"))
    if size == 1:
        yield ProcessGroup(device)
        return
    from accelerate import PartialState

    # Without cpu=True, each process of `--multi_gpu` on a machine with no GPU takes itself for the only one.
    state = PartialState(cpu=device == "cpu")
    if state.num_processes != size:
        raise InputError(
            f"{size} processes were started, but each takes itself for rank 0 and would do the whole job. "
            'Pass `device="cpu"`, or start one process.'
        )
    processes = ProcessGroup(
        "cpu" if device == "cpu" else str(state.device),
        size,
        state.process_index,
        torch.distributed.new_group(backend="gloo", timeout=_PATIENCE),
    )
    try:
        yield processes
    except (InputError, OSError):
        processes.close()
        raise
    else:
        processes.close()
    finally:
        processes.leave()
        state.destroy_process_group()


@dataclass(frozen=True)
class Runner:
    """A model with its processes and its cache."""

    engine: Engine
    processes: ProcessGroup
    cache: ScoreCache | None

    @classmethod
    def open(
        cls, name: str | Path, options: LocalOptions, used_as: Family | None = None, revision: str | None = None
    ) -> "Runner":
        """Find a model, without loading its weights."""
        device, device_map, trust_remote_code = options.device, options.device_map, options.trust_remote_code
        processes = device if isinstance(device, ProcessGroup) else ProcessGroup(choose_device(device))
        asked = str(options.dtype or "auto").removeprefix("torch.")
        dtype = choose_dtype(asked, processes.device)
        if options.threads is not None:
            use_threads(options.threads)
        check_device_map(device_map, processes.size)
        found = Checkpoint.find(name, revision, trust_remote_code, options.token)
        checkpoint = replace(found, device_map=device_map, used_as=used_as)
        dtype = usable_dtype(checkpoint.config, checkpoint.name, dtype, asked)
        # Users' caches are found by these parts, in this order.
        source = "folder" if checkpoint.local else checkpoint.name
        identity = [source, checkpoint.revision, dtype, processes.device.partition(":")[0]]
        identity = ["entailment", *identity] if used_as == ENTAILMENT else [*identity, str(trust_remote_code)]
        identity += [checkpoint.base.revision, "peft"] if checkpoint.base else []
        stored = ScoreCache(cache_root(), identity) if options.cache else None
        return cls(Engine(checkpoint, dtype, processes.device), processes, stored)

    def _cached(self, requests: dict[Pass, Request]) -> Iterator[Readings]:
        for stored in self.cache.get(list(requests)) if self.cache else ():
            asked = [requests[one] for one in stored.passes]
            yield from (stored.select(rows) for rows in group_by_outputs(asked) if stored.answers(asked[rows[0]]))

    def answer(self, requests: dict[Pass, Request]) -> Iterator[Readings]:
        """Yield the readings of all passes, in any order. New ones are stored after every batch."""
        missing = dict(requests)
        for readings in self._cached(requests):
            yield readings
            for one in readings.passes:
                del missing[one]
        by_prefix = self.engine.checkpoint.family.left_to_right
        for batches in rounds(list(missing.values()), self.engine.budget, self.processes.size, by_prefix):
            computed = self.processes.read(self.engine, batches)
            yield from self.cache.put(computed) if self.cache else computed

    def work(self, requests: dict[Pass, Request]) -> Iterator[Work]:
        """List the passes that `answer` would need, and run none."""
        cached = {one for readings in self._cached(requests) for one in readings.passes}
        return (Work("passes", len(one.ids), one in cached, self.cache and (self.cache.path, one)) for one in requests)
