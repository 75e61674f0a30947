"""The findings in words: the summary that both commands print, and the paragraph on methods."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

import connectives
from connectives.errors import some_of
from ..display.text import counted, format_table, number, shorten
from ..results.statistics import macro_f1
from ..tables.table import quoted
from ..tables.writing import Columns
from .coding import RESAMPLES
from .estimating import DROPPED, UNLABELLED, Flags, Numbers
from .findings import SEEN, Findings, Group
from .options import checked_margin

MOST_LINES = 60  # of a table in the summary
_MOST_NAMED = 20  # rows or groups in a sentence

_REFERENCES = {
    "Angelopoulos et al., 2023a": "Angelopoulos, A. N., Bates, S., Fannjiang, C., Jordan, M. I., & Zrnic, T. (2023a). "
    "Prediction-powered inference. Science, 382(6671), 669-674.",
    "Angelopoulos et al., 2023b": "Angelopoulos, A. N., Duchi, J. C., & Zrnic, T. (2023b). PPI++: Efficient "
    "prediction-powered inference. arXiv:2311.01453.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics, 6(2), 65-70.",
    "Korn & Graubard, 1998": "Korn, E. L., & Graubard, B. I. (1998). Confidence intervals for proportions with small "
    "expected number of positive counts estimated from survey data. Survey Methodology, 24(2), 193-201.",
    "Krippendorff, 2004": "Krippendorff, K. (2004). Content analysis: An introduction to its methodology (2nd ed.). "
    "Sage.",
    "Newcombe, 1998": "Newcombe, R. G. (1998). Interval estimation for the difference between independent "
    "proportions: Comparison of eleven methods. Statistics in Medicine, 17(8), 873-890.",
}


def precision_and_recall(labels: Numbers, predictions: Numbers, names: Sequence[str]) -> Columns:
    """Give a table with a row for each label. A figure is None where there is nothing to divide by."""
    table: dict[str, list[Any]] = {"label": list(names), "rows": [], "precision": [], "recall": []}
    for label in range(len(names)):
        true, predicted = labels == label, predictions == label
        table["rows"].append(int(true.sum()))
        table["precision"].append(float(true[predicted].mean()) if predicted.any() else None)
        table["recall"].append(float(predicted[true].mean()) if true.any() else None)
    return table


def quality_summary(quality: Columns) -> list[str]:
    rows = [(label, count, *map(number, rest)) for label, count, *rest in zip(*quality.values(), strict=True)]
    title = f"On the {counted(sum(quality['rows']), 'labelled row')} of the sample:"
    return [f"{title}\n{format_table(list(quality), rows)}"] if any(quality["rows"]) else []


def accuracy_summary(labels: Numbers, predictions: Numbers, names: Sequence[str], known: Sequence[int]) -> str:
    """Say how predictions match people's labels. The classifier can give only the `known` labels."""
    right = np.equal(labels, predictions)
    score = macro_f1(np.array(labels), right, predictions=np.array(predictions)).value
    line = f"Macro-F1 {score:.3f} and accuracy {right.mean():.3f} on the {counted(len(labels), 'row')} with a label."
    for label, count in Counter(label for label in labels if label not in known).items():
        line += f" The classifier never says {names[label]}, so those {count:,} rows count as wrong."
    absent = [names[label] for label in sorted({*known[:2], *predictions} - set(labels))]
    return f"{line} None of them is labelled {absent[0]}, so macro-F1 says little." if absent else line


def skipped_summary(skipped: Mapping[int, str], is_comment: Flags) -> list[str]:
    """Count the rows without a prediction, by their reason."""
    lines = []
    for counts, start in ((False, "No comment, and no part in the shares"), (True, "Not read, but part of the shares")):
        if reasons := Counter(reason for row, reason in skipped.items() if is_comment[row] == counts):
            listed = ", ".join(f"{count:,} {shorten(reason, 50)}" for reason, count in reasons.items())
            lines.append(f"{start}: {counted(reasons.total(), 'row')} ({listed}).")
    return ["\n".join(lines)] if lines else []


def percentages(share: float, low: float, high: float, unit: str = "%") -> str:
    """Word a share as it would be published. One that was counted has no interval.

    >>> percentages(0.41, 0.368, 0.452), percentages(0.41, 0.408, 0.412), percentages(0.41, 0.41, 0.41)
    ('41% [37, 45]', '41.0% [40.8, 41.2]', '41%')
    """
    digits = int(0 < high - low < 0.02)
    middle, lowest, highest = (f"{100 * value:z.{digits}f}" for value in (share, low, high))
    return f"{middle}{unit} [{lowest}, {highest}]" if low < high else f"{middle}{unit}"


