"""`predict`: label a user's comments, learn from the labels that people add, and estimate each label's share."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from connectives.errors import InputError
from connectives.files import write_bytes
from connectives.languages import foreign_rows, has_stance_wording, identify
from connectives.text import SENTENCE_ENDS
from ..common_options import LanguageOption, RecipeOption, TaskOptions
from ..models.base import ASK, TEXT, Models
from ..models.costs import add_up
from ..models.options import ModelOptions
from ..options import option, takes
from ..results.store import CLASSIFIER_FILE
from ..stance.codebook import Codebook, CodebookOption
from ..stance.comments import Comment, comments_of_table
from ..stance.recipes import TARGETS_WARNING, wording_warnings
from ..tables.reading import Source, refusing_unused_options
from ..tables.sheets import ReadOptions
from ..tables.table import quoted
from ..tables.updating import Update
from ..tables.writing import Columns, TableOutput, check_path, check_table_path, data_frame, write_table
from .coding import Coding, check_sheet_path, read_coding, write_sheet
from .estimating import UNLABELLED
from .figure import FIGURES, check_figure_path, check_figure_size, draw_shares
from .findings import SEEN, Findings
from .labels import LabelSet
from .options import SharesOptions
from .reading import SAMPLE_NOTES, CommentTable, read_comments, read_options
from .sampling import SAMPLE_SIZE, draw_sample, pick_unsure
from .summary import accuracy_summary, precision_and_recall, quality_summary, shares_summary, skipped_summary
from .writing import (
    claim_columns,
    is_shares_table,
    prediction_columns,
    protect_labels,
    reason_columns,
    record_columns,
    refuse_typed_predictions,
    with_predictions,
)

if TYPE_CHECKING:
    import pandas

    from ..stance.classifier import StanceClassifier
    from .learning import Predictions

log = logging.getLogger(__name__)

REASONS = 3
_FIXED_BY_TRAINING = ("recipe", "codebook", "language", "keep_case")
_NO_PROBABILITIES = (
    "The answers were read from the text of the replies, with no probabilities. The columns p_ hold 1 and 0, until "
    "your labels show how often each answer is right."
)
FEWEST_LABELS = 10  # in a language that has no recipe


@dataclass(frozen=True, kw_only=True)
class PredictOptions(SharesOptions, RecipeOption, CodebookOption, LanguageOption, TaskOptions):
    title = SharesOptions.title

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
    dry_run: bool = option(
        False, "Only count each model's passes or requests and tokens, and what is cached. Python gives a DataFrame."
    )

    @property
    def asks_for_shares(self) -> bool:
        wishes = (self.shares, self.by, self.coding_sheet, self.population, self.distinct)
        return any(wishes) or self.check is not None or self.codes is not None


@dataclass(frozen=True, repr=False)
class Labelled:
    """What `predict` gives. Printing it shows the summary that the command prints."""

    columns: Columns
    classifier: "StanceClassifier"
    """The labeller, with what it has learnt from all of the labels. It can be saved, pushed and applied."""
    summary: str
    _found: Findings
    _quality: Columns

    def rows(self) -> "pandas.DataFrame":
        """Give the user's columns, followed by the predictions, `check` and the record of the sample."""
        return data_frame(self.columns)

    def shares(self) -> "pandas.DataFrame":
        """Give claim, each `by` column, label, share, low and high. All three are NaN until the sample is labelled."""
        return data_frame(_shares(self._found))

    def quality(self) -> "pandas.DataFrame":
        """Give each label's rows, precision and recall, on the rows of the sample that have a label."""
        return data_frame(self._quality)

    def __repr__(self) -> str:
        return self.summary


def _shares(found: Findings) -> Columns:
    return {name: cells for name, cells in found.shares().items() if name not in ("comments", "labelled")}


@overload
def predict(
    data: Source, classifier: str | Path | None = None, *, dry_run: Literal[True], **keywords: Any
) -> "pandas.DataFrame": ...


@overload
def predict(data: Source, classifier: str | Path | None = None, **keywords: Any) -> Labelled: ...


