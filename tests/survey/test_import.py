import json

import openpyxl
import pytest
from datasets import load_dataset

import connectives
from connectives.dataset_scripts.builder import SO_BUT_FEATURES
from connectives.harness.cli.main import main
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tasks.registry import user_corpus
from .conftest import command, own_items, read_csv, write_csv

MEASURES = ("participants", "agreement", "votes", "intended_share")
ARABIC = ("الأتوبيس رقم {} اتأخر.", "ركبنا تاكسي.")


def items_in(survey, number):
    return [question["item"] for question in survey.lists[number - 1] if question["scenario"]]


def counts(survey):
    return {item: int(row["participants"] or 0) for item, row in survey.variants().items()}


def panel(survey):
    """Ten participants for each list. The nth of them is wrong on the items that have n or more wrong votes."""
    wrong = {"so1": 1, "but1": 2, "so2": 3, "but3": 3, "so4": 10, "but4": 4}
    return [
        row
        for number in (1, 2)
        for n in range(1, 11)
        for row in survey.sitting(f"p{number}-{n}", number, **{item: "when" for item in wrong if n <= wrong[item]})
    ]


def test_votes_alpha_and_the_share_are_given_for_each_variant_and_exactly_80_percent_passes(small):
    assert small.read(small.save("all.csv", panel(small))) == 0
    variants = small.variants()
    row = variants["so1"]
    assert [row[f"votes_{option}"] for option in ("causal", "concessive", "temporal", "expansion")] == list("9010")
    assert float(row["agreement"]) == pytest.approx(0.74)  # As in Table 8 of the paper.
    found = {item: (variants[item]["intended_share"], variants[item]["passes"]) for item in ("so1", "but1", "so2")}
    assert found == {"so1": ("0.9", "True"), "but1": ("0.8", "True"), "so2": ("0.7", "False")}


def test_agreeing_on_the_wrong_connective_does_not_pass(small):
    small.read(small.save("all.csv", panel(small)))
    row = small.variants()["so4"]
    assert (row["agreement"], row["intended_share"], row["passes"]) == ("1.0", "0.0", "False")


def test_pairs_are_summed_up_as_in_table_2(small, capsys):
    small.read(small.save("all.csv", panel(small)))
    outcomes = [small.variants()[f"so{pair}"]["pair_passes"] for pair in range(1, 6)]
    assert outcomes == ["both", "concessive_only", "causal_only", "neither", "both"]
    summary = small.summary()
    assert summary["pairs"] == {"both": 2, "concessive_only": 1, "causal_only": 1, "neither": 1, "not_judged": 0}
    assert summary["participants_by_list"] == {"list-01": 10, "list-02": 10}
    output = capsys.readouterr()
    assert ["2", "1", "1", "1", "0"] in [line.split() for line in output.out.splitlines()]


@pytest.mark.parametrize(("votes", "outcome"), [(1, "not_judged"), (4, "not_judged"), (5, "both")])
def test_a_pair_is_validated_only_with_five_votes_on_each_variant(small, votes, outcome):
    sizes = {1: 5, 2: votes}
    answers = [
        row for number, size in sizes.items() for n in range(size) for row in small.sitting(f"p{number}-{n}", number)
    ]
    small.read(small.save("all.csv", answers))
    assert small.summary()["pairs"][outcome] == 5
    assert (small.results / "dataset/validated/test.parquet").exists() == (outcome == "both")


def test_the_dataset_loads_and_a_later_import_replaces_it(small):
    dataset = str(small.results / "dataset")
    first, second, *_ = items_in(small, 1)
    small.read(small.save("one.csv", small.sitting("p1", 1, **{first: ""})))
    early = load_dataset(dataset)["test"]
    assert early.features == SO_BUT_FEATURES
    rows = {row["id"]: row for row in early}
    for item in (first, *items_in(small, 2)):
        assert [rows[item][name] for name in MEASURES] == [None] * 4
    assert (rows[second]["participants"], rows[second]["agreement"], rows[second]["intended_share"]) == (1, None, 1)
    assert small.summary()["pairs"]["not_judged"] == 5

    small.read(small.save("all.csv", panel(small)))
    late = load_dataset(dataset)["test"]
    assert list(late["participants"]) == [10] * 10
    assert user_corpus(dataset, ReadOptions(), {}).splits["test"] == late.to_list()
    validated = user_corpus(dataset, ReadOptions(data_config="validated"), {}).splits["test"]
    assert [row["id"] for row in validated] == ["so1", "but1", "so5", "but5"]


def test_a_model_can_be_evaluated_on_the_validated_pairs(small, tiny_model, tmp_path):
    small.read(small.save("all.csv", panel(small)))
    data = ["--data", str(small.results / "dataset"), "--data-config", "validated"]
    assert main(["run", "--model", str(tiny_model), *data, "--output", str(tmp_path / "run")]) == 0
    [result] = json.loads((tmp_path / "run/results.json").read_bytes())["results"]
    assert result["rows"] == 4
    items = load_dataset(str(small.results / "dataset"))["test"].to_pandas()
    agreed = items[items.groupby("pair_id")["agreement"].transform("min") >= 0.7]
    rows = connectives.run(tiny_model, data=small.results / "dataset", min_agreement=0.7).rows()
    assert 0 < len(rows) < len(items) and rows[["id", "agreement"]].equals(
        agreed[["id", "agreement"]].reset_index(drop=True)
    )


