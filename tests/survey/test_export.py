import re
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectives.dataset_scripts.corpora import load_corpus
from connectives.dataset_scripts.rows import so_but_row
from connectives.errors import InputError
from connectives.harness.survey.design import MAX_ITEMS, make_lists
from connectives.harness.survey.manifest import load_wording
from connectives.languages import LANGUAGES
from .conftest import Exported, command, own_items, read_csv, write_csv

DISTRACTORS = load_wording("en").distractors
each_language = pytest.mark.parametrize("language", ["en", "arz"])


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@given(st.lists(st.integers(1, 4), min_size=1, max_size=30), st.integers(1, 12), st.integers(0, 99))
def test_any_items_are_dealt_once_each_into_balanced_lists_with_one_variant_of_a_scenario(sizes, minutes, seed):
    texts = {"context": "C.", "arg1": "One.", "arg2": "Two.", "source": "test"}
    items = [
        so_but_row(id=f"{s}-{p}-{label}", pair_id=f"{s}-{p}", scenario_id=str(s), label=label, **texts)
        for s, pairs in enumerate(sizes)
        for p in range(pairs)
        for label in (0, 1)
    ]
    lists = make_lists(items, DISTRACTORS, minutes, seed)
    targets = [[question for question in questions if not question.is_distractor] for questions in lists]
    assert sorted(question.item for own in targets for question in own) == sorted(row["id"] for row in items)
    assert max(map(len, targets)) <= min(3 * minutes, min(map(len, targets)) + 1)
    for questions, own in zip(lists, targets, strict=True):
        assert len({question.scenario for question in own}) == len(own) > 0
        assert len({question.item for question in questions}) == len(questions)
        relations = Counter(question.intended for question in questions)
        assert abs(relations["causal"] - relations["concessive"]) <= 1
        assert relations["temporal"] == relations["expansion"] > 0


@each_language
def test_a_bundled_config_gives_16_lists_of_the_papers_length(bundled, language):
    lists = bundled[language].lists
    assert len(lists) == 16
    for questions in lists:
        relations = Counter(question["intended"] for question in questions)
        assert relations == {"causal": 15, "concessive": 15, "temporal": 5, "expansion": 5}
        assert len({question["scenario"] for question in questions} - {None}) == 30
    distractors = Counter(q["item"] for questions in lists for q in questions if q["scenario"] is None)
    assert list(distractors.values()) == [8] * 20


@each_language
def test_participants_read_the_text_that_models_score_with_the_papers_options(bundled, language):
    masked = {row["id"]: row["masked"] for row in load_corpus(language)["test"]}
    survey = bundled[language]
    page, platform = survey.page(3), read_csv(survey.folder / "platform/list-03.csv")
    assert [row["question"] for row in platform] == list(page.texts)
    for number, (row, question) in enumerate(zip(platform, survey.lists[2], strict=True), 1):
        assert page.texts[row["question"]] == f"{number} {row['text']}"
        assert page.options[row["question"]] == [row[f"option_{place}"] for place in range(1, 5)]
        assert sorted(page.options[row["question"]]) == sorted(LANGUAGES[language].options.values())
        if question["scenario"]:
            assert row["text"].replace("_____", "[MASK]") == masked[question["item"]]
    directions = {attributes["dir"] for tag, attributes in page.tags if tag in ("html", "fieldset")}
    assert directions == {"rtl" if language == "arz" else "ltr"}


def test_neither_the_place_of_a_question_nor_of_an_option_gives_the_answer_away(bundled):
    lists = bundled["en"].lists
    places = Counter(q["order"].index(q["intended"]) for questions in lists for q in questions)
    assert all(120 < places[place] < 200 for place in range(4))
    assert all(len({questions[place]["intended"] for questions in lists}) > 1 for place in range(40))


def test_what_participants_get_names_no_relation_and_no_item(bundled):
    survey = bundled["en"]
    for file in ("pages/list-01.html", "platform/list-01.csv"):
        text = (survey.folder / file).read_text(encoding="utf-8")
        assert not re.search(r"causal|concessive|temporal|expansion|distractor|intended|\bs\d\d\d\b", text)
    page = survey.page(1)
    shapes = {(tag, *attributes) for tag, attributes in page.tags if tag in ("fieldset", "input")}
    assert shapes == {("fieldset", "name", "dir"), ("input", "type", "name", "value")}


