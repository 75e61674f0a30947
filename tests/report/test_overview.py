"""What the opening table and its findings keep of the stored results."""

from dataclasses import replace

from connectives.files import read_yaml
from connectives.harness.report import page
from connectives.harness.results.result import Condition, Suite
from connectives.harness.stance.registry import system_names
from connectives.harness.tasks.registry import TASKS
from tests.report.runs import around, preference, stance


def with_fields(made, **fields):
    result, rows = made
    return replace(result, **fields), rows


def test_every_built_in_system_and_baseline_has_a_definition_of_its_own():
    baselines = [TASKS["choice"].metrics.baseline_name(key) for key in ("majority", "ceiling")]
    needed = {*system_names(False), *system_names(True), *baselines, "negation rule", "random", "chance"}
    assert needed - set(read_yaml(page._TEMPLATES / "glossary.yaml")) == set()


def test_the_overall_column_has_a_best_and_a_finding_and_a_missing_score_has_its_reason(report):
    made = report(
        with_fields(stance("good"), suite=Suite(1, "a", around(0.4), {})),
        with_fields(stance("poor"), suite=Suite(1, "b", around(0.2), {})),
        with_fields(stance("english"), suite=Suite(1, "c", None, {"arz": "the model cannot read the language"})),
    )
    column = {row[0]: row[1] for row in made.rows("overview")}
    assert (column["good"][:9], column["poor"][:5]) == ("**0.400**", "0.200")
    assert "good has the best score of 2 models, 0.400" in made.text
    assert "english has none, since the suite skipped arz: the model cannot read the language." in made.text


def test_chance_is_one_row_for_all_tasks(report):
    rows = {row[0]: row[1:] for row in report(stance(), preference()).rows("overview")}
    assert "random" not in rows
    assert "–" not in rows["chance"]


def test_conditions_are_shown_and_private_values_only_on_request(report, tmp_path):
    parts = [("north", 20), ("ann@example.org", 20), ("Bo Li", 1)]
    found = [Condition({"group": value}, rows, {"macro_f1": around(0.61)}) for value, rows in parts]
    made = report(with_fields(stance(user_data=True), conditions=found))
    [file] = made.folder.glob("tables/*--conditions.md")
    assert [row[:2] for row in made.rows(file.stem)[1:]] == [
        ["group=north", "20"],
        ["condition 2", "20"],
        ["condition 3", "1"],
    ]
    assert "0.610" in made.text and "example.org" not in made.page and "Bo Li" not in made.page


def test_a_finding_leads_to_the_worst_errors(report):
    assert '--errors">Worst errors</a>' in report(stance()).page