def test_distractor_accuracy_is_given_by_participant_and_a_participant_can_be_excluded(small, capsys):
    file = small.save("all.csv", small.sitting("Careful", 1) + small.sitting("hasty", 2, temporal="so"))
    small.read(file)
    accuracy = {name: row["distractor_accuracy"] for name, row in small.participants().items()}
    assert accuracy == {"Careful": "1.0", "hasty": "0.5"}
    small.read(file, "--exclude", "HASTY")
    assert [item for item, count in sorted(counts(small).items()) if count] == sorted(items_in(small, 1))
    assert small.read(file, "--exclude", "nobody") == 1
    assert "'nobody', who is in none of the answers" in capsys.readouterr().err


def test_the_same_answers_count_once_however_often_they_come(small, capsys):
    rows = small.sitting("p1", 1)
    file = small.save("a.csv", rows)
    small.save("a (1).csv", rows)
    small.save("unfinished.csv", [("P1", code, answer if n < 3 else "") for n, (_, code, answer) in enumerate(rows)])
    assert small.read(file, file, file.parent) == 0
    assert max(counts(small).values()) == 1
    assert (small.summary()["participants"], small.summary()["answers"]["counted"]) == (1, 7)
    assert "came more than once count once" in capsys.readouterr().err


def test_a_changed_answer_is_left_out_whatever_the_order_of_the_files(small, capsys):
    changed, *others = items_in(small, 1)
    files = (
        small.save("a.csv", small.sitting("p1", 1)),
        small.save("b.csv", small.sitting("p1", 1, **{changed: "when"})),
    )
    for order in (files, files[::-1]):
        small.read(*order)
        assert sorted(item for item, count in counts(small).items() if count) == sorted(others)
    assert "to one question are left out: 2, by 'p1', in" in capsys.readouterr().err


def test_a_participant_who_saw_two_variants_of_a_scenario_has_no_vote_on_it(small, capsys):
    skipped = items_in(small, 2)[0]
    rows = small.sitting("twice", 1) + small.sitting("twice", 2, **{skipped: ""}) + small.sitting("once", 1)
    small.read(small.save("all.csv", rows))
    assert counts(small) == dict.fromkeys(items_in(small, 1), 1) | dict.fromkeys(items_in(small, 2), 0)
    assert "saw two variants of a scenario are left out: 9, by 'twice'" in capsys.readouterr().err
    assert small.participants()["twice"]["lists"] == "list-01 list-02"
    assert sum(row["status"] == "two_variants" for row in read_csv(small.results / "responses.csv")) == 9


def test_empty_rows_for_a_list_that_was_never_begun_do_not_count_as_seen(small):
    unseen = [(name, code, "") for name, code, _ in small.sitting("p1", 2)]
    small.read(small.save("melted.csv", small.sitting("p1", 1) + unseen))
    assert sum(counts(small).values()) == 5


def test_answers_to_another_export_are_refused_by_name(small, export, capsys):
    other = export(own_items(5), "--seed", 1, name="other")
    assert (
        small.read(small.save("good.csv", small.sitting("p1", 1)), other.save("old.csv", other.sitting("p2", 1))) == 1
    )
    assert f"old.csv answers another export, {other.manifest['id']}" in capsys.readouterr().err
    assert not small.results.exists()


def test_a_file_that_excel_saved_again_gives_the_same_result(export):
    survey = export(own_items(2, ARABIC))
    rows = survey.sitting("p1", 1, expansion="لكن")
    survey.read(survey.save("clean.csv", rows))
    expected = survey.variants(), survey.participants()
    assert expected[1]["p1"]["items"] == "2"
    workbook = openpyxl.Workbook()
    for row in [("Answers of the first group",), (), ("Participant", "Question", "Answer"), *rows]:
        workbook.active.append(row)
    workbook.save(survey.folder / "book.xlsx")
    typed = [(f" {name}", code.upper(), f"\u200f{answer.replace('لكن', 'لٰكِن')}،") for name, code, answer in rows]
    for arguments in (
        [survey.save("semicolons.csv", [*rows[::-1], ("", "", "")], delimiter=";")],
        [survey.save("arabic.csv", rows, "cp1256"), "--encoding", "cp1256"],
        [survey.save("unicode.txt", rows, "utf-16", delimiter="\t"), "--encoding", "utf-16"],
        [survey.save("typed.csv", typed)],
        [survey.folder / "book.xlsx"],
    ):
        assert survey.read(*arguments) == 0
        assert (survey.variants(), survey.participants()) == expected


@pytest.mark.parametrize(("encoding", "message"), [("cp1252", "an encoding without these"), ("cp1256", "--encoding")])
def test_arabic_that_excel_garbled_is_named(export, capsys, encoding, message):
    survey = export(own_items(2, ARABIC))
    assert survey.read(survey.save("a.csv", survey.sitting("p1", 1), encoding)) == 1
    assert message in capsys.readouterr().err