def test_a_page_loads_nothing_from_elsewhere(small):
    links = [value for _, found in small.page(1).tags for name, value in found.items() if name in ("src", "href")]
    assert links == ["data:,", "#"]
    assert not re.search(r"https?:|@import|url\(", (small.folder / "pages/list-01.html").read_text(encoding="utf-8"))


@each_language
def test_the_distractors_are_whole_sentences_without_an_option_in_them(language):
    wording = load_wording(language)
    assert wording.page.keys() == load_wording("en").page.keys()
    for texts in wording.distractors.values():
        assert len({tuple(parts) for parts in texts}) == 10
        for parts in texts:
            assert [part[-1] for part in parts] == ["."] * 3
            assert not re.search(rf"\b({'|'.join(LANGUAGES[language].options.values())})\b", " ".join(parts), re.I)


def test_the_same_seed_gives_the_same_files_and_another_seed_another_survey(export):
    first, again, other = (
        export(own_items(5), "--seed", seed, name=name) for name, seed in zip("abc", "112", strict=True)
    )
    assert files(first.folder) == files(again.folder)
    assert first.manifest["format"] == 1
    assert first.manifest["id"] != other.manifest["id"]
    assert first.lists != other.lists


def test_users_text_stays_text_in_the_page_and_in_the_table(export):
    rows = own_items(1, ("<b>Tea</b> & {{{{ cake }}}} came.", '"</script>" was on it.'))
    rows[1:] = [(row[0], f"=1+1 {row[1]}", *row[2:]) for row in rows[1:]]
    survey = export(rows, "--so", '"><i>so', "--instructions", "<h2>Hello</h2>\nWrite to me.")
    page = survey.page(1)
    assert any('<b>Tea</b> & {{ cake }} came, _____ "</script>" was on it.' in text for text in page.texts.values())
    assert all('"><i>so' in options for options in page.options.values())
    tags = Counter(tag for tag, _ in page.tags)
    assert (tags["script"], tags["i"], tags["h2"]) == (1, 0, 0)
    assert "&lt;h2&gt;Hello" in (survey.folder / "pages/list-01.html").read_text(encoding="utf-8")
    assert sum(row["text"].startswith("'=1+1") for row in read_csv(survey.folder / "platform/list-01.csv")) == 1


def test_another_language_brings_its_own_connectives_and_distractors(export, tmp_path):
    distractors = [
        ("Context", "Arg1", "Arg2", "Relation"),
        ("Il était midi.", "Je lisais.", "Le téléphone a sonné.", "Temporal"),
        ("Nous avons nagé.", "L'eau était froide.", "Elle était glacée.", "expansion"),
    ]
    words = {"causal": "donc", "concessive": "mais", "temporal": "quand", "expansion": "en fait"}
    flags = ["--so", "donc", "--but", "mais", "--when", "quand", "--in-fact", "en fait"]
    survey = export(own_items(9), *flags, "--distractors", write_csv(tmp_path / "own.csv", distractors))
    page = survey.page(2)
    assert all(set(options) == set(words.values()) for options in page.options.values())
    assert survey.connectives == words
    assert len(page.texts) == 11
    assert any(text.endswith("Il était midi. Je lisais, _____ le téléphone a sonné.") for text in page.texts.values())
    assert {row["connective"] for row in survey.manifest["survey"]["items"]} == {"donc", "mais"}


def sentences(survey):
    """What participants read after the gap, on the page and on a platform alike."""
    texts = [text for number in (1, 2) for text in survey.page(number).texts.values()]
    rows = [row for number in (1, 2) for row in read_csv(survey.folder / f"platform/list-{number:02}.csv")]
    [after] = {frozenset(text.split("_____ ")[1] for text in own) for own in (texts, [row["text"] for row in rows])}
    return after


def test_names_and_german_nouns_keep_their_capitals_in_items_distractors_and_rows(export, tmp_path):
    rows = [
        *own_items(1, ("We flew to Paris.", "Paris was grey.")),
        ("so2", "Wir suchten Brot.", "Es war spät.", "Brot gab es nicht.", "so"),
        ("but2", "Wir hatten Glück.", "Es war spät.", "Brot gab es nicht.", "but"),
        ("so3", "It was dry.", "We left.", "Rose bushes died.", "so"),
        ("but3", "It was wet.", "We left.", "Rose bushes died.", "but"),
    ]
    distractors = [
        ("context", "arg1", "arg2", "relation"),
        ("I met Ann and Rose.", "We were eating.", "Ann rang.", "temporal"),
        ("We moved.", "The city is big.", "Paris is huge.", "expansion"),
    ]
    survey = export(rows, "--distractors", write_csv(tmp_path / "own.csv", distractors))
    items = {"Paris was grey.", "Brot gab es nicht.", "rose bushes died."}
    assert sentences(survey) == items | {"Ann rang.", "Paris is huge."}
    assert {row["masked"].split("[MASK] ")[1] for row in survey.manifest["survey"]["items"]} == items