def shares_of(group: Group) -> list[str]:
    if group.found is None:
        return ["-"] * group.rows.probabilities.shape[1]
    return [percentages(*numbers) for numbers in zip(*group.found[:3], strict=True)]


def scope(found: Findings) -> str:
    """Say what the shares are shares of."""
    comments = counted(
        sum(one.comments for one in found.groups), "distinct text" if found.options.distinct else "comment"
    )
    if found.options.population:
        return f"the population that the {comments} are a random sample of"
    return f"the {comments} in the file"


def shares_summary(found: Findings) -> list[str]:
    """Give the shares that there are, and say what the others wait for."""
    parts, ready = list(_coders(found)), [group for group in found.groups if group.found]
    if ready:
        exact = [group for group in ready if group.is_counted and not found.options.population]
        title = f"Shares of {scope(found)}"
        title += ". All were counted:" if len(exact) == len(ready) else ", with 95% intervals:"
        lines = [(one.comments, one.labelled, *shares_of(one)) for one in found.groups]
        parts.append(f"{title}\n{_by_group(found, ['comments', 'labelled', *found.coding.names], lines)}")
        parts += ["Where a share has no interval, all comments were counted."] if 0 < len(exact) < len(ready) else []
        parts += _differences(found)
    elif found.uses_model:
        chosen = [
            one.rows.probabilities[~np.isnan(one.rows.probabilities[:, 0])].argmax(axis=1) for one in found.groups
        ]
        counts = [np.bincount(one, minlength=len(found.coding.names)).tolist() for one in chosen]
        title = "Counts of predictions. They are not shares, since the model's errors need not cancel:"
        parts.append(f"{title}\n{_by_group(found, found.coding.names, counts)}")
    notes = [*_left_out(found), *_missing(found), *(_more_labels(found) if ready else ())]
    return [*parts, "\n".join(notes)] if notes else parts


def _limited(header: Sequence[str], lines: Sequence[Sequence[object]]) -> str:
    more = f"\n... and {len(lines) - MOST_LINES:,} more lines." if lines[MOST_LINES:] else ""
    return format_table(header, lines[:MOST_LINES]) + more


def _by_group(found: Findings, header: Sequence[str], lines: Sequence[Sequence[object]]) -> str:
    first = 0 if any(group.claim for group in found.groups) else 1
    names = [[shorten(name, 50) for name in (group.claim, *group.values)[first:]] for group in found.groups]
    whole = [(*name, *line) for name, line in zip(names, lines, strict=True)]
    return _limited(["claim", *found.given.by, *header][first:], whole)


def _differences(found: Findings) -> list[str]:
    first = 0 if len({group.claim for group in found.groups}) > 1 else 1
    pairs = list(zip(*found.differences.values(), strict=True))
    if len(pairs) > MOST_LINES:  # The clearest are shown.
        pairs.sort(key=lambda pair: (np.nan_to_num(pair[-1]), -abs(pair[-4])))
    lines = [
        (*(shorten(name, 40) for name in names[first:]), percentages(gap, low, high, unit=""), _p_value(p))
        for *names, gap, low, high, p in pairs
    ]
    title = "Differences in points, first minus second. Each p has Holm's correction, and the intervals have none:"
    header = ["claim", "label", "first", "second", "difference", "p"][first:]
    return [f"{title}\n{_limited(header, lines)}"] if lines else []


def _p_value(p: float) -> str:
    return "-" if np.isnan(p) else "0.001 or less" if p <= 0.001 else f"{p:.3f}"


def _coders(found: Findings) -> Iterator[str]:
    coding, given = found.coding, found.given
    if coding.codes.shape[1] > 1:
        yield f"{_alpha(found)}."
    if rows := np.flatnonzero(coding.disputed).tolist():
        texts = given.table.columns.get(given.text_column or "")
        lines = [
            (given.table.row_name(row), *(one or "" for one in coding.spelt(coding.codes[row])))
            + ((shorten(texts[row], 60),) if texts else ())
            for row in rows
        ]
        header = ["where", *(f"coder {n}" for n in range(1, coding.codes.shape[1] + 1)), *(["comment"] * bool(texts))]
        title = f"The coders disagree on {counted(len(rows), 'row')}. Settle each in the table's column label:"
        yield f"{title}\n{format_table(header, lines)}"


def _alpha(found: Findings) -> str:
    alpha, low, high, rows = found.coding.agreement
    if np.isnan(alpha):
        reason = "the coders used one label" if rows else "no row has two codes"
        return f"Krippendorff's alpha is undefined, since {reason}"
    return f"Krippendorff's alpha is {alpha:.2f} [{low:.2f}, {high:.2f}] on {counted(rows, 'row')} with several codes"


