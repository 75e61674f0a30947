"""Answer requests for forward passes: from the cache where it can, and otherwise from the model, on all processes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from connectives.errors import InputError
from connectives.files import cache_root
from ...progress import count_computed
from ..base import Work
from ..options import LocalOptions
from ..passes import Pass, Readings, Request, ScoreCache, group_by_outputs, rounds
from .architectures import ENTAILMENT, Family, usable_dtype
from .checkpoint import Checkpoint, check_device_map
from .engine import Engine
from .hardware import choose_device, choose_dtype, use_threads
from .inputs import has_further_inputs
from .int8 import check_int8
from .processes import ProcessGroup

PASSES_AT_ONCE = 4096  # token ids and readings are held for only so many, which bounds the memory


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
        family = checkpoint.family  # a model of no known family is refused before its tokenizer is missed
        if dtype == "int8":
            check_int8(checkpoint)
        # Users' caches are found by these parts, in this order.
        source = "folder" if checkpoint.local else checkpoint.name
        identity = [source, checkpoint.revision, dtype, processes.device.partition(":")[0]]
        identity = ["entailment", *identity] if family == ENTAILMENT else [*identity, str(trust_remote_code)]
        identity += [checkpoint.base.revision, "peft"] if checkpoint.base else []
        # Earlier releases dropped a tokenizer's further inputs, other than Funnel's, and cached the wrong scores.
        if has_further_inputs(checkpoint.tokenizer) and checkpoint.config.model_type != "funnel":
            identity.append("whole input")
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
            computed = self._compute(batches)
            if self.engine.fell_back and self.cache and self.cache.drop_unchecked():
                raise InputError(
                    f"The cache held scores of {self.engine.checkpoint.name} from before its fast path was checked, "
                    "and that path fails the check. They are deleted. Run this again, and any earlier run of the model."
                )
            tokens = sum(len(request.input.ids) for batch in batches for request in batch)
            count_computed(tokens * self.engine.multiplications)
            yield from self.cache.put(computed) if self.cache else computed

    def _compute(self, batches: Sequence[Sequence[Request]]) -> list[Readings]:
        """Have each process score its batch."""
        engine = self.engine
        # The others get a copy without the weights and the tokenizer.
        others = [(Engine(replace(engine.checkpoint), engine.dtype, ""), batch) for batch in batches[1:]]
        answers = self.processes.everywhere(_read, [(engine, batches[0]), *others])
        return [readings for answer in answers for readings in answer]

    def work(self, requests: dict[Pass, Request]) -> Iterator[Work]:
        """List the passes that `answer` would need, and run none."""
        cached = {one for readings in self._cached(requests) for one in readings.passes}
        each = self.engine.multiplications
        return (
            Work("passes", len(one.ids), one in cached, self.cache and (self.cache.path, one), len(one.ids) * each)
            for one in requests
        )


def _read(processes: ProcessGroup, engine: Engine, batch: Sequence[Request]) -> list[Readings]:
    if processes.rank:
        kept = processes.engine
        if kept is None or (kept.checkpoint, kept.dtype) != (engine.checkpoint, engine.dtype):
            processes.engine = Engine(engine.checkpoint, engine.dtype, processes.device)
        engine = processes.engine
    return engine.read(batch)