@pytest.mark.parametrize("arg2", ["Zoe took a taxi.", "we took a taxi."])
def test_keep_case_shows_clauses_as_typed_and_no_capital_marks_a_distractor(export, arg2):
    survey = export(own_items(1, ("The bus was late.", arg2)), "--keep-case")
    shown = sentences(survey)
    assert arg2 in shown
    assert {text[0].isupper() for text in shown if not text.startswith("I ")} == {arg2[0].isupper()}
    assert all(row["masked"].endswith(f"[MASK] {arg2}") for row in survey.manifest["survey"]["items"])


def test_the_items_own_connective_is_offered_unless_another_is_named(export):
    header, causal, concessive = own_items(1)
    survey = export([(*header, "connective"), (*causal, "therefore"), (*concessive, "But")]).manifest["survey"]
    assert (survey["connectives"]["causal"], survey["connectives"]["concessive"]) == ("therefore", "but")
    assert {row["connective"] for row in survey["items"]} == {"therefore", "but"}


def test_items_with_different_connectives_for_one_relation_are_refused(tmp_path, capsys):
    header, *rows = own_items(2)
    table = pd.DataFrame(rows, columns=header).assign(connective=["therefore", "but", "hence", "but"])
    table.to_csv(tmp_path / "items.csv", index=False)
    arguments = ("export", "--data", tmp_path / "items.csv", "--output", tmp_path / "survey")
    assert command(*arguments) == 1
    assert "both 'therefore' and 'hence'" in capsys.readouterr().err
    assert command(*arguments, "--so", "thus") == 0


def test_the_authors_items_give_two_lists_without_the_authors_participants(corpora, tmp_path):
    assert command("export", "--task", "en_original", "--source", corpora, "--output", tmp_path) == 0
    survey = Exported(tmp_path)
    assert [len(questions) for questions in survey.lists] == [30, 30]
    assert {(row["participants"], row["agreement"]) for row in survey.manifest["survey"]["items"]} == {(None, None)}


def test_an_export_never_replaces_another_survey_or_other_files(small, tmp_path, capsys):
    before = files(small.folder)
    arguments = ("export", "--data", tmp_path / "items.csv", "--output")
    assert command(*arguments, small.folder, "--seed", 1) == 1
    assert "holds another survey" in capsys.readouterr().err
    assert command(*arguments, tmp_path) == 1
    assert "not an empty folder" in capsys.readouterr().err
    assert command(*arguments, small.folder) == 0
    assert files(small.folder) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--task", "sample"], "sample has no so/but items"),
        (["--task", "arx"], "Did you mean 'arz'?"),
        (["--data", "stance.csv"], "holds no so/but items"),
        (["--data", "half.csv"], "half.csv, row 4: its pair has 1 causal and 0 concessive"),
        (["--data", "items.csv", "--so", "But"], "Two answer options are the same"),
        (["--data", "items.csv", "--when", " "], "The temporal connective is empty"),
        (["--data", "items.csv", "--minutes", "0"], "--minutes must be 1 or more"),
        (["--data", "items.csv", "--distractors", "items.csv"], "row 2: unknown relation 'so'"),
        (["--data", "items.csv", "--distractors", "temporal.csv"], "has no expansion distractor"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "items.csv", own_items(2))
    write_csv(tmp_path / "half.csv", own_items(2)[:-1])
    write_csv(tmp_path / "temporal.csv", [("context", "arg1", "arg2", "relation"), ("C.", "One.", "Two.", "temporal")])
    stance = [(f"Claim {n}.", f"Premise {n} {label}.", label) for n in range(60) for label in ("pro", "con")]
    write_csv(tmp_path / "stance.csv", [("claim", "premise", "label"), *stance])
    assert command("export", *arguments) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "survey").exists()


def test_too_many_items_are_refused():
    with pytest.raises(InputError, match="at most 20,000 items"):
        make_lists([{}] * (MAX_ITEMS + 1), DISTRACTORS, 10, 0)