def _left_out(found: Findings) -> Iterator[str]:
    is_comment = found.given.frame.is_comment
    if copies := int(is_comment.sum()) - found.texts:
        counts = "Each text counts once." if found.options.distinct else "`distinct=True` counts each text once."
        verb = "is a copy of another, and gets" if copies == 1 else "are copies of another, and get"
        yield f"{copies:,} of the {is_comment.sum():,} comments {verb} its label. {counts}"
    if dropped := int((is_comment & (found.coding.labels == DROPPED)).sum()):
        yield f"Dropped: {counted(dropped, 'row')}. The shares leave them out, and the like among the unlabelled rows."


def _named(groups: Sequence[Group], notes: Sequence[str]) -> str:
    several = len({group.claim for group in groups}) > 1
    names = (" / ".join([one.claim] * (several or not one.values) + [*one.values]) or "the file" for one in groups)
    return some_of([f"{shorten(name, 60)} {note}" for name, note in zip(names, notes, strict=True)], _MOST_NAMED)


def _missing(found: Findings) -> Iterator[str]:
    given, table = found.given, found.given.table
    for claim, places in list(found.vanished.items())[:_MOST_NAMED]:
        rows = np.flatnonzero(given.sample.asked & ~given.frame.is_comment).tolist()
        emptied = [table.row_name(row) for row in rows if given.frame.claims[row] == claim]
        yield (
            f"Missing from the sample{f' for {quoted(claim)}' if claim else ''}: {counted(len(places), 'row')} whose "
            f"draw ended in {some_of(places, _MOST_NAMED)}"
            + (f" (no comment is left in {some_of(emptied, _MOST_NAMED)})." if emptied else ".")
        )
    if found.vanished:
        yield (
            "What is left of a sample is not random, so there is no interval. Restore these rows from an earlier copy, "
            "and label as drop any that should not count. Or delete the columns check and draw, and let predict draw "
            "anew with another `seed=`. For one group's shares, keep all rows and give `by=`."
        )
    is_disputed = np.isin(given.frame.copies, given.frame.copies[found.coding.disputed])
    if rows := np.flatnonzero(found.waiting & ~is_disputed).tolist():
        is_begun = (found.coding.labels[given.sample.asked] != UNLABELLED).any()
        named = some_of([table.row_name(row) for row in rows], _MOST_NAMED).replace(", row ", ", ")
        step = "have the coding sheet filled in, and give it as `codes=`"
        step = step if found.options.coding_sheet else "fill in label where check is sample, and run this again"
        yield f"For shares, {step} ({counted(len(rows), 'row')} to go{f': {named}' if is_begun else ''})."
        cells = table.columns.get(found.coding.column or "", [""] * len(table))
        if is_begun and (typed := [cells[row] for row in rows if cells[row]]):
            yield f'{quoted(typed[0])} is no label. To leave such rows out, give `label={{"{typed[0]}": "drop"}}`.'
    elif found.waiting.any():
        yield "There are no shares until the disagreements are settled."
    if not (short := [group for group in found.groups if not group.found and group.claim not in found.unfinished]):
        return
    notes = [
        f"has {counted(int(one.rows.unreached.sum()), 'comment')} that no sample stands for"
        if one.is_unreached
        else f"needs {counted(max(one.rows.labels_lacking, 1), 'more label')}"
        for one in short
    ]
    yield f"No share yet: {_named(short, notes)}. Enlarge the sample with predict's `check=`{_with_by(found)}."


def _with_by(found: Findings) -> str:
    return f" and `by={found.given.by!r}`" if found.given.by else ""


def _more_labels(found: Findings) -> Iterator[str]:
    if SEEN in found.given.provenance:
        yield "The labeller may have been fitted on the sample, so the shares rest on the sample alone."
    margin = checked_margin(found.options.margin)
    needed, goal = found.labels_needed(margin), f"±{100 * margin:g} points"
    if needed > found.texts:
        yield f"For {goal} in the population, the file is too small. That takes about {needed:,} labelled comments."
    elif needed > found.given.sample.asked.sum() and not all(group.is_counted for group in found.groups):
        yield f"For {goal}, label a sample of about {needed:,}: give predict `check={needed}`{_with_by(found)}."


def methods(found: Findings) -> str:
    """Write a paragraph on how the shares were made, followed by its references."""
    sentences = [*_on_comments(found), *_on_labels(found), *_on_estimates(found)]
    text = " ".join([*sentences, f"The analysis used connectives {connectives.__version__}."])
    references = [entry for citation, entry in _REFERENCES.items() if citation in text]
    return "\n".join([text, *(["", "References", *references] if references else [])])