@takes(PredictOptions, TableOutput, ReadOptions, ModelOptions)
def predict(
    data: Source, classifier: str | Path | None = None, *, model: Models | None = None, **keywords: Any
) -> "Labelled | pandas.DataFrame":
    """Label comments as support, attack or neutral, or by a codebook, and estimate the share of each.

    Have the sample labelled, on coding sheets or in the column `label`, and call it again on its rows. It then learns
    from those labels, and gives shares with intervals.

    Args:
        data: A file, a DataFrame or a Dataset with the column premise, text, comment or tweet, or with only one.
        classifier: The folder or Hub id of a saved labeller, which is applied as it is.
        model: The chat model, the language model that scores the connectives, or where a saved labeller's is now.
    """
    options, reading, output = PredictOptions.pick(keywords), read_options(keywords), TableOutput.pick(keywords)
    if classifier and (fixed := [name for name in _FIXED_BY_TRAINING if name in options.given()]):
        raise InputError(f"A saved classifier works as it did in training. Leave out `{fixed[0]}=`.")
    is_bare = options.claim and options.about[-1] not in SENTENCE_ENDS
    if is_bare and TARGETS_WARNING in wording_warnings([Comment(options.about, "")]):
        raise InputError(
            f"The claim {quoted(options.about)} looks like a noun phrase. If it is one, give it as `target=`. "
            "If it is a sentence, end it with a full stop."
        )
    source = Path(data).expanduser().resolve() if isinstance(data, str | Path) else None
    is_input = output.path is not None and output.path.is_file() and output.path.resolve() == source
    update = Update.begin(output.path) if output.path and is_input else None
    with refusing_unused_options(reading):
        given = read_comments(data, reading, options, to_score=True)
        update = update if given.own or given.check_column else None
        _check_outputs(given, data, options, output, update)
        comments = comments_of_table(given.table, given.claims, given.side == "target")
        settings = ModelOptions.pick(keywords).given()
        labeller, language = _choose_labeller(given, comments, classifier, model, options, settings)
        system = labeller.saved_.restore(ModelOptions()) if classifier else labeller.new_system()
        coding = read_coding(given, LabelSet(_declared(given, system.label_names), reading.labels), reading, options)
    refuse_typed_predictions(given, coding.typed != UNLABELLED)
    knows_language = classifier or system.reads_any_language or has_stance_wording(language)
    if not (knows_language or (system.learns and (coding.given >= 0).sum() >= FEWEST_LABELS)):
        raise InputError(
            f"The comments are in the language {language!r}, which has no recipe that works without labels. Label "
            f'at least {FEWEST_LABELS} of them in a column label, and use `recipe="ensemble"`. If they are in '
            'another language, name it, as in `language="en"`.'
        )
    if options.shares and Path(options.shares).suffix.lower() in FIGURES:
        check_figure_size(len(coding.names) * len(set(zip(given.frame.claims, given.frame.groups, strict=True))))
    # The models for a language with no wording of its own read many, and so no row is foreign to them.
    is_guessed = has_stance_wording(language) and not (options.language or system.reads_any_language)
    foreign = foreign_rows(_texts(given, comments), language) if is_guessed else {}
    skipped = {row: f"foreign ({code})" for row, code in foreign.items()} | given.unusable
    if options.dry_run:
        return _costs(labeller, [one for row, one in enumerate(comments) if row not in skipped])
    result = _label(given, comments, coding, labeller, skipped, options)
    _write(result, options, output, update, getattr(system, "codebook", None))
    return result


def _costs(classifier: "StanceClassifier", comments: Sequence[Comment]) -> "pandas.DataFrame":
    """Count what labelling would compute or send, in the table that `run` gives."""
    import pandas

    sources = [source for source in classifier.labeller().sources if source.model]
    costs = add_up(("predict", one.model.name, len(comments), one.work(comments)) for one in sources)
    return pandas.DataFrame(list(map(asdict, costs)))


