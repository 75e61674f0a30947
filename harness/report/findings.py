"""What each test set's results show, in plain sentences that are computed from the intervals and the paired tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.systems import is_baseline
from connectives.harness.display.text import capitalised, counted
from connectives.harness.display.verdict import beats_chance, verdict
from connectives.harness.report.significance import LEVEL, PValues
from connectives.harness.tasks.registry import task_of


@dataclass(frozen=True)
class Finding:
    group: Group
    subject: Listing | None
    """The result that `text` goes on about."""
    text: str
    cautions: str
    term: str
    """What the metric means, unless an earlier finding has said it."""


def findings(groups: Sequence[Group], tests: Sequence[PValues]) -> Iterator[Finding]:
    explained = set()
    for group, p_values in zip(groups, tests, strict=True):
        cautions = " ".join(_cautions(group))
        if (metric := group.metric) is None:
            yield Finding(group, None, "These results are not ranked, as no metric is fair to all.", cautions, "")
            continue
        meaning = group.metrics[metric].meaning
        term = f"{capitalised(group.metrics.full_name(metric))}: {meaning}." if meaning else ""
        text = " ".join(_sentences(group, metric, p_values))
        yield Finding(group, group.entries[0], text, cautions, "" if term in explained else term)
        explained.add(term)


def _sentences(group: Group, metric: str, p_values: PValues) -> Iterator[str]:
    best, *others = group.entries
    name, found = group.metrics.full_name(metric), best.result.metrics[metric]
    figure = f"{found.value:.3f} (95% interval {found.low:.3f} to {found.high:.3f})"
    if others:
        verb = "shares" if group.rank(others[0]) == 1 else "has"
        yield f"{verb} the best {name} of {len(group.entries)} results, {figure}."
    else:
        yield f"reaches {figure} in {name}."
    if words := verdict(best.result, task_of(best.result), metric):
        yield f"That {words}."
    if not others:
        return
    yield _lead(others[0], "the next", metric, p_values)
    baseline = next((entry for entry in group.entries if is_baseline(entry.result)), best)
    if baseline is not best and baseline is not others[0]:
        yield _lead(baseline, "the strongest baseline", metric, p_values)
    judged = [beats_chance(entry.result, group.metrics, metric) for entry in others if not is_baseline(entry.result)]
    if len(judged) > 1 and None not in judged:
        count = sum(map(bool, judged))
        share = "all" if count == len(judged) else str(count or "none")
        yield f"Of the {len(judged)} other systems, {share} {'beats' if count < 2 else 'beat'} chance."


def _lead(other: Listing, role: str, metric: str, p_values: PValues) -> str:
    whom = f"“{other.label}” ({other.result.metrics[metric].value:.3f})"
    if (p_value := p_values.get(other.label)) is None:
        return f"{capitalised(role)} is {whom}, with no paired test."
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"It is {'clearly' if p_value < LEVEL else 'not clearly'} ahead of {role}, {whom}, with {shown}."


def _cautions(group: Group) -> Iterator[str]:
    if group.model_written:
        yield "The data is model-written."
    if warnings := group.entries[0].result.warnings:
        yield f"This result has {counted(len(warnings), 'warning')}, under its leaderboard."
