"""One error tells all that is wrong with a table, and nothing that only follows from it."""

import re
import subprocess
import sys

import pytest

from connectives import InputError
from connectives.harness.scores import read_masked
from connectives.harness.tables.reading import read_table
from connectives.harness.tasks.registry import user_corpus
from tests.formats.__init__ import STORED
from tests.tables.samples import PLAIN, SO_BUT, STANCE, changed, save, with_column


def edited(rows, *edits):
    for edit in edits:
        rows = changed(rows, *edit)
    return rows


def faults(read, *arguments):
    with pytest.raises(InputError) as caught:
        read(*arguments)
    return sorted((int(row), fault) for row, fault in re.findall(r"\.csv, row (\d+): (.*)\.", str(caught.value)))


def test_a_stance_table(tmp_path):
    rows = edited(
        with_column(STANCE, "split", ["train"] * 16 + ["test"] * 4),
        *[(3, "label", "maybe"), (3, "premise", ""), (4, "label", ""), (5, "claim", "#NAME?")],
        *[(6, "premise", "???"), (7, "topic", ""), (8, "split", "held")],
    )
    rows[9].append("more")
    del rows[10][1]
    assert faults(user_corpus, save(tmp_path / "a.csv", rows), PLAIN, {}) == [
        (3, "the premise is empty"),
        (3, "unknown label 'maybe'"),
        (4, "the label is empty"),
        (5, "the claim is #NAME?"),
        (6, "the premise '???' has no word"),
        (7, "the topic is empty"),
        (8, "unknown split 'held'"),
        (10, "there are 6 cells under a header of 5"),
        (11, "there are only 4 cells under a header of 5"),
    ]


def test_a_so_but_table(tmp_path):
    rows = with_column(SO_BUT, "agreement", [1, 1, 1, 1, 1, "high"])
    rows = edited(rows, (2, "label", "maybe"), (4, "arg2", ""), (7, "label", "causal"))
    assert faults(user_corpus, save(tmp_path / "a.csv", rows), PLAIN, {}) == [
        (2, "unknown label 'maybe'"),
        (4, "the arg2 is empty"),
        (6, "its pair has 2 causal and 0 concessive items (row 6, row 7)"),
        (7, "agreement is 'high'"),
    ]


def test_a_table_to_score(tmp_path):
    rows = [["id", "masked"], [1, ""], [2, "No gap"], [3, "A [MASK] b"], [4, "A", "[MASK] b"]]
    found = faults(read_masked, save(tmp_path / "a.csv", rows), PLAIN, False)
    assert [(row, fault[:19]) for row, fault in found] == [
        (2, "the masked is empty"),
        (3, "The text has no [MA"),
        (5, "there are 3 cells u"),
    ]


def test_among_many_faults_of_a_kind_each_different_one_is_shown_and_the_other_rows_are_named(tmp_path):
    table = read_table(save(tmp_path / "a.csv", STANCE), PLAIN, [("claim",)])
    with pytest.raises(
        InputError, match=r"row 10: common.\n.*row 21: rare.\nThe same goes for 10 more: row 11, 12, .* 20\."
    ):
        table.refuse(dict.fromkeys(range(19), "common") | {19: "rare"})


def test_a_crash_is_not_hidden_where_no_row_is_at_fault(tmp_path):
    with pytest.raises(KeyError), (table := read_table(save(tmp_path / "a.csv", STANCE), PLAIN, [("claim",)])).faults():
        table.filled("missing")


def test_no_command_imports_torch_to_refuse_a_table(tmp_path):
    save(tmp_path / "test.csv", changed(STANCE, 3, "claim", ""))
    script = f"""
import sys
from connectives.harness.cli.main import main
for data in ("test.csv", "."):
    for command in (["run", "--model", "none"], ["score"], ["predict", {str(STORED / "run")!r}]):
        assert main([*command, "--data", data]) == 1
        assert not {{"torch", "transformers", "lightgbm"}} & set(sys.modules), command
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("row 3: the claim is empty")) == (0, 6), done.stderr
