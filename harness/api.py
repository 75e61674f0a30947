"""`run` and `load_results`: the one way through, for Python and the shell alike."""

import logging
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.configs import CONFIGS
from connectives.dataset_scripts.errors import InputError
from connectives.harness.collection import Results
from connectives.harness.evaluation import evaluate
from connectives.harness.hub.publishing import Upload
from connectives.harness.inputs import Inputs, picked
from connectives.harness.results.outcome import CLASSIFIER_FILE, Outcome, check_output
from connectives.harness.results.store import load_rows, member
from connectives.harness.scoring.models import Models, kept_random_state
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.loading import config_names
from connectives.harness.tasks.options import Options
from connectives.harness.tasks.registry import TASKS, checked_results, task_of
from connectives.harness.userdata.reading import Source

log = logging.getLogger(__name__)


@kept_random_state()
def run(
    model: Models,
    *,
    task: str | Sequence[str] | None = None,
    data: Source | Sequence[Source] = None,
    train: Source | Sequence[Source] = None,
    test: Source | Sequence[Source] = None,
    folds: int | None = None,
    source: str | Path | None = None,
    limit: int | None = None,
    train_limit: int | None = None,
    seed: int = 0,
    recipe: str | Sequence[str] = "best",
    baseline: str | Sequence[str] | None = None,
    set: str | None = None,
    connectives: str | Sequence[str] | None = None,
    vectors: bool = False,
    params: str | Path | None = None,
    so: str | None = None,
    but: str | None = None,
    when: str | None = None,
    in_fact: str | None = None,
    language: str | None = None,
    controls: bool = False,
    two_way: bool = False,
    keep_case: bool = False,
    method: str | None = None,
    dtype: str | None = None,
    device: Any = "auto",
    device_map: str | None = None,
    threads: int | None = None,
    cache: bool = True,
    no_cache: bool = False,
    trust_remote_code: bool = False,
    encoding: str = "utf-8",
    quoting: str | None = None,
    column: Mapping[str, str] | str | Sequence[str] | None = None,
    label: Mapping[Any, Any] | str | Sequence[str] | None = None,
    sheet: str | None = None,
    data_config: str | None = None,
    output: str | Path | None = None,
    overwrite: bool = False,
    verbose: bool = False,
    push_to_hub: str | None = None,
    public: bool = False,
    push_rows: bool = False,
    model_card_pr: bool = False,
) -> Results:
    """Evaluate models. Each keyword is the flag of `connectives run` that has its name.

    >>> results = run("FacebookAI/roberta-base", task="en", limit=40, two_way=True)
    >>> results[0].rows, results[0].headline
    (40, 'preference_accuracy')

    Args:
        model: A Hub id, `id@revision`, a folder or a `Scorer`, or a list of them. For stance, several are also joined.
        task: Built-in configs, by default the bundled ones. With `data`, also the kind to read it as, such as choice.
        data: Your own tables, whose columns tell the task: files, Hub datasets, DataFrames, Datasets or DatasetDicts.
        train: Tables or configs to fit on, for each of `test`. Neither is split again.
        folds: Cross-validate stance over topics, in so many folds.
        source: A local copy of the corpora.
        limit: A seeded sample of at most so many rows of each split. `train_limit` does the same for train alone.
        seed: Of samples, splits, classifiers and intervals.
        recipe: How stance is detected: best, zero-shot, plain or paper.
        baseline: Further stance results: majority, tfidf, premise-only, nli or nli=MODEL.
        set: One of the stance paper's sets, in place of the recipe's connectives. `connectives` names your own.
        vectors: Add a stance result that also uses the vector at the mask.
        params: The folder of a search, to take LightGBM's parameters from.
        so: Another causal connective for so/but. `but`, `when` and `in_fact` replace the other three.
        language: Of so/but `data`, by default told by its script.
        controls: Also score so/but items with the context alone, and without Arg1.
        two_way: Save the passes that the four-way choice needs.
        keep_case: Never lower-case the first word of a second clause.
        method: With `dtype`, `device`, `device_map`, `threads`, `cache` (or `no_cache`) and `trust_remote_code`, as in
            `Scorer.from_pretrained`. A `Scorer` keeps its own.
        encoding: Of a text file in `data`. `sheet` is a workbook's sheet, and `data_config` a dataset's config.
        quoting: `none` or `standard`, for a text file whose quotation marks are ambiguous.
        column: Your names for columns, as in `{"claim": "Motion"}`.
        label: Your spellings of labels, as in `{"refutes": "attack"}`.
        output: A folder to save the results in. Nothing is written without it. `overwrite` replaces earlier ones.
        verbose: Let the results show every metric, and not only their headlines.
        push_to_hub: A dataset to add the results to. It is private unless `public`. `push_rows` adds the test rows,
            and `model_card_pr` proposes the results for each model's card.
    """
    arguments = dict(locals())
    inputs, upload = picked(Inputs, arguments), picked(Upload, arguments)
    options = picked(
        Options,
        arguments | {"seed": inputs.seed, "scoring": inputs.scoring, "default_corpora": not inputs.names_corpora},
    )
    if output is not None:
        check_output(Path(output).expanduser(), overwrite)
    upload.check()
    corpora = inputs.corpora(
        [name for name in config_names() if CONFIGS[name].bundled], lambda one: one.takes_whole(options)
    )
    _refuse_idle(options, corpora)
    jobs = [(corpus, TASKS[corpus.kind].job(corpus, options)) for corpus in corpora]
    results = Results(evaluate(inputs, jobs, options.default_corpora), verbose)
    if output is not None or push_to_hub is not None:
        # A failed upload keeps even a temporary folder, and names it.
        folder = results.save(output or tempfile.mkdtemp(prefix="connectives-"), overwrite=overwrite)
        for line in upload.push(folder):
            log.info(line)
        if output is None:
            shutil.rmtree(folder)
    return results


def load_results(folder: str | Path) -> Results:
    """The results of a saved run, given its folder or its `results.json`."""
    folder, outcomes = Path(folder).expanduser(), []
    for result in checked_results(folder):
        classifier = member(folder, result.classifier and f"{result.classifier}/{CLASSIFIER_FILE}")
        rows = load_rows(folder, result, task_of(result).row_type)
        outcomes.append(Outcome(result, rows, classifier.read_bytes() if classifier else None))
    return Results(outcomes)


def _refuse_idle(options: Options, corpora: Sequence[Corpus]) -> None:
    """An option that changed nothing would let the usual figures pass for the ones that were asked for."""
    tasks = [TASKS[kind] for kind in dict.fromkeys(corpus.kind for corpus in corpora)]
    taken = [name for task in tasks for name in task.arguments]
    for name in (name for task in TASKS.values() for name in task.arguments):
        if name not in taken and all(getattr(options, name) is not unset for unset in (None, False)):
            others = [task for task in TASKS.values() if name in task.arguments]
            own = ", ".join(f"`{argument}=`" for argument in tasks[0].arguments) or "none of its own"
            kinds = " or ".join(f'`task="{task.kind}"`' for task in others)
            hint = f" If that is what your table holds, give {kinds}." * corpora[0].user_data
            titles = " and ".join(task.title for task in others)
            raise InputError(f"`{name}=` is for {titles}. The task {tasks[0].title} takes {own}.{hint}")
