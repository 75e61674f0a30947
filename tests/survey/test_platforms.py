"""Tables written to imitate the exports of Qualtrics and LimeSurvey. No answer here is a person's."""

import json

import pytest

from .conftest import own_items, read_csv, write_csv

STATUSES = [
    *[
        (name, "anonymous")
        for name in ("Survey Preview", "Survey Test", "Spam", "Survey Preview Spam", "Imported Spam")
    ],
    *[(number, "anonymous") for number in ("1", "2", "8", "17")],
    ("Umfragevorschau", "preview"),
]


def questions(survey, number=1):
    """Each question's code, text and intended answer."""
    rows = read_csv(survey.folder / f"platform/list-{number:02}.csv")
    return [
        (row["question"], row["text"], answer)
        for row, (_, _, answer) in zip(rows, survey.sitting("", number), strict=True)
    ]


def qualtrics(columns, responses, ids=True):
    """`columns` have a name, a text and an answer, and `responses` a status, a channel and an id."""
    names, texts, answers = zip(*columns, strict=True)
    header = ["Status", "DistributionChannel", "ResponseId", *names]
    return [
        header,
        ["Response Type", "Distribution Channel", "Response ID", *texts],
        *[[json.dumps({"ImportId": name}) for name in header]] * ids,
        *([*response, *answers] for response in responses),
    ]


def imported(survey, *tables):
    """Each participant's answers on items, all of which must be the intended ones."""
    files = [write_csv(survey.folder.parent / f"export-{n}.csv", table) for n, table in enumerate(tables)]
    assert survey.read(*files) == 0
    assert {row["intended_share"] for row in survey.variants().values()} <= {"1.0", ""}
    return {name: int(row["items"]) for name, row in survey.participants().items()}


def test_qualtrics_previews_tests_and_spam_are_no_votes(small, capsys):
    real = [("IP Address", "anonymous", "R_a"), ("0", "email", "R_b"), ("Imported", "", "R_c"), ("16", "", "R_d")]
    trials = [(*status, f"R_{n}") for n, status in enumerate(STATUSES)] + [("Survey Preview", "preview", "")]
    assert imported(small, qualtrics(questions(small), trials + real)) == {name: 5 for *_, name in real}
    assert "rows marked 'Survey Preview' are left out: 4, from row 4." in capsys.readouterr().err


def test_a_preview_is_no_vote_in_a_reshaped_table_either(small):
    rows = [(*row, status) for status in ("IP Address", "Survey Preview") for row in small.sitting(status, 1)]
    assert imported(small, [("participant", "question", "answer", "Status"), *rows]) == {"IP Address": 5}


def test_a_status_column_of_the_researchers_own_drops_nobody(small):
    codes, _, answers = zip(*questions(small), strict=True)
    rows = [("Response ID", "Status", *codes), ("a", "1", *answers), ("b", "test", *answers)]
    assert imported(small, rows) == {"a": 5, "b": 5}


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("own_names", [True, False])
def test_qualtrics_display_orders_are_passed_over_and_its_own_names_go_by_their_texts(small, own_names, ids):
    columns = []
    for n, (code, text, answer) in enumerate(questions(small), 1):
        name = f"Q{n}" if own_names else code
        columns += [
            (name, text, answer),
            (f"{name}_DO", f"{text} - Display Order", "so|when|but|in fact"),
            (f"{name}_DO_1", f"{text} - Display Order - so", "3"),
            (f"List1_DO_{name}", f"List 1 - Display Order {name}", "2"),
        ]
    columns.append(("Q99", "Any comments?", "None"))
    assert imported(small, qualtrics(columns, [("IP Address", "anonymous", "R_a")], ids)) == {"R_a": 5}


@pytest.mark.parametrize(
    ("text", "answer", "message"),
    [
        ("An edited _____ text.", "so", "the column 'Q1' holds answers, but its question is unknown"),
        (None, "3", "Export the answers as text"),
    ],
)
def test_a_qualtrics_column_that_cannot_be_read_is_not_passed_over(small, tmp_path, capsys, text, answer, message):
    first, *others = questions(small)
    table = qualtrics([("Q1", text or first[1], answer), *others], [("IP Address", "anonymous", "R_a")])
    assert small.read(write_csv(tmp_path / "export.csv", table)) == 1
    assert message in capsys.readouterr().err


def limesurvey(survey, number, id_heading="id", heading="{code}", responses=("1", "2")):
    asked = questions(survey, number)
    headings = [heading.format(code=code, text=text, n=n) for n, (code, text, _) in enumerate(asked, 1)]
    timings = [f"{code}Time" for code, _, _ in asked]
    answers = [answer for *_, answer in asked]
    return [
        [id_heading, "submitdate", *headings, *timings],
        *([name, "2026-03-02", *answers, *["4.2"] * len(asked)] for name in responses),
    ]


@pytest.mark.parametrize(
    ("id_heading", "heading"),
    [("id", "{code}"), ("id. Response ID", "{code}. {text}"), ("id. Response ID", "G01Q{n:02}. {text}")],
)
def test_limesurveys_code_headings_are_read(small, id_heading, heading):
    assert imported(small, limesurvey(small, 1, id_heading, heading)) == {"1": 5, "2": 5}


def test_limesurveys_own_codes_alone_and_its_answer_codes_are_refused_with_the_remedy(small, tmp_path, capsys):
    assert small.read(write_csv(tmp_path / "a.csv", limesurvey(small, 1, heading="G01Q{n:02}"))) == 1
    assert "Export with the questions' whole texts" in capsys.readouterr().err
    table = limesurvey(small, 1)
    table[1][2] = "AO02"
    assert small.read(write_csv(tmp_path / "b.csv", table)) == 1
    assert "Export the answers as text" in capsys.readouterr().err


def test_equal_numbers_on_two_limesurvey_forms_are_two_people_and_a_later_export_adds_nobody_twice(small):
    tables = limesurvey(small, 1, responses=["1"]), limesurvey(small, 1), limesurvey(small, 2, responses=["1"])
    assert imported(small, *tables) == {"list-01/1": 5, "list-01/2": 5, "list-02/1": 5}


def test_quoting_none_reads_a_quotation_mark_as_text(export, tmp_path):
    survey = export(own_items(1))
    lines = [f'"Ann,{code},{answer}' for _, code, answer in survey.sitting("", 1)]
    (tmp_path / "typed.csv").write_text("\n".join(["participant,question,answer", *lines]), encoding="utf-8")
    assert survey.read(tmp_path / "typed.csv", "--quoting", "none") == 0
    assert list(survey.participants()) == ['"Ann']
