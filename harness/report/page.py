"""Put the blocks in order, and write the page, the figures and the tables."""

import logging
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from joblib import Parallel, cpu_count, delayed

import connectives
from connectives.arabic import is_arabic
from connectives.harness.display import drawing, text
from connectives.harness.display.blocks import Block, Cell, Column, Group, Label, Listing, Number, Picture, TableBlock
from connectives.harness.display.text import counted
from connectives.harness.display.verdict import has_model, method_of
from connectives.harness.progress import progress
from connectives.harness.report import leaderboard
from connectives.harness.report.files import check_folder, to_latex, to_markdown, write_files
from connectives.harness.report.groups import against_best, load_groups
from connectives.harness.report.overview import Finding, findings, system_tables
from connectives.harness.results.store import PAGE
from connectives.harness.tasks.registry import task_of
from connectives.harness.tasks.view import View

logger = logging.getLogger(__name__)

_JOBS_FOR_A_WORKER = 4  # fewer do not repay starting a process
_GLYPHS_NOTE = (
    "Some characters show as boxes, because no font had them. Name a font that has them as font.family in a "
    "matplotlibrc file."
)


@dataclass(frozen=True)
class Section:
    """A group, with the blocks that compare its results and those of each one."""

    group: Group
    shared: list[Block]
    each: list[tuple[Listing, list[Block]]]


def write_report(runs: Sequence[Path], output: Path) -> Path:
    """Write the report of these runs' folders, and return the path of its page."""
    groups = load_groups([run.absolute() for run in runs])
    check_folder(output)
    entries = [entry for group in groups for entry in group.entries]
    sections = _sections(groups)
    tests = [against_best(group) for group in groups]
    overview = [*system_tables(groups, tests), _overview(groups)]
    blocks: list[Block] = [*overview]
    for section in sections:
        blocks += [*section.shared, *(block for _, own in section.each for block in own)]

    files = {}
    for block in blocks:
        if isinstance(block, Picture):
            files[f"figures/{block.name}.png"] = block.png
            files[f"figures/{block.name}.pdf"] = block.pdf
        elif isinstance(block, TableBlock):
            files[f"tables/{block.name}.md"] = to_markdown(block).encode()
            files[f"tables/{block.name}.tex"] = to_latex(block).encode()
    files[PAGE] = _html(list(findings(groups, tests)), overview, sections, len(entries)).encode()
    write_files(output, files)

    if missing := sum(entry.lost_rows for entry in entries):
        logger.warning("No rows file for %s: the page says what it could not show.", counted(missing, "result"))
    if any(isinstance(block, Picture) and block.lacks_glyphs for block in blocks):
        logger.warning("In the figures: %s", _GLYPHS_NOTE)
    for group in filter(_quotes_private_text, groups):
        logger.warning("The worst errors quote %s, whose sentences may not be made public.", group.title)
    return output / PAGE


def _sections(groups: Sequence[Group]) -> list[Section]:
    """Drawing takes nearly all the time, so a large report is spread over the cores."""
    jobs = [(task_of(group.first).view, group, entry) for group in groups for entry in (None, *group.entries)]
    workers = max(1, min(cpu_count(), len(jobs) // _JOBS_FOR_A_WORKER))
    running = Parallel(workers, return_as="generator")(delayed(_blocks)(*job) for job in jobs)
    drawn = []
    with progress(len(jobs), "Drawing", "parts") as advance:
        for blocks in running:
            drawn.append(blocks)
            advance(1)
    made = iter(drawn)
    return [Section(group, next(made), [(entry, next(made)) for entry in group.entries]) for group in groups]


def _blocks(view: View, group: Group, entry: Listing | None) -> list[Block]:
    """One result's blocks or, with no entry, those that compare the group's results."""
    with drawing.style():
        if entry is not None:
            return list(view.result_blocks(group, entry))
        return [*leaderboard.blocks(view, group), *view.group_blocks(group)]


def _overview(groups: Sequence[Group]) -> TableBlock:
    rows: list[list[Cell]] = []
    for group in groups:
        row: list[Cell] = [
            Label(group.title, "m" if group.model_written else "", f"task-{group.name}"),
            str(len(group.entries)),
        ]
        if group.metric is None:
            rows.append([*row, "not ranked", None, None, None])
            continue
        best, level = group.entries[0], group.chance(group.metric)
        tied = sum(group.rank(entry) == 1 for entry in group.entries) - 1
        name = Label(
            best.label + (f" (tied with {tied} more)" if tied else ""), "w" if best.result.warnings else "", best.name
        )
        value = leaderboard.estimate(best, group.metric)
        rows.append([*row, name, group.metrics[group.metric].name, value, None if level is None else Number(level)])
    notes = {"m": "Model-written data, not judged by people.", "w": "Has warnings: see the task's leaderboard."}
    used = {cell.mark for row in rows for cell in row if isinstance(cell, Label)}
    labels = [Column("task", "label"), Column("results"), Column("best", "label"), Column("metric", "label")]
    return TableBlock(
        "overview",
        "Overview",
        "all tasks",
        "The best result on each task, with its 95% bootstrap interval.",
        [*labels, Column("value"), Column("chance")],
        {"": rows},
        {mark: note for mark, note in notes.items() if mark in used},
        folded=True,
    )


def _quotes_private_text(group: Group) -> bool:
    private = group.config is not None and not group.config.redistributable
    return private and any(entry.has_rows for entry in group.entries)


def _notices(group: Group) -> Iterator[str]:
    """What a reader must know before any of a group's numbers."""
    if group.model_written:
        origin = task_of(group.first).view.model_written_caveat
        yield f"This data is model-written and model-labelled, and has not been judged by people. {origin}."
    if group.limit:
        yield f"This is only a part of the data ({group.limit}), so it is not compared with any published figure."
    if group.has_namesake:
        yield f"Other results for {group.first.task} were measured on different data, and are ranked apart."
    if _quotes_private_text(group):
        yield "The worst errors below quote this corpus, whose sentences may not be made public."
    if missing := [entry.label for entry in group.entries if entry.lost_rows]:
        yield f"The rows file is missing for: {'; '.join(missing)}. What needs single rows is left out."


def _facts(entry: Listing) -> dict[str, str]:
    result = entry.result
    facts = {"Models" if len(result.models) > 1 else "Model": ", ".join(result.models)} if has_model(result) else {}
    if method := method_of(result):
        facts["Method"] = method
    facts |= {"Run": entry.folder.resolve().name, **task_of(result).view.facts(result)}
    if trimmed := result.details.get("trimmed"):
        facts["Trimmed"] = f"{counted(trimmed, 'row')}, too long for a model"
    return facts


def _html(found: Sequence[Finding], overview: Sequence[TableBlock], sections: Sequence[Section], results: int) -> str:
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
        task=lambda group: task_of(group.first),
        notices=_notices,
        facts=_facts,
    )
    environment.tests.update(
        arabic=is_arabic,
        table=lambda block: isinstance(block, TableBlock),
        picture=lambda block: isinstance(block, Picture),
        figure=lambda cell: isinstance(cell, Number),
    )
    return environment.get_template("report.html").render(
        findings=found,
        overview=overview,
        sections=sections,
        results=results,
        glyphs_note=_GLYPHS_NOTE,
        version=connectives.__version__,
    )
