"""`predict`: label a user's comments, learn from the labels that they add, and estimate each stance's share."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from connectives.errors import InputError
from connectives.languages import foreign_rows, has_stance_wording, identify
from ..common_options import LanguageOption, RecipeOption, TaskOptions
from ..models.base import Models
from ..models.options import ModelOptions
from ..options import option, takes
from ..results.store import CLASSIFIER_FILE
from ..tables.reading import Source
from ..tables.sheets import ReadOptions
from ..tables.writing import (
    Columns,
    TableOutput,
    check_path,
    check_table_path,
    write_table,
)
from .estimating import UNLABELLED, Flags, Share, shares_by_claim
from .reading import SAMPLE, UNSURE, CommentTable, own_column, read_comments
from .sampling import draw_folds, draw_sample, pick_unsure
from .summary import (
    FIGURES,
    MOST_PANELS,
    agreement,
    draw_shares,
    precision_and_recall,
    shares_summary,
    skipped_summary,
)
from .writing import (
    prediction_columns,
    protect_labels,
    reason_columns,
    with_predictions,
    write_back,
)

if TYPE_CHECKING:
    import pandas

    from ..stance.classifier import StanceClassifier

log = logging.getLogger(__name__)

REASONS = 3
SAMPLE_SIZE = 100
FEWEST_LABELS = 10  # in a language that has no recipe


@dataclass(frozen=True, kw_only=True)
class PredictOptions(RecipeOption, LanguageOption, TaskOptions):
    title = "what to ask"

    claim: str | None = option(None, "A statement for all rows, in place of a column claim or target.", metavar="TEXT")
    target: str | None = option(None, "A noun phrase in place of a claim, such as 'nuclear power'.", metavar="TEXT")
    check: int | None = option(
        None, f"The size of the random sample to label. By default as the file has it, or {SAMPLE_SIZE}.", least=0
    )
    shares: str | Path | None = option(
        None, "Write each label's share: a table, or a figure for .png and .pdf.", metavar="FILE"
    )
    save: str | Path | None = option(None, "Save the labeller, with what it has learnt, in a folder.", metavar="DIR")
    explain: bool = option(
        False, f"Add the {REASONS} signals that weighed most, and what each adds to the log-odds of support."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.claim is not None and self.target is not None:
            raise InputError("Give `claim=` or `target=`, not both.")


@dataclass(frozen=True, repr=False)
class Labelled:
    """What `predict` gives. Printing it shows the summary that the command prints."""

    columns: Columns
    classifier: "StanceClassifier"
    """The labeller, with what it has learnt from all of the labels. It can be saved, pushed and applied."""
    summary: str
    _shares: Sequence[Share]
    _quality: Columns

    def rows(self) -> "pandas.DataFrame":
        """Give the user's columns, followed by prediction, p_support, p_attack, p_neutral and check."""
        return _frame(self.columns)

    def shares(self) -> "pandas.DataFrame":
        """Give claim, label, share, low and high. The interval is NaN until the claim's sample is labelled."""
        return _frame(_as_columns(self._shares))

    def quality(self) -> "pandas.DataFrame":
        """Give each label's rows, precision and recall, on the rows of the sample that have a label."""
        return _frame(self._quality)

    def __repr__(self) -> str:
        return self.summary


def _frame(columns: Columns) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame({name: list(cells) for name, cells in columns.items()})


def _as_columns(shares: Sequence[Share]) -> Columns:
    return dict(zip(Share._fields, zip(*shares, strict=True), strict=True))


@takes(PredictOptions, TableOutput, ReadOptions, ModelOptions)
def predict(
    data: Source, classifier: str | Path | None = None, *, model: Models | None = None, **keywords: Any
) -> Labelled:
    """Label comments as support, attack or neutral, and estimate the share of each.

    Fill in `label` where `check` is marked, and call it again on those rows. It then learns from your labels, and
    the shares get intervals.

    Args:
        data: A file, a DataFrame or a Dataset with the column premise, text, comment or tweet, or with only one.
        classifier: The folder or Hub id of a saved labeller, which is applied as it is.
        model: The language model that scores the connectives, or where a saved labeller's is now.
    """
    options, reading = PredictOptions.pick(keywords), ReadOptions.pick(keywords)
    if classifier and (fixed := [name for name in ("recipe", "language", "keep_case") if name in options.given()]):
        raise InputError(f"A saved classifier works as it did in training. Leave out `{fixed[0]}=`.")
    output = TableOutput.pick(keywords)
    given, modified_ns = _read(data, options, reading, output)
    labeller, skipped = _choose_labeller(given, classifier, model, options, ModelOptions.pick(keywords).given())
    result = _label(given, labeller, skipped, options)
    if modified_ns:
        write_back(given, result.columns, output, reading.sheet, modified_ns)
    elif output.path:
        write_table(output.path, result.columns, output.formula_guard, output.overwrite)
    if options.shares and (path := Path(options.shares).expanduser()).suffix.lower() in FIGURES:
        draw_shares(path, result._shares)
    elif options.shares:
        write_table(path, _as_columns(result._shares), output.formula_guard, output.overwrite)
    if options.save:
        labeller.save_pretrained(Path(options.save).expanduser())
    for written in filter(None, (output.path, options.shares, options.save)):
        log.info("Wrote %s.", written)
    return result