def _check_outputs(
    given: CommentTable, data: Source, options: PredictOptions, output: TableOutput, update: Update | None
) -> None:
    """Refuse, before anything is scored, a file that cannot or must not be written."""
    if update:
        update.check(given.table)
    else:
        output.check(data)
        if output.path and output.path.is_file():
            protect_labels(output.path, given)
    output.check_cells(given.table)
    taken = {Path(one).expanduser().resolve() for one in (data, output.path) if isinstance(one, str | Path)}
    for name, file in (("shares", options.shares), ("coding_sheet", options.coding_sheet)):
        if not file:
            continue
        if (path := Path(file).expanduser()).resolve() in taken:
            raise InputError(f"{path} is the file of the comments, or of another output. Name another for `{name}=`.")
        taken.add(path.resolve())
        if name == "coding_sheet":
            check_sheet_path(path, output.overwrite)
        elif path.suffix.lower() in FIGURES:
            check_figure_path(path, output.overwrite)
        elif path.is_file() and is_shares_table(path):
            check_table_path(path, overwrite=True)
        else:
            check_table_path(path, output.overwrite)
            if path.is_file():
                protect_labels(path, given)
    if options.save:
        check_path(Path(options.save).expanduser() / CLASSIFIER_FILE, output.overwrite)


def _texts(given: CommentTable, comments: Sequence[Comment]) -> list[str]:
    return ["" if row in given.unusable else one.text for row, one in enumerate(comments)]


def _choose_labeller(
    given: CommentTable,
    comments: Sequence[Comment],
    source: str | Path | None,
    model: Models | None,
    options: PredictOptions,
    settings: dict[str, Any],
) -> tuple["StanceClassifier", str]:
    """Give the labeller for these comments, and the language that it reads. No model is opened yet."""
    from ..stance.classifier import StanceClassifier

    if source:
        labeller = StanceClassifier.from_pretrained(source, model=model, **settings)
        return labeller, labeller.saved_.language
    language = options.language or identify(_texts(given, comments))
    settings |= {"seed": options.seed, "keep_case": options.keep_case, "language": language}
    is_chat = options.codebook is not None or ("base_url" in settings and settings.get("method", ASK) == ASK)
    recipe = options.one_recipe("chat" if is_chat else "zero-shot" if model else "ensemble")
    return StanceClassifier(model, recipe, codebook=options.codebook, **settings), language


def _declared(given: CommentTable, known: Sequence[str]) -> list[str]:
    """Give the system's labels, and the further labels that `label=` has declared in an earlier run."""
    noted = given.provenance.get("label", ())
    return [*known, *(name for name in noted if name not in known)] if set(known) <= set(noted) else list(known)


