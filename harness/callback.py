"""`TrainerCallback`: follow a task's metrics while transformers' `Trainer` trains a model."""

import logging
import traceback
from typing import Any

import transformers

from connectives.errors import InputError
from .api import EVALUATION_OPTIONS, Results
from .models.base import kept_random_state
from .models.local.scorer import Scorer
from .options import takes
from .tasks.runner import Plan
from .tasks.suite import OVERALL

log = logging.getLogger(__name__)


class TrainerCallback(transformers.TrainerCallback):  # type: ignore[misc]
    """Log metrics such as `eval_en_shift_accuracy` at each of a Trainer's evaluations. The training stays as it was.

    Every process of a distributed Trainer scores all items, so that each has the metrics for `metric_for_best_model`.

    Attributes:
        results: The full `Results` of each evaluation, by its step.
    """

    @takes(*EVALUATION_OPTIONS)
    @kept_random_state()
    def __init__(self, *, tokenizer: Any = None, **keywords: Any) -> None:
        """Read and check the data. The keywords are those of `run`, without saving and publishing.

        Args:
            tokenizer: The model's, if the Trainer does not have it as its `processing_class`.
        """
        self._plan, self._tokenizer, self._method = Plan(keywords), tokenizer, keywords.get("method")
        self._plan.jobs()
        self._scored: object = None
        self.results: dict[int, Results] = {}

    @kept_random_state()
    def on_train_begin(self, args: Any, state: Any, control: Any, **trainer: Any) -> None:
        """Refuse a model that cannot do the tasks before the first step, and not hours later."""
        self._plan.check(self._scorer(trainer))

    @kept_random_state()
    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **trainer: Any) -> None:
        scorer, step = self._scorer(trainer), state.global_step
        # A Trainer with several evaluation sets calls this once for each.
        is_new = self._scored != (now := (step, scorer.revision))
        if is_new:
            try:
                self.results[step], self._scored = Results(self._plan.run(scorer)), now
            except InputError as error:  # such as NaN weights, on which the Trainer itself goes on
                log.warning("No metrics at step %d: %s", step, error)
                return
        found = _flat_metrics(self.results[step])
        metrics.update(found)
        # The loggers have had their turn by now, and a callback is not given its Trainer. So it is found on the stack.
        callers = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(None))
        if is_new and (owner := next((one for one in callers if isinstance(one, transformers.Trainer)), None)):
            owner.log(found)

    def _scorer(self, trainer: dict[str, Any]) -> Scorer:
        tokenizer = trainer.get("processing_class") if self._tokenizer is None else self._tokenizer
        if tokenizer is None:
            raise InputError("The Trainer has no tokenizer. Give it `processing_class=`, or the callback `tokenizer=`.")
        return Scorer.from_model(trainer["model"], tokenizer, method=self._method)


def _flat_metrics(results: Results) -> dict[str, float]:
    """Name each value by its task and metric. Where a task has several results, their recipes tell them apart."""
    found, tasks = {}, [result.task for result in results]
    for result in results:
        which = [result.recipe, result.provenance.get("vectors") and "vectors"] if tasks.count(result.task) > 1 else []
        for name, estimate in result.shown.items():
            found["_".join(filter(None, ["eval", result.task, *which, name]))] = estimate.value
        if result.suite and result.suite.overall:
            found[f"eval_{OVERALL}"] = result.suite.overall.value
    return found
