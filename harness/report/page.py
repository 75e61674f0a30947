"""Put the blocks in order, and write the page, the figures and the tables."""

import logging
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from joblib import Parallel, cpu_count, delayed

import connectives
from connectives.arabic import is_arabic
from connectives.files import read_yaml
from ..display import drawing, text, verdict
from ..display.blocks import Block, Group, Listing, Number, Picture, TableBlock
from ..display.text import counted
from ..progress import progress
from ..results.store import PAGE
from ..tasks.registry import task_of
from ..tasks.view import View
from . import leaderboard
from .files import check_folder, to_latex, to_markdown, write_files
from .groups import PValues, against_best, load_groups
from .names import Names
from .overview import overall_scores, overview, system_tables, without_overall

logger = logging.getLogger(__name__)

_TEMPLATES = Path(__file__).parent / "templates"
_JOBS_FOR_A_WORKER = 4  # fewer do not repay starting a process
_GLYPHS_NOTE = (
    "Some characters show as boxes, because no font had them. Name a font that has them as font.family in a "
    "matplotlibrc file."
)


@dataclass(frozen=True)
class Section:
    """A group, with the blocks that compare its results and those of each one."""

    group: Group
    p_values: PValues
    shared: list[Block]
    each: list[tuple[Listing, list[Block]]]


def write_report(runs: Sequence[Path], output: Path, quote: bool = False) -> Path:
    """Write the report of these runs' folders, and return its page. `quote` adds sentences that are not public."""
    groups = load_groups([run.absolute() for run in runs], quote)
    check_folder(output)
    sections = _sections(groups)
    tables = [overview(groups), *system_tables(groups, [section.p_values for section in sections])]
    blocks: list[Block] = [*tables]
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
    files[PAGE] = _html(tables, sections).encode()
    write_files(output, files)

    if missing := sum(entry.lost_rows for group in groups for entry in group.entries):
        logger.warning("No rows file for %s: the page says what it could not show.", counted(missing, "result"))
    if any(isinstance(block, Picture) and block.lacks_glyphs for block in blocks):
        logger.warning("In the figures: %s", _GLYPHS_NOTE)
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
    return [
        Section(one, against_best(one), next(made), [(entry, next(made)) for entry in one.entries]) for one in groups
    ]


def _blocks(view: View, group: Group, entry: Listing | None) -> list[Block]:
    """One result's blocks or, with no entry, those that compare the group's results."""
    with drawing.style():
        if entry is not None:
            return [*leaderboard.conditions(group, entry), *view.result_blocks(group, entry)]
        return [*leaderboard.blocks(view, group), *view.group_blocks(group)]


def _split_at(line: str, terms: Sequence[str]) -> list[str]:
    """Split a line so that the terms in it are at the odd positions."""
    return re.split(rf"(?<![\w-])({'|'.join(map(re.escape, sorted(terms, key=len, reverse=True)))})(?![\w-])", line)


def _html(tables: Sequence[TableBlock], sections: Sequence[Section]) -> str:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    environment.filters.update(
        line=text.html,
        one_line=text.one_line,
        counted=counted,
        split_at=_split_at,
        base64=lambda content: b64encode(content).decode(),
        task=lambda group: task_of(group.first),
    )
    environment.tests.update(
        arabic=is_arabic,
        table=lambda block: isinstance(block, TableBlock),
        picture=lambda block: isinstance(block, Picture),
        figure=lambda cell: isinstance(cell, Number),
    )
    groups, glossary = [section.group for section in sections], read_yaml(_TEMPLATES / "glossary.yaml")
    return environment.get_template("report.html").render(
        tables=tables,
        sections=sections,
        glossary=glossary,
        definitions=Names(groups, {name: entry["meaning"] for name, entry in glossary.items()}),
        overall_scores=overall_scores(groups),
        without_overall=without_overall(groups),
        uses=[],
        verdict=verdict,
        glyphs_note=_GLYPHS_NOTE,
        version=connectives.__version__,
    )
