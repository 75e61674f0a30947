"""A whole run: every model on every corpus, with one model in memory at a time."""

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from connectives.dataset_scripts.errors import InputError
from connectives.harness.inputs import Inputs
from connectives.harness.results.outcome import Outcome
from connectives.harness.scoring.tokens import UnspellableError
from connectives.harness.tasks.base import Job
from connectives.harness.tasks.corpus import Corpus

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer

log = logging.getLogger(__name__)

Jobs = Sequence[tuple[Corpus, Job]]


def evaluate(inputs: Inputs, jobs: Jobs, skip_unreadable: bool = False) -> list[Outcome]:
    """The outcomes by corpus, then by model."""
    steps = list(_checked(inputs, jobs, skip_unreadable))
    if not steps:
        raise InputError("No model can read any of the default tasks. Name your own data with `data=`.")
    for number, (scorer, corpus, job) in enumerate(steps, 1):
        log.info(
            "[%d/%d] %s on %s, in %s on %s", number, len(steps), scorer.name, corpus.name, scorer.dtype, scorer.device
        )
        job.score(scorer)
        if (number == len(steps) or steps[number][0] is not scorer) and inputs.models != [scorer]:
            scorer.unload()
    return [outcome for _, job in jobs for outcome in job.outcomes()]


def _checked(inputs: Inputs, jobs: Jobs, skip_unreadable: bool) -> Iterator[tuple["Scorer", Corpus, Job]]:
    """Find every model and check its vocabulary, before the first one is run."""
    found: dict[tuple[str, str], int] = {}
    for number, model in enumerate(inputs.models):
        scorers = {dtype: inputs.scorer(model, dtype) for dtype in {job.dtype for _, job in jobs}}
        for corpus, job in jobs:
            scorer = scorers[job.dtype]
            if scorer.in_memory and found.setdefault((scorer.name, corpus.name), number) != number:
                raise InputError(f"Two models are called {scorer.name}. Give `Scorer.from_model` a name for each.")
            try:
                job.check(scorer)
            except UnspellableError as error:
                if not skip_unreadable:
                    raise
                log.warning("Skipping %s: %s", corpus.name, error)
            else:
                yield scorer, corpus, job
