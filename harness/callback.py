"""`TrainerCallback`: follow a task's metrics while transformers' `Trainer` trains a model."""

import logging
import math
import traceback
from collections.abc import Mapping
from typing import Any

import transformers
from transformers.trainer_utils import default_compute_objective

from connectives.errors import InputError
from .api import EVALUATION_OPTIONS, Results, load_results
from .models.base import kept_random_state
from .models.local.scorer import Scorer
from .options import takes
from .results.result import Result, Suite
from .results.store import RESULTS_FILE, Outcome, OutputOptions, check_output, save_run
from .tasks.registry import TASKS
from .tasks.runner import Plan
from .tasks.sweep import NameOption

log = logging.getLogger(__name__)


class TrainerCallback(transformers.TrainerCallback):  # type: ignore[misc]
    """Log metrics such as `eval_en_shift_accuracy` at each of a Trainer's evaluations. The training stays as it was.

    If the Trainer never evaluates, the model is scored once, at the end. Every process of a distributed Trainer scores
    all items, so that each has the metrics for `metric_for_best_model`.

    Attributes:
        results: The full `Results` of each evaluation, by its step. They call the model `checkpoint-STEP`.
    """

    @takes(*EVALUATION_OPTIONS, OutputOptions)
    @kept_random_state()
    def __init__(self, *, tokenizer: Any = None, **keywords: Any) -> None:
        """Read and check the data. The keywords are the same as for `run`, without publishing.

        Args:
            tokenizer: The model's, if the Trainer does not have it as its `processing_class`.
        """
        self._plan, self._tokenizer, self._method = Plan(keywords | {"name": None}), tokenizer, keywords.get("method")
        self._plan.jobs()
        self._name, self._output = NameOption.pick(keywords).for_models(1), OutputOptions.pick(keywords)
        if self._output.folder:  # Earlier results may stay if the training is resumed, which is not known yet.
            check_output(self._output.folder, overwrite=True)
        self._saved: list[Outcome] | None = None
        self._scored: object = None
        self._found: dict[str, float] = {}
        self._trials = 0
        self.results: dict[int, Results] = {}

    @kept_random_state()
    def on_train_begin(self, args: Any, state: Any, control: Any, **trainer: Any) -> None:
        """Refuse a model that cannot do the tasks before the first step, and not hours later."""
        self._trials += state.is_hyper_param_search
        self._plan.check(self._scorer(state, trainer))
        self._open_output(state)
        self._scored, self.results = (
            None,
            {step: one for step, one in self.results.items() if step <= state.global_step},
        )
        if args.eval_strategy == "no":
            log.warning("The Trainer never evaluates, so only the last step is scored. Give it an `eval_strategy`.")
        if owner := _calling_trainer():
            # First, so that early stopping sees our metrics. The callbacks that are yet to be called keep their places.
            callbacks = owner.callback_handler.callbacks
            callbacks.insert(0, callbacks.pop(callbacks.index(self)))
            if getattr(owner, "compute_objective", None) is default_compute_objective:
                owner.compute_objective = self._usual_objective

    def _usual_objective(self, metrics: Mapping[str, float]) -> float:
        """Keep our metrics out of a hyperparameter search's default objective, which would minimise their sum."""
        return float(default_compute_objective({key: metrics[key] for key in metrics if not self._is_ours(key)}))

    def _is_ours(self, key: str) -> bool:
        return key.removeprefix("eval_") in Suite.SCORES or any(
            key.startswith(f"eval_{corpus.name}_") and key.endswith(tuple(TASKS[corpus.kind].metrics))
            for corpus in self._plan.corpora
        )

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **trainer: Any) -> None:
        metrics.update(self._evaluate(args, state, trainer))

    def on_train_end(self, args: Any, state: Any, control: Any, **trainer: Any) -> None:
        if self._scored is None:
            self._evaluate(args, state, trainer)

    @kept_random_state()
    def _evaluate(self, args: Any, state: Any, trainer: dict[str, Any]) -> dict[str, float]:
        scorer, step = self._scorer(state, trainer), state.global_step
        if self._scored == (now := (step, scorer.revision)):  # A Trainer calls once for each of its evaluation sets.
            return self._found
        self._open_output(state)
        try:
            results = Results(self._plan.run(scorer))
        except InputError as error:  # such as NaN weights, on which the Trainer itself goes on
            log.warning("The metrics at step %d are NaN: %s", step, error)
            best = "eval_" + (args.metric_for_best_model or "").removeprefix("eval_")
            self._found = dict.fromkeys(filter(self._is_ours, [*self._found, best]), math.nan)  # NaN is never the best
        else:
            self.results[step], self._found = results, _flat_metrics(results)
            self._save(results)
        self._scored = now
        if self._found and (owner := _calling_trainer()):  # The loggers have had their turn by now.
            owner.log(dict(self._found))
        return self._found

    def _scorer(self, state: Any, trainer: dict[str, Any]) -> Scorer:
        tokenizer = trainer.get("processing_class") if self._tokenizer is None else self._tokenizer
        if tokenizer is None:
            raise InputError("The Trainer has no tokenizer. Give it `processing_class=`, or the callback `tokenizer=`.")
        trial = [f"trial-{self._trials - 1}"] if self._trials else []
        name = "-".join([*self._name, *trial, f"checkpoint-{state.global_step}"])
        return Scorer.from_model(trainer["model"], tokenizer, name=name, method=self._method)

    def _open_output(self, state: Any) -> None:
        """Check the folder once, on the main process. A resumed training adds to the results that it has."""
        if (folder := self._output.folder) and self._saved is None and state.is_world_process_zero:
            resumed = state.global_step > 0 and (folder / RESULTS_FILE).exists()
            check_output(folder, self._output.overwrite or resumed)
            self._saved = load_results(folder).outcomes if resumed else []

    def _save(self, results: Results) -> None:
        if self._saved is not None:
            again = {_identity(one) for one in results}  # such as a baseline's, which is the same at each step
            kept = [one for one in self._saved if _identity(one.result) not in again]
            self._saved = kept + results.outcomes
            save_run(self._saved, self._output.folder, overwrite=True, adding=True)


def _identity(result: Result) -> tuple[object, ...]:
    return result.task, result.recipe, result.variant, result.models[0]


def _calling_trainer() -> Any:
    """A callback is not given its Trainer, so it is found on the stack."""
    callers = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(None))
    return next((one for one in callers if isinstance(one, transformers.Trainer)), None)


def _flat_metrics(results: Results) -> dict[str, float]:
    """Name each value by its task and metric. Where a task has several results, their recipes tell them apart."""
    found, tasks = {}, [result.task for result in results]
    for result in results:
        which = [result.recipe, result.provenance.get("vectors") and "vectors"] if tasks.count(result.task) > 1 else []
        for name, estimate in result.shown.items():
            found["_".join(filter(None, ["eval", result.task, *which, name]))] = estimate.value
        if result.suite:
            found |= {f"eval_{name}": score.value for name, score in result.suite.scores.items()}
    return found
