"""A table that quotes test rows."""

from connectives.harness.display.blocks import Cell, Column, TableBlock
from connectives.harness.display.groups import Group, Listing

SHOWN = 10
LENGTH = 300  # characters of a clause


def example_table(
    group: Group, entry: Listing, name: str, title: str, caption: str, columns: list[Column], cells: list[list[Cell]]
) -> TableBlock:
    if config := group.config:
        terms = f"are under the licence {config.license}" if config.redistributable else "may not be made public"
        caption += f" The sentences of {config.name} {terms}."
    signature = {entry.label: entry.result.signature}
    return TableBlock(
        f"{entry.name}--{name}", title, group.subject(entry), caption, columns, {"": cells}, {}, signature
    )