def _on_comments(found: Findings) -> Iterator[str]:
    given, noted = found.given, found.given.provenance
    claims, comments = list(given.frame.by_claim()), int(given.frame.is_comment.sum())
    about = f" on {len(claims):,} claims" if claims[1:] else f' on "{claims[0]}"' if claims[0] else ""
    empty = f", after leaving out {counted(len(given.unusable), 'row')} without one" if given.unusable else ""
    yield f"We analysed {counted(comments, 'comment')}{about}{empty}, with the labels {', '.join(found.coding.names)}."
    if comments > found.texts:
        counts = "each text was counted once" if found.options.distinct else "every copy was counted"
        yield f"Ignoring case and spacing, {found.texts:,} texts were distinct. Copies shared a label, and {counts}."
    if not found.uses_model or all(group.is_counted for group in found.groups):
        return
    if "recipe" not in noted:
        yield "A model predicted a label for the comments [name the model and its version]."
        return
    models = [model.replace("@", ", revision ") for model in noted.get("model", ())]
    named = f" ({'; '.join(models)})" if models else ""
    yield f"The recipe {', '.join(noted['recipe'])}{named} predicted each comment's label."
    if "codebook" in noted:
        yield f"The model was shown the codebook (hash {', '.join(noted['codebook'])})."
    if "request" in noted:
        yield f"Its requests had the settings {', '.join(noted['request'])}."
    if "fit" in noted:
        yield "It learnt from the human labels, and each labelled comment was predicted by a fit that had not seen it."


def _on_labels(found: Findings) -> Iterator[str]:
    given, coding, noted = found.given, found.coding, found.given.provenance
    asked = given.sample.asked & given.frame.is_comment
    if all(group.is_counted for group in found.groups):
        yield "People labelled every text."
    else:
        strata = {one for one, letter in zip(given.sample.strata, given.sample.letters, strict=True) if not letter}
        kind = f"random sample in {len(strata - {''}):,} strata" if len(strata - {""}) > 1 else "simple random sample"
        details = [f"spread over {', '.join(noted['by'])}"] if "by" in noted else []
        details += [f"seed {', '.join(noted['seed'])}"] if "seed" in noted else []
        letters = int((asked & given.sample.letters).sum())
        details += [f"{counted(letters, 'form letter')} included for certain"] if letters else []
        kind += f" ({'; '.join(details)})" if details else ""
        done = int((asked & ((coding.labels != UNLABELLED) | coding.disputed)).sum())
        part = "them, a" if done == asked.sum() else f"the {asked.sum():,} in a"
        yield f"People labelled {done:,} of {part} {kind}."
    coders = int((coding.codes != UNLABELLED).sum(axis=1).max())
    if coders:
        yield f"{counted(coders, 'coder')} worked from sheets that showed no predictions."
    if coders > 1:
        highest = coding.codes.max(axis=1, initial=DROPPED, where=coding.codes != UNLABELLED, keepdims=True)
        differing = ((coding.codes != UNLABELLED) & (coding.codes != highest)).any(axis=1)
        source = f"(Krippendorff, 2004; 95% interval from {RESAMPLES:,} bootstrap samples)"
        yield f"{_alpha(found).replace(' is ', ' was ')} {source}."
        settled = (differing & ~coding.disputed).sum()
        yield f"They disagreed on {counted(int(differing.sum()), 'comment')}, of which {settled:,} were then settled."
    if dropped := int((given.frame.is_comment & (coding.given == DROPPED)).sum()):
        yield f"They dropped {counted(dropped, 'comment')}, and the shares are of the comments that would be kept."


def _on_estimates(found: Findings) -> Iterator[str]:
    if not (ready := [group for group in found.groups if group.found]):
        yield "The labels do not yet give any share."
        return
    by = f" by {', '.join(found.given.by)}" if found.given.by else ""
    if is_counted := all(group.is_counted for group in ready):
        yield f"Shares{by} were counted."
    elif found.uses_model:
        yield (
            f"Shares{by} were estimated by prediction-powered inference (Angelopoulos et al., 2023a) with power tuning "
            "(Angelopoulos et al., 2023b): the model's mean prediction was corrected by its errors on the sample, "
            "with each row weighted by the inverse of its chance to be drawn."
        )
    else:
        yield f"Shares{by} were estimated from the sample alone, weighted by the inverse of each row's chance."
    if is_counted and not found.options.population:
        yield f"They describe {scope(found)}, and have no sampling error."
        return
    yield (
        "Intervals are beta intervals at the effective sample size (after Korn & Graubard, 1998), and cover about "
        f"95%. They are for {scope(found)}, and take the human labels as true."
    )
    if found.differences["p"]:
        yield (
            "The interval of a difference joins those of its two shares (Newcombe, 1998), and the p-values of all "
            "pairs of groups and all labels of a claim were corrected together (Holm, 1979)."
        )