def platform_table(survey, participant, heading):
    """Both lists in one table, with a row for each of two participants."""
    questions = [row for n in (1, 2) for row in read_csv(survey.folder / f"platform/list-{n:02}.csv")]
    answers = [{code: answer for _, code, answer in survey.sitting("", n, so1="When")} for n in (1, 2)]
    return questions, [
        ["Started", participant, *map(heading, questions), "Comments"],
        *(
            ["today", f"R_{n}", *(own.get(q["question"], "") for q in questions), "fun"]
            for n, own in enumerate(answers)
        ),
        ["today", "R_left_at_once", *[""] * len(questions), ""],
    ]


@pytest.mark.parametrize(
    ("participant", "heading", "subheadings", "arguments"),
    [
        ("ResponseId", "{question}", ["{text}", '{{"ImportId":"QID1"}}'], []),
        ("Respondent ID", "{text}", ["Response"], []),
        ("Timestamp", "[{question}] {text}", [], ["--column", "participant=Timestamp"]),
    ],
)
def test_a_platforms_table_is_read_along_with_the_pages_files(small, participant, heading, subheadings, arguments):
    questions, rows = platform_table(small, participant, heading.format_map)
    rows[1:1] = [["", "", *map(subheading.format_map, questions), ""] for subheading in subheadings]
    page = small.save("page.csv", small.sitting("p1", 1))
    assert small.read(write_csv(page.parent / "platform.csv", rows), page, *arguments) == 0
    assert counts(small) == dict.fromkeys(items_in(small, 1), 2) | dict.fromkeys(items_in(small, 2), 1)
    assert small.variants()["so1"]["votes_temporal"] == "1"
    assert {name: row["distractors"] for name, row in small.participants().items()} == dict.fromkeys(
        ("p1", "R_0", "R_1"), "2"
    )


@pytest.mark.parametrize(
    ("row", "column", "cell", "message"),
    [
        (0, 2, "Q1", "the column 'Q1' holds answers, but its question is unknown"),
        (0, 2, "bbbbbbL01Q01", "answers another export, bbbbbb"),
        (0, 1, "Who", "--column ROLE=NAME"),
        (1, 2, "3", "Export the answers as text"),
        (1, 2, "because", "row 2: the answer 'because' is not an option"),
        (1, 1, "1.14E+11", "rounded a long number"),
        (2, 1, "", "row 3: the participant is empty"),
    ],
)
def test_what_is_unclear_in_a_platforms_table_is_named(small, tmp_path, capsys, row, column, cell, message):
    _, rows = platform_table(small, "participant", "{question}".format_map)
    rows[row][column] = cell
    assert small.read(write_csv(tmp_path / "platform.csv", rows)) == 1
    assert message in capsys.readouterr().err
    assert not small.results.exists()


def test_an_unknown_question_a_missing_file_and_no_answers_are_named(small, tmp_path, capsys):
    code = f"{small.manifest['id']}L09Q01"
    for path, message in (
        (small.save("a.csv", [("p1", code, "so")]), f"row 2: '{code}' is no question of this survey"),
        (tmp_path / "absent.csv", "There is no file or folder"),
        (small.save("b.csv", [(name, code, "") for name, code, _ in small.sitting("p1", 1)]), "has no answer in it"),
    ):
        assert small.read(path) == 1
        assert message in capsys.readouterr().err


def test_a_folders_other_files_are_passed_over_with_a_word(small, capsys):
    folder = small.save("a.csv", small.sitting("p1", 1)).parent
    for name in (".DS_Store", "~$a.xlsx", "b.ods"):
        (folder / name).write_bytes(b"\0")
    assert small.read(folder) == 0
    assert [line.split()[0] for line in capsys.readouterr().err.splitlines() if "not read" in line] == [
        f"{folder}/b.ods"
    ]


def test_a_participants_name_stays_text_in_the_results(small):
    small.read(small.save("a.csv", small.sitting("'=1+1", 1)))
    assert list(small.participants()) == ["'=1+1"]


def test_results_are_replaced_only_on_request(small, capsys):
    file = small.save("a.csv", small.sitting("p1", 1))
    assert [command("import", small.folder, file) for _ in range(2)] == [0, 1]
    assert "replace it with --overwrite" in capsys.readouterr().err


def test_a_missing_edited_or_newer_manifest_is_named(small, capsys):
    file, path = small.save("a.csv", small.sitting("p1", 1)), small.folder / "manifest.json"
    text = path.read_text(encoding="utf-8")
    for content, message in (
        (text.replace('"label": 1', '"label": 0', 1), "is damaged"),
        (text[:100], "is damaged"),
        (json.dumps({"format": 2}), "has format 2"),
    ):
        path.write_text(content, encoding="utf-8")
        assert small.read(file) == 1
        assert message in capsys.readouterr().err
    assert command("import", file.parent, file) == 1
    assert "Name the folder that `connectives survey export` wrote" in capsys.readouterr().err
