"""`predict`: label a user's comments, learn from the labels that they add, and estimate each stance's share."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from connectives.errors import InputError
from connectives.languages import foreign_rows, has_stance_wording, identify, language_named

from .display.text import counted, format_table, number, shorten
from .models.base import ModelOptions, Models
from .options import option, takes
from .results.store import CLASSIFIER_FILE
from .tables.reading import Source, read_table
from .tables.sheets import ReadOptions
from .tables.table import unused_name
from .tables.writing import (
    Column,
    Columns,
    TableOutput,
    check_path,
    check_table_path,
    update_workbook,
    with_columns,
    write_table,
)
from .tasks.base import TaskOptions
from .tasks.stance.data import LABELS, SAMPLE, UNSURE, Comments, own_column, read_comments
from .tasks.stance.metrics import agreement, precision_and_recall
from .tasks.stance.shares import (
    FIGURES,
    SHOWN,
    UNLABELLED,
    Mask,
    Share,
    draw_folds,
    draw_sample,
    draw_shares,
    percentages,
    pick_unsure,
    shares_by_claim,
)

if TYPE_CHECKING:
    import pandas

    from .classifier import StanceClassifier

log = logging.getLogger(__name__)

REASONS = 3
SAMPLE_SIZE = 100
MOST_PANELS = 40  # claims in a figure or a summary
FEWEST_LABELS = 10  # in a language that has no recipe


@dataclass(frozen=True, kw_only=True)
class PredictOptions(TaskOptions):
    title = "what to ask"

    claim: str | None = option(None, "A statement for all rows, in place of a column claim or target.", metavar="TEXT")
    target: str | None = option(None, "A noun phrase in place of a claim, such as 'nuclear power'.", metavar="TEXT")
    recipe: str | None = option(None, "How to label. The default is ensemble, or zero-shot with `model=`.", metavar="R")
    language: str | None = option(None, "That of all comments, such as en. By default it is detected.", metavar="CODE")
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
    comments, in_place = _read(data, options, reading, output)
    labeller, skipped = _choose_labeller(comments, classifier, model, options, ModelOptions.pick(keywords).given())
    result = _label(comments, labeller, skipped, options)
    if in_place:
        _write_back(comments, result.columns, output, reading.sheet, in_place)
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


def _read(data: Source, options: PredictOptions, reading: ReadOptions, output: TableOutput) -> tuple[Comments, int]:
    """Read the comments, and refuse any output that cannot or must not be written.

    Returns:
        The comments and, if their own file is to be updated, when that was last changed. Otherwise 0.
    """
    source = Path(data).expanduser().resolve() if isinstance(data, str | Path) else None
    target = output.path and output.path.resolve()
    in_place = target.stat().st_mtime_ns if target and target == source and target.is_file() else 0
    comments = read_comments(data, reading, options.claim, options.target)
    # Only a workbook is updated cell by cell. Any other file is written anew, and would lose what is above its header.
    if target and in_place and comments.checks and (target.suffix.lower() == ".xlsx" or comments.table.numbers[0] <= 2):
        check_table_path(target, overwrite=True)
    else:
        output.check(data)
        if target and target.is_file():
            _protect_labels(target, comments)
    if options.shares:
        if (path := Path(options.shares).expanduser()).resolve() in (source, target):
            raise InputError(f"{path} is the file of the comments. Name another for `shares=`.")
        is_figure = path.suffix.lower() in FIGURES
        (check_path if is_figure else check_table_path)(path, output.overwrite)
        if is_figure and len({claim for claim, _ in comments.pairs}) > MOST_PANELS:
            raise InputError(f"A figure holds at most {MOST_PANELS} claims. Name a table for `shares=`.")
    if options.save:
        check_path(Path(options.save).expanduser() / CLASSIFIER_FILE, output.overwrite)
    return comments, in_place


def _protect_labels(target: Path, comments: Comments) -> None:
    """Refuse to replace an earlier output in which the user has since filled in labels."""
    try:
        earlier = read_table(target, ReadOptions(), [("prediction", "check")])
    except InputError:
        return  # It is no such output, and the user has asked to replace it.
    name = comments.label_column or unused_name("label", comments.table.columns)
    if Counter(filter(None, earlier.optional(name) or ())) - Counter(comments.table.optional(name)):
        raise InputError(f"{target} holds labels that would be lost. Give it as `data=`, or move it away.")


def _choose_labeller(
    comments: Comments, source: str | Path | None, model: Models | None, options: PredictOptions, settings: Any
) -> tuple["StanceClassifier", dict[int, str]]:
    """Give the labeller for these comments, and by row why one of them gets no prediction."""
    from .classifier import StanceClassifier

    texts = ["" if row in comments.unusable else premise for row, (_, premise) in enumerate(comments.pairs)]
    if source:
        labeller = StanceClassifier.from_pretrained(source, model=model, **settings)
        language = labeller.saved_.language
    else:
        language = language_named(options.language) if options.language else identify(texts)
        recipe = options.recipe or ("zero-shot" if model else "ensemble")
        settings |= {"seed": options.seed, "keep_case": options.keep_case, "language": language}
        labeller = StanceClassifier(model, recipe, **settings)
        if not has_stance_wording(language) and (recipe == "zero-shot" or len(comments.labels) < FEWEST_LABELS):
            raise InputError(
                f"The comments are in the language {language!r}, which has no recipe that works without labels. Label "
                f'at least {FEWEST_LABELS} of them in a column label, and use `recipe="ensemble"`. If they are in '
                'another language, name it, as in `language="en"`.'
            )
    # The models for a language with no wording of its own read many, and so no row is foreign to them.
    foreign = foreign_rows(texts, language) if has_stance_wording(language) and not options.language else {}
    return labeller, {row: f"foreign ({code})" for row, code in foreign.items()} | comments.unusable


def _label(
    comments: Comments, labeller: "StanceClassifier", skipped: dict[int, str], options: PredictOptions
) -> Labelled:
    rows = [row for row in range(len(comments.pairs)) if row not in skipped]
    if not rows:
        raise InputError(f"No comment in {comments.table.source} is in the classifier's language. Use another one.")
    pairs = [comments.pairs[row] for row in rows]
    labels = np.array([comments.labels.get(row, UNLABELLED) for row in rows])
    # Reasons from an earlier run would no longer be those of the predictions.
    top = REASONS if options.explain or own_column(comments.table, "contribution_1") else 0
    labelled = labels != UNLABELLED
    final, held_out, explanations = labeller.cross_fit(pairs, labels, draw_folds(pairs, options.seed), top)
    probabilities = final if held_out is None else np.where(labelled[:, None], held_out, final)
    predictions, known = probabilities.argmax(axis=1), len(labeller.classes_)

    # With other recipes than ensemble, rows are marked only on request.
    marks = labeller.recipe == "ensemble" or options.check is not None or bool(options.shares or comments.checks)
    marked = {place for place, row in enumerate(rows) if comments.checks and comments.checks[row] == SAMPLE}
    size = (len(marked) or SAMPLE_SIZE) if options.check is None else options.check
    sample = draw_sample(pairs, size if marks else 0, options.seed, marked)
    shares = shares_by_claim([claim for claim, _ in pairs], predictions, held_out, labels, sample)
    quality = precision_and_recall(labels[sample & labelled], predictions[sample & labelled])

    added: dict[str, Sequence[Any]] = {"prediction": [LABELS.names[label] for label in predictions]}
    for label in SHOWN if marks or known > 2 else (1,):
        added[f"p_{LABELS.names[label]}"] = probabilities[:, label].tolist()
    if marks:
        unsure = pick_unsure(pairs, probabilities, sample | labelled, sample.sum() // 5)
        added["check"] = np.select([sample, unsure], [SAMPLE, UNSURE], "").tolist()
    for rank in range(top):
        reasons = [row[rank] if rank < len(row) else (None, None) for row in explanations]
        added[f"connective_{rank + 1}"], added[f"contribution_{rank + 1}"] = zip(*reasons, strict=True)

    summary = [agreement(labels[labelled], predictions[labelled], known)] if labelled.any() else []
    summary += _summary(shares, quality, sample, labelled) if marks else []
    if skipped:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in Counter(skipped.values()).items())
        summary.append(f"No prediction, and no part in the shares, for {counted(len(skipped), 'comment')}: {counts}.")
    columns = _with_predictions(comments, rows, added, skipped)
    return Labelled(columns, labeller, "\n\n".join(summary), shares, quality)


def _summary(shares: Sequence[Share], quality: Columns, sample: Mask, labelled: Mask) -> list[str]:
    parts = []
    if checked := int((sample & labelled).sum()):
        rows = [(label, count, *map(number, rest)) for label, count, *rest in zip(*quality.values(), strict=True)]
        parts.append(f"On the {counted(checked, 'labelled row')} of the sample:\n{format_table(list(quality), rows)}")
    claims = [shares[first : first + len(SHOWN)] for first in range(0, len(shares), len(SHOWN))]
    lines = [(shorten(own[0].claim, 50), *map(percentages, own)) for own in claims[:MOST_PANELS]]
    table = format_table(["claim", *(LABELS.names[label] for label in SHOWN)], lines)
    more = f"\n`shares=` writes those of all {len(claims):,} claims." if claims[MOST_PANELS:] else ""
    parts.append(f"Shares of {counted(len(sample), 'comment')}:\n{table}{more}")
    if not np.isnan([share.low for share in shares]).any():
        return [*parts, "In brackets are 95% intervals, which hold whatever the model gets wrong."]
    waiting = int((sample & ~labelled).sum())
    step = f"fill in label where check is sample ({counted(waiting, 'row')} to go)" if waiting else "raise `check=`"
    return [*parts, f"Shares with no interval are the model's guesses. For intervals, {step} and run this again."]


def _with_predictions(comments: Comments, rows: Sequence[int], added: Columns, skipped: Mapping[int, str]) -> Columns:
    """Give the user's columns with ours, which have cells for `rows` alone. Ours from an earlier run are replaced."""
    table, everything = comments.table, range(len(comments.pairs))
    ours: dict[str, Sequence[Any]] = {}
    if "check" in added and comments.label_column is None:
        ours["label"] = [None] * len(table)
    for name, cells in added.items():
        by_row = dict(zip(rows, cells, strict=True))
        ours[name] = [by_row.get(row, "" if name == "check" else None) for row in everything]
    if skipped or own_column(table, "skipped"):
        ours["skipped"] = [skipped.get(row) for row in everything]
    earlier = {name: found for name in ours if comments.checks and (found := own_column(table, name))}
    new = {name: cells for name, cells in ours.items() if name not in earlier}
    return with_columns(table, new) | {found: ours[name] for name, found in earlier.items()}


def _write_back(comments: Comments, columns: Columns, output: TableOutput, sheet: str | None, changed: int) -> None:
    """Update the file that the comments came from. `changed` is when it was last saved before they were read."""
    assert output.path is not None
    if (path := output.path.resolve()).stat().st_mtime_ns != changed:
        raise InputError(f"{output.path} was saved meanwhile, and is kept as it is. Run this again.")
    if path.suffix.lower() == ".xlsx":
        ours = {name: cells for name, cells in columns.items() if not isinstance(cells, Column)}
        update_workbook(path, sheet, comments.table, ours)
    else:
        write_table(path, columns, output.formula_guard)
