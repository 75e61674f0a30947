"""`compare` and `report`: what is done with finished runs, given as folders or as `Results`."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from connectives.errors import InputError
from .api import Results, frame
from .common_options import SeedOption
from .results.result import labels
from .results.store import MANIFEST, RESULTS_FILE, run_folder, save_run
from .tasks.comparison import Comparison, Side, comparisons, matching
from .tasks.registry import checked_results

if TYPE_CHECKING:
    import pandas

Run = Results | str | Path


def compare(
    run: Run, other: Run | None = None, *, first: str = "", second: str = "", metric: str | None = None, seed: int = 0
) -> "pandas.DataFrame":
    """Test whether one result is better than another, by a paired bootstrap.

    Args:
        run: `Results`, or a run's folder.
        other: Another run. By default the same one.
        first: On the first side, take only the results with this text in their name, or a baseline such as majority.
        second: The same for the second side.
        metric: By default the results' headline. overall and overall_en compare whole runs of `task="all"`.
        seed: The seed of the bootstrap.

    Returns:
        A row for each two results on the same test rows: `first`, `second`, `metric`, `first_value`, `second_value`,
        their `difference` with its 95% interval from `low` to `high`, the two-sided `p`, and what was `resampled`.
    """
    return frame(list(map(asdict, paired_tests(run, other, first, second, metric, seed))))


def paired_tests(
    run: Run, other: Run | None, first: str, second: str, metric: str | None, seed: int
) -> list[Comparison]:
    ours = _sides(run, "the first run")
    theirs = ours if other is None else _sides(other, "the second run")
    return list(comparisons(matching(ours, first), matching(theirs, second), metric, SeedOption(seed=seed).seed))


def _sides(run: Run, unnamed: str) -> list[Side]:
    """List a run's results that have rows."""
    if isinstance(run, Results):
        sides = [Side(unnamed, one.result, "", in_memory=one.rows) for one in run.outcomes if one.rows]
    else:
        folder = _path(run)
        sides = [Side(folder, result, "") for result in checked_results(folder) if result.rows_file]
    if not sides:
        raise InputError(f"No result of {unnamed} has its rows, and a paired test needs them. Run it again.")
    names = labels([side.result for side in sides])
    return [replace(side, name=label.name) for side, label in zip(sides, names, strict=True)]


def report(runs: Run | Sequence[Run], *more: Run, output: str | Path | None = None, quote: bool = False) -> Path:
    """Write an HTML report with its figures and tables beside it, and give the page's path.

    Args:
        runs: `Results`, a run's folder, its results.json or a folder of runs, or a list of these.
        more: Further runs.
        output: The report's folder. By default `report` inside the one folder given, or else in the working directory.
        quote: Show the worst errors also of your own data and of restricted corpora.
    """
    from .report.page import write_report

    given = [*([runs] if isinstance(runs, Results | str | os.PathLike) else runs), *more]
    paths = [_path(one) for one in given if not isinstance(one, Results)]
    if not given:
        raise InputError("Name at least one run.")
    usual = (run_folder(paths[0]) if len(paths) == len(given) == 1 else Path()) / "report"
    folder = usual if output is None else _path(output)
    if folder.suffix.lower() in (".html", ".htm"):
        raise InputError(f"`output=` names a folder, not the page. Try `output={str(folder.with_suffix(''))!r}`.")
    # `results/*` also names an earlier report.
    wanted = [path for path in paths if _runs_in(path) or not (path / MANIFEST).is_file()] or paths
    saved = [run for path in wanted for run in _runs_in(path) or [path]]
    with TemporaryDirectory() as scratch:
        for number, results in enumerate((one for one in given if isinstance(one, Results)), 1):
            copies = [replace(one, result=copy(one.result)) for one in results.outcomes]  # saving names their files
            saved.append(save_run(copies, Path(scratch, str(number)), overwrite=False))
        return write_report(saved, folder, quote)


def _path(given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"A run is `Results` or a folder, not a {type(given).__name__}. Take one result as `[:1]`.")
    return Path(given).expanduser()


def _runs_in(path: Path) -> list[Path]:
    if (path / RESULTS_FILE).is_file():
        return [path]
    inside = []
    for folder, subfolders, _ in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        linked = [Path(folder, name) for name in subfolders if Path(folder, name).is_symlink()]
        inside += [one for one in (Path(folder), *linked) if (one / RESULTS_FILE).is_file()]
    return inside