def _label(
    given: CommentTable,
    comments: Sequence[Comment],
    coding: Coding,
    labeller: "StanceClassifier",
    skipped: dict[int, str],
    options: PredictOptions,
) -> Labelled:
    from .learning import cross_fit  # scikit-learn is slow to import

    if not (rows := [row for row in range(len(comments)) if row not in skipped]):
        raise InputError(f"No comment in {given.table.source} is in the classifier's language. Use another one.")
    # Reasons from an earlier run would no longer be the reasons for the predictions.
    reasons = REASONS if options.explain or given.own.find("contribution_1") else 0
    predicted = cross_fit(labeller, comments, rows, coding, reasons)
    probabilities, names, skipped = predicted.probabilities, coding.names, skipped | predicted.unanswered

    # A system that cannot learn from a few labels marks rows only on request.
    marks = predicted.adapts or options.asks_for_shares or bool(given.own or given.sample.sizes)
    given = _with_sample(given, comments, coding, predicted, options) if marks else given
    found, asked = Findings(given, coding, probabilities, options), given.sample.asked
    added = {"label": [None] * len(comments)} if marks and coding.column is None else {}
    is_plain = not marks and sorted(names[label] for label in predicted.known) == ["attack", "support"]
    columns = {**added, **prediction_columns(probabilities, names, ["support"] if is_plain else names)}
    if marks:
        taken = (given.sample.places != 0) | (coding.labels != UNLABELLED)
        unsure = pick_unsure(given.frame.copies, probabilities, taken, asked.sum() // 5)
        columns |= record_columns(found, unsure, given.fingerprints, given.provenance)
        columns |= claim_columns(given, is_option=bool(options.about))
    columns |= reason_columns(predicted.explanations, reasons)
    if skipped or given.own.find("skipped"):
        columns["skipped"] = [skipped.get(row) for row in range(len(comments))]

    labelled = (coding.given >= 0) & ~np.isnan(probabilities).any(axis=1)
    tested, likeliest, summary = labelled & ~predicted.seen, np.nan_to_num(probabilities).argmax(axis=1), []
    if tested.any():
        summary.append(accuracy_summary(coding.given[tested], likeliest[tested], names, predicted.known))
    if count := (labelled & predicted.seen).sum():
        verb = "was" if labeller.saved_.seen else "may have been"
        summary.append(
            f"The classifier {verb} fitted on {count:,} of the labelled rows, so no figure tests it on them."
        )
    quality = precision_and_recall(coding.given[tested & asked], likeliest[tested & asked], names)
    summary += quality_summary(quality) + shares_summary(found) if marks else []
    summary += [_NO_PROBABILITIES] if predicted.provenance.get("answers") == [TEXT] else []
    summary += skipped_summary(skipped, given.frame.is_comment)
    return Labelled(with_predictions(given, columns), labeller, "\n\n".join(summary), found, quality)


def _with_sample(
    given: CommentTable, comments: Sequence[Comment], coding: Coding, predicted: "Predictions", options: PredictOptions
) -> CommentTable:
    """Draw the sample or extend it, and note how this run came about."""
    sample, had = given.sample, int(given.sample.asked.sum())
    noted = {key: values for key, values in given.provenance.items() if had and key in SAMPLE_NOTES}
    # A sample that has lost rows stays as it is, so that the loss is noticed again.
    if not sample.vanished(given.frame):
        size = (had or SAMPLE_SIZE) if options.check is None else options.check
        # Appended comments enlarge a sample, so the `check=` that once drew it must not shrink it.
        shrink = size < min([had, *(int(one) for one in noted.get("size", ()) if one.isdecimal())])
        texts, labelled = [one.text for one in comments], coding.labels != UNLABELLED
        sample = draw_sample(sample, given.frame, texts, labelled, size, options.seed, shrink)
        noted |= {"size": [str(size)]} if options.check is not None or "size" not in noted else {}
        if sample.asked.sum() > had:
            noted["seed"] = list(dict.fromkeys([*noted.get("seed", ()), str(options.seed)]))
            noted["by"] = list(dict.fromkeys([*noted.get("by", ()), *given.by]))
    noted |= {SEEN: ["sample"]} if (predicted.seen & (sample.places != 0)).any() else {}
    provenance = predicted.provenance | noted | {"label": list(coding.names), "text": [str(given.text_column)]}
    return replace(given, sample=sample, provenance={key: values for key, values in provenance.items() if values})


def _write(
    result: Labelled, options: PredictOptions, output: TableOutput, update: Update | None, codebook: Codebook | None
) -> None:
    found = result._found
    if update:
        update.write(found.given.table, result.columns, output.formula_guard)
    elif output.path:
        write_table(output.path, result.columns, output.formula_guard, output.overwrite)
    if options.coding_sheet:
        write_sheet(Path(options.coding_sheet).expanduser(), found.given, found.coding, codebook)
    if options.shares and (suffix := Path(options.shares).suffix.lower()) in FIGURES:
        write_bytes(Path(options.shares).expanduser(), draw_shares(found, [suffix])[suffix])
    elif options.shares:
        write_table(Path(options.shares).expanduser(), _shares(found), output.formula_guard)
    if options.save:
        result.classifier.save_pretrained(Path(options.save).expanduser())
    for written in filter(None, (output.path, options.coding_sheet, options.shares, options.save)):
        log.info("Wrote %s.", written)
