"""Put the blocks in order, and write the page, the figures and the tables."""

import logging
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

import connectives
from connectives.dataset_scripts.masking import is_arabic
from connectives.harness.report import correlations, drawing, folder, leaderboard, preference, stance, text
from connectives.harness.report.blocks import Block, Cell, Column, Label, Number, Picture, Table
from connectives.harness.report.groups import Entry, Group, load_groups, metric_name
from connectives.harness.report.tables import to_latex, to_markdown
from connectives.harness.report.text import counted

logger = logging.getLogger(__name__)

_JOBS_FOR_A_WORKER = 4  # fewer do not repay starting a process
_KINDS = {"stance": "stance", "preference": "so/but"}
_GLYPHS_NOTE = (
    "Some characters show as boxes, because no font had them. Name a font that has them as font.family in a "
    "matplotlibrc file."
)


@dataclass(frozen=True)
class Section:
    """A group, with the blocks that compare its results and those of each one."""

    group: Group
    shared: list[Block]
    each: list[tuple[Entry, list[Block]]]


def write_report(runs: Sequence[Path], output: Path) -> Path:
    """Write the report of these runs' folders, and return the path of its page."""
    groups = load_groups([run.absolute() for run in runs])
    folder.check(output)
    entries = [entry for group in groups for entry in group.entries]
    sections = _sections(groups)
    overview = _overview(groups)
    blocks: list[Block] = [overview]
    for section in sections:
        blocks += [*section.shared, *(block for _, own in section.each for block in own)]

    files = {}
    for block in blocks:
        if isinstance(block, Picture):
            files[f"figures/{block.name}.png"] = block.png
            files[f"figures/{block.name}.pdf"] = block.pdf
        elif isinstance(block, Table):
            files[f"tables/{block.name}.md"] = to_markdown(block).encode()
            files[f"tables/{block.name}.tex"] = to_latex(block).encode()
    files[folder.PAGE] = _html(overview, sections, len(entries)).encode()
    folder.write(output, files)

    if missing := sum(entry.lost_rows for entry in entries):
        logger.warning("No rows file for %s: the page says what it could not show.", counted(missing, "result"))
    if any(isinstance(block, Picture) and block.lacks_glyphs for block in blocks):
        logger.warning("In the figures: %s", _GLYPHS_NOTE)
    for group in filter(_quotes_private_text, groups):
        logger.warning("The worst errors quote %s, whose sentences may not be made public.", group.title)
    return output / folder.PAGE


def _sections(groups: Sequence[Group]) -> list[Section]:
    """Drawing takes nearly all the time, so a large report is spread over the cores."""
    jobs = [(group, entry) for group in groups for entry in (None, *group.entries)]
    workers = max(1, min(cpu_count(), len(jobs) // _JOBS_FOR_A_WORKER))
    running = Parallel(workers, return_as="generator")(delayed(_blocks)(*job) for job in jobs)
    made = iter(list(tqdm(running, "Drawing", len(jobs), leave=False, disable=None)))
    return [Section(group, next(made), [(entry, next(made)) for entry in group.entries]) for group in groups]


def _blocks(group: Group, entry: Entry | None) -> list[Block]:
    """One result's blocks or, with no entry, those that compare the group's results."""
    is_stance = group.first.kind == "stance"
    with drawing.style():
        if entry is not None:
            return list((stance.blocks if is_stance else preference.blocks)(group, entry))
        compared = correlations.blocks if is_stance else preference.reasoning_blocks
        return [*leaderboard.blocks(group), *compared(group)]


def _overview(groups: Sequence[Group]) -> Table:
    rows: list[list[Cell]] = []
    for group in groups:
        row: list[Cell] = [Label(group.title, "m" if group.model_written else ""), str(len(group.entries))]
        if group.metric is None:
            rows.append([*row, "not ranked", None, None, None])
            continue
        best, level = group.entries[0], leaderboard.chance(group, group.metric)
        tied = sum(group.rank(entry) == 1 for entry in group.entries) - 1
        name = Label(best.label + (f" (tied with {tied} more)" if tied else ""), "w" if best.result.warnings else "")
        value = leaderboard.estimate(best, group.metric)
        rows.append([*row, name, metric_name(group.metric), value, None if level is None else Number(level)])
    notes = {"m": "Model-written data, not judged by people.", "w": "Has warnings: see the task's leaderboard."}
    used = {cell.mark for row in rows for cell in row if isinstance(cell, Label)}
    labels = [Column("task", "label"), Column("results"), Column("highest", "label"), Column("metric", "label")]
    return Table(
        "overview",
        "Overview",
        "all tasks",
        "The highest result on each task, with its 95% bootstrap interval.",
        [*labels, Column("value"), Column("chance")],
        {"": rows},
        {mark: note for mark, note in notes.items() if mark in used},
    )


def _quotes_private_text(group: Group) -> bool:
    private = group.config is not None and not group.config.redistributable
    return private and any(entry.has_rows for entry in group.entries)


def _notices(group: Group) -> Iterator[str]:
    """What a reader must know before any of a group's numbers."""
    if group.model_written:
        origin = "It is not a benchmark" if group.first.kind == "stance" else "These are not the paper's items"
        yield f"This data is model-written and model-labelled, and has not been judged by people. {origin}."
    if group.limit:
        yield f"This is only a part of the data ({group.limit}), so it is not compared with any published figure."
    if group.has_namesake:
        yield f"Other results for {group.first.task} were measured on different data, and are ranked apart."
    if _quotes_private_text(group):
        yield "The worst errors below quote this corpus, whose sentences may not be made public."
    if missing := [entry.label for entry in group.entries if entry.lost_rows]:
        yield f"The rows file is missing for: {'; '.join(missing)}. What needs single rows is left out."


def _alpha(group: Group) -> float | None:
    alphas = (entry.result.details.get("participants_alpha") for entry in group.entries)
    return next((alpha for alpha in alphas if alpha is not None), None)


def _facts(entry: Entry) -> dict[str, str]:
    result, details = entry.result, entry.result.details
    facts = {"Models" if len(result.models) > 1 else "Model": ", ".join(result.models)}
    facts["Run"] = entry.folder.resolve().name
    if "train_rows" in details:
        facts["Fitted on"] = counted(details["train_rows"], "row")
    if tokens := details.get("tokens"):
        words = details.get("connectives", {})
        facts["Tokens"] = ", ".join(
            f"{words.get(relation, relation)}: {len(pieces) if isinstance(pieces, list) else pieces}"
            for relation, pieces in tokens.items()
        )
    if details.get("trimmed"):
        facts["Trimmed"] = f"{counted(details['trimmed'], 'row')}, too long for a model"
    return facts


def _html(overview: Table, sections: Sequence[Section], results: int) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        line=text.html,
        one_line=text.one_line,
        counted=counted,
        base64=lambda content: b64encode(content).decode(),
        metric_name=metric_name,
        notices=_notices,
        alpha=_alpha,
        facts=_facts,
    )
    environment.tests.update(
        arabic=is_arabic,
        table=lambda block: isinstance(block, Table),
        picture=lambda block: isinstance(block, Picture),
        figure=lambda cell: isinstance(cell, Number),
    )
    return environment.get_template("report.html").render(
        overview=overview,
        sections=sections,
        results=results,
        kinds=_KINDS,
        glyphs_note=_GLYPHS_NOTE,
        version=connectives.__version__,
    )