def _read(data: Source, options: PredictOptions, reading: ReadOptions, output: TableOutput) -> tuple[CommentTable, int]:
    """Read the comments, and refuse any output that cannot or must not be written.

    Returns:
        The comments and, if their own file is to be updated, when that was last changed. Otherwise 0.
    """
    source = Path(data).expanduser().resolve() if isinstance(data, str | Path) else None
    target = output.path and output.path.resolve()
    modified_ns = target.stat().st_mtime_ns if target and target == source and target.is_file() else 0
    given = read_comments(data, reading, options.claim, options.target)
    # Only a workbook is updated cell by cell. Any other file is written anew, and would lose what is above its header.
    if target and modified_ns and given.checks and (target.suffix.lower() == ".xlsx" or given.table.numbers[0] <= 2):
        check_table_path(target, overwrite=True)
    else:
        output.check(data)
        if target and target.is_file():
            protect_labels(target, given)
    if options.shares:
        if (path := Path(options.shares).expanduser()).resolve() in (source, target):
            raise InputError(f"{path} is the file of the comments. Name another for `shares=`.")
        is_figure = path.suffix.lower() in FIGURES
        (check_path if is_figure else check_table_path)(path, output.overwrite)
        if is_figure and len({one.claim for one in given.comments}) > MOST_PANELS:
            raise InputError(f"A figure holds at most {MOST_PANELS} claims. Name a table for `shares=`.")
    if options.save:
        check_path(Path(options.save).expanduser() / CLASSIFIER_FILE, output.overwrite)
    return given, modified_ns


def _choose_labeller(
    given: CommentTable, source: str | Path | None, model: Models | None, options: PredictOptions, settings: Any
) -> tuple["StanceClassifier", dict[int, str]]:
    """Give the labeller for these comments, and by row why one of them gets no prediction."""
    from ..stance.classifier import StanceClassifier

    texts = ["" if row in given.unusable else one.text for row, one in enumerate(given.comments)]
    if source:
        labeller = StanceClassifier.from_pretrained(source, model=model, **settings)
        language = labeller.saved_.language
    else:
        language = options.language or identify(texts)
        recipe = options.one_recipe("zero-shot" if model else "ensemble")
        settings |= {"seed": options.seed, "keep_case": options.keep_case, "language": language}
        labeller = StanceClassifier(model, recipe, **settings)
        if not has_stance_wording(language) and (not labeller.new_system().learns or len(given.labels) < FEWEST_LABELS):
            raise InputError(
                f"The comments are in the language {language!r}, which has no recipe that works without labels. Label "
                f'at least {FEWEST_LABELS} of them in a column label, and use `recipe="ensemble"`. If they are in '
                'another language, name it, as in `language="en"`.'
            )
    # The models for a language with no wording of its own read many, and so no row is foreign to them.
    foreign = foreign_rows(texts, language) if has_stance_wording(language) and not options.language else {}
    return labeller, {row: f"foreign ({code})" for row, code in foreign.items()} | given.unusable


def _label(
    given: CommentTable, labeller: "StanceClassifier", skipped: dict[int, str], options: PredictOptions
) -> Labelled:
    rows = [row for row in range(len(given.comments)) if row not in skipped]
    if not rows:
        raise InputError(f"No comment in {given.table.source} is in the classifier's language. Use another one.")
    from .learning import cross_fit  # scikit-learn is slow to import

    comments = [given.comments[row] for row in rows]
    labels = np.array([given.labels.get(row, UNLABELLED) for row in rows])
    # Reasons from an earlier run would no longer be the reasons for the predictions.
    reasons = REASONS if options.explain or own_column(given.table, "contribution_1") else 0
    found, labelled = (
        cross_fit(labeller, comments, labels, draw_folds(comments, options.seed), reasons),
        labels != UNLABELLED,
    )
    probabilities = found.final if found.held_out is None else np.where(labelled[:, None], found.held_out, found.final)
    predictions, known = probabilities.argmax(axis=1), len(labeller.classes_)

    # A system that cannot learn from a few labels marks rows only on request.
    marks = found.adapts or options.check is not None or bool(options.shares or given.checks)
    sample = _sample(given, rows, options) if marks else np.zeros(len(rows), np.bool_)
    shares = shares_by_claim([one.claim for one in comments], predictions, found.held_out, labels, sample)
    quality = precision_and_recall(labels[sample & labelled], predictions[sample & labelled])

    added = prediction_columns(probabilities, marks or known > 2)
    if marks:
        unsure = pick_unsure(comments, probabilities, sample | labelled, sample.sum() // 5)
        added["check"] = np.select([sample, unsure], [SAMPLE, UNSURE], "").tolist()
    columns = with_predictions(given, rows, added | reason_columns(found.explanations, reasons), skipped)

    summary = [agreement(labels[labelled], predictions[labelled], known)] if labelled.any() else []
    summary += shares_summary(shares, quality, sample, labelled) if marks else []
    return Labelled(columns, labeller, "\n\n".join(summary + skipped_summary(skipped)), shares, quality)


def _sample(given: CommentTable, rows: Sequence[int], options: PredictOptions) -> Flags:
    marked = {place for place, row in enumerate(rows) if given.checks and given.checks[row] == SAMPLE}
    size = (len(marked) or SAMPLE_SIZE) if options.check is None else options.check
    return draw_sample([given.comments[row] for row in rows], size, options.seed, marked)
