"""A table's faults, gathered so that the user can mend them all in one go."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from connectives.dataset_scripts.errors import InputError

# For each kind of fault: how many rows get a line of their own, and how many more are named.
_SPELT_OUT = 10
_NAMED = 100


@dataclass
class Faults:
    """Rows are known here by their names, such as `row 7`, which stay when other rows are dropped."""

    gathering: bool = False
    reports: list[str] = field(default_factory=list)
    rows: set[str] = field(default_factory=set)
    """Every row that has a fault."""
    broken: set[str] = field(default_factory=set)
    """Rows whose cells are out of place. Nothing else is said of them."""
    blank: set[str] = field(default_factory=set)
    """Rows that lack a value in the column that is being checked. Nothing else is said of that cell."""

    def add(self, source: str, problems: Mapping[str, str], remedy: str) -> None:
        problems = {row: fault for row, fault in problems.items() if row not in self.broken and row not in self.blank}
        if not problems:
            return
        # Each different problem is shown before any is repeated.
        firsts = {fault: row for row, fault in reversed(problems.items())}
        shown = set(sorted(problems, key=lambda row: firsts[problems[row]] != row)[:_SPELT_OUT])
        lines = [f"{source}, {row}: {fault.rstrip('.')}." for row, fault in problems.items() if row in shown]
        if others := [row for row in problems if row not in shown]:
            named = ", ".join(others[:_NAMED]).replace(", row ", ", ") + "..." * (len(others) > _NAMED)
            lines.append(f"The same goes for {len(others):,} more: {named.removesuffix('.')}.")
        self.rows.update(problems)
        if (report := "\n".join([*lines, remedy]).strip()) not in self.reports:
            self.reports.append(report)

    def settle(self) -> None:
        """Raise one error for all that was added, if anything was."""
        if reports := self.reports:
            self.reports, self.rows, self.blank = [], set(), set()
            raise InputError("\n\n".join(reports)) from None
