import json

import numpy as np
import pytest
from datasets import ClassLabel, Dataset, Features, Value
from hypothesis import given
from hypothesis import strategies as st

from connectives import InputError
from connectives.dataset_scripts.builder import SO_BUT_FEATURES
from connectives.dataset_scripts.rows import STANCE_COLUMNS, so_but_row
from connectives.harness.stance.comments import stance_label
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tasks.registry import user_corpus
from tests.tables.samples import ARABIC, PLAIN, SO_BUT, STANCE, changed, save, with_column


@pytest.fixture
def load(tmp_path):
    return lambda rows, **options: user_corpus(save(tmp_path / "mine.csv", rows), ReadOptions(**options), {})


def plain(corpus):
    return corpus.splits


def sizes(corpus):
    return {split: len(rows) for split, rows in corpus.splits.items()}


def test_the_usual_stance_labels_are_understood():
    assert {stance_label(v) for v in ("Support", " PRO", "for", 1, "1.0", "1,00", "١", True, np.int64(1))} == {1}
    assert {stance_label(v) for v in ("attack", "Con", "AGAINST ", 0, 0.0, np.False_)} == {0}


@pytest.mark.parametrize("value", ["maybe", "", None, np.nan, 0.9, 3, -1, "1,000"])
def test_other_stance_labels_are_refused(value):
    with pytest.raises(InputError, match="Unknown label"):
        stance_label(value)


def test_a_stance_file_becomes_a_corpus_split_by_topic(load, caplog):
    caplog.set_level("INFO", "connectives")
    corpus = load(STANCE)
    assert (corpus.name, corpus.kind, corpus.language) == ("mine", "stance", "en")
    assert sizes(corpus) == {"train": 16, "test": 4}
    assert corpus.splits["test"][0].keys() == set(STANCE_COLUMNS)
    rows = {row["id"]: row for split in plain(corpus).values() for row in split}
    assert (rows["2"]["masked_clwp"], rows["2"]["label"]) == ("Plan A is good [MASK] reason A1 is weak.", 0)
    assert "split by topic with seed 0" in corpus.notes[0]
    assert corpus.notes[0] in caplog.text


@given(st.permutations(STANCE[1:]), st.integers(0, 50))
def test_the_split_keeps_topics_whole_whatever_the_order_of_rows(tmp_path_factory, rows, seed):
    def topics(table):
        splits = user_corpus(save(tmp_path_factory.getbasetemp() / "order.csv", table), PLAIN, {"seed": seed}).splits
        return {split: {row["topic"] for row in items} for split, items in splits.items()}

    found = topics([STANCE[0], *rows])
    assert found == topics(STANCE)
    assert not found["train"] & found["test"]


def test_the_seed_changes_the_split(tmp_path):
    path = save(tmp_path / "a.csv", STANCE)
    assert len({user_corpus(path, PLAIN, {"seed": seed}).splits["test"][0]["topic"] for seed in range(10)}) > 1


def test_titles_blank_rows_and_a_topics_letter_case_change_nothing(load):
    untidy = changed(STANCE, 3, "topic", " TOPIC a")
    assert plain(load([["Title"], [], *untidy[:5], [], *untidy[5:]])) == plain(load(STANCE))


def test_without_topics_the_claim_is_the_topic(load):
    corpus = load([row[1:] for row in STANCE])
    assert all(row["topic"] == row["claim"] for row in corpus.splits["train"])
    assert "split by claim" in corpus.notes[0]


def test_a_single_claim_is_split_by_premise_with_a_caution(load):
    corpus = load([STANCE[0][1:], *(["One claim.", *row[2:]] for row in STANCE[1:])])
    assert {row["label"] for row in corpus.splits["test"]} == {0, 1}
    assert "Train and test share claims" in corpus.notes[1]


def test_a_split_column_is_followed_unless_it_is_turned_off(load):
    rows = with_column(STANCE, "Split", ["Train"] * 12 + ["dev"] * 2 + ["TEST"] * 6)
    assert sizes(load(rows)) == {"train": 12, "validation": 2, "test": 6}
    assert sizes(load(rows, column={"split": ""})) == {"train": 16, "test": 4}


def test_repeated_rows_are_kept_and_noted(load):
    corpus = load([*STANCE, [*STANCE[1][:3], "attack"]])
    assert sum(sizes(corpus).values()) == 21
    assert corpus.notes[-1] == "Of these, the copies disagree on the label: row 22."


def test_own_column_names_and_labels_can_be_mapped(load):
    rows = [["topic", "Motion", "premise", "y"], *([*row[:3], 1 if row[3] == "support" else -1] for row in STANCE[1:])]
    assert plain(load(rows, column={"claim": "motion", "label": "y"}, label={"-1": "con"})) == plain(load(STANCE))
    with pytest.raises(InputError, match="Did you mean 'topic'"):
        load(STANCE, column={"topik": "topic"})


def test_pairs_and_scenarios_are_derived_from_the_clauses(load):
    corpus = load(changed(SO_BUT, 3, "arg1", "it is raining"))
    test = Dataset.from_list(corpus.splits["test"])
    assert (corpus.kind, test.column_names) == ("preference", list(SO_BUT_FEATURES))
    assert [pair[-1] for pair in test["pair_id"]] == list("112233")
    assert [scenario[-1] for scenario in test["scenario_id"]] == list("111122")
    assert test[0]["masked"] == "Ann loves rain. It is raining, [MASK] she goes out."
    assert list(test["label"]) == [1, 0, 0, 1, 1, 0]
    assert set(test["participants"]) == {None}


def test_given_pair_and_scenario_ids_are_kept(load):
    test = load(with_column(with_column(SO_BUT, "Pair ID", "aabbcc"), "scenario_id", "xxyyyy")).splits["test"]
    assert ["".join(row[name] for row in test) for name in ("pair_id", "scenario_id")] == ["aabbcc", "xxyyyy"]


def test_arabic_script_gets_the_arabic_comma_and_connectives(load):
    corpus = load(ARABIC)
    assert corpus.language == "arz"
    assert corpus.splits["test"][1]["masked"] == "أنا بكره المطر. الدنيا بتمطر، [MASK] هنزل أتمشى."
    assert [row["connective"] for row in corpus.splits["test"]] == ["عشان كده", "لكن"]


@pytest.mark.parametrize("missing", ["NA", "na", "N/A", "NaN", "#N/A", "null", "None", "<NA>", ".", "-"])
def test_a_missing_measure_may_be_spelt_as_statistics_programs_do(load, missing):
    rows = with_column(SO_BUT, "agreement", [missing, "\u22120,25", "85%", 1, 0, ""])
    rows = with_column(with_column(rows, "votes", [missing] * 6), "participants", [missing, *[8] * 5])
    test = load(rows).splits["test"]
    assert [row["agreement"] for row in test] == [None, -0.25, 0.85, 1, 0, None]
    assert (test[0]["participants"], test[1]["participants"], test[0]["votes"]) == (None, 8, None)


def test_the_so_but_authors_layout_gives_the_same_corpus(load):
    rows = [["Context", "Target", "Relation"], *([c, f"{a} {b}", label.title()] for c, a, b, label in SO_BUT[1:])]
    assert plain(load(rows)) == plain(load(SO_BUT))


def test_the_so_but_authors_file_is_22_pairs(corpora):
    items = user_corpus(corpora / "ambiguous_idrs" / "ambiguous_relations.csv", PLAIN, {}).splits["test"]
    assert (len(items), len({item["pair_id"] for item in items})) == (44, 22)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_our_own_datasets_read_back_unchanged(tmp_path, suffix):
    shared = {"pair_id": "p", "scenario_id": "s", "arg1": "It rains.", "arg2": "I go.", "source": "test"}
    rows = [
        so_but_row(
            id="a", context="I love rain.", label=1, reasoning="taste", votes={"causal": 1, "temporal": 1}, **shared
        ),
        so_but_row(id="b", context="I hate rain.", label=0, **shared) | {"participants": 8, "agreement": 0.5},
    ]
    built, path = Dataset.from_list(rows, SO_BUT_FEATURES), tmp_path / f"test.{suffix}"
    built.to_parquet(path) if suffix == "parquet" else path.write_text("\n".join(map(json.dumps, built)))
    assert plain(user_corpus(path, PLAIN, {})) == {"test": rows}


def test_a_datasets_class_names_count_and_not_their_numbers(tmp_path):
    features = Features(
        {"claim": Value("string"), "premise": Value("string"), "label": ClassLabel(names=["pro", "con"])}
    )
    rows = [
        {"claim": claim, "premise": premise, "label": int(label == "attack")} for _, claim, premise, label in STANCE[1:]
    ]
    Dataset.from_list(rows[:16], features).to_parquet(tmp_path / "train.parquet")
    Dataset.from_list(rows[16:], features).to_parquet(tmp_path / "test.parquet")
    folder = user_corpus(tmp_path, PLAIN, {}).splits
    assert [len(rows) for rows in folder.values()] == [16, 4]
    for test in (folder["test"], user_corpus(tmp_path / "train.parquet", PLAIN, {}).splits["test"]):
        assert [row["label"] for row in test] == [int("strong" in row["premise"]) for row in test]


def test_a_dataset_of_csv_files_keeps_na_and_names_the_split_of_a_faulty_row(tmp_path):
    save(tmp_path / "train.csv", changed(STANCE, 2, "premise", "NA")[:17])
    save(tmp_path / "test.csv", [STANCE[0], *changed(STANCE, 19, "label", "maybe")[17:]])
    with pytest.raises(InputError, match=r"test\.csv row 3: unknown label 'maybe'"):
        user_corpus(tmp_path, PLAIN, {})
    assert user_corpus(tmp_path, ReadOptions(label={"maybe": "con"}), {}).splits["train"][0]["premise"] == "NA"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Title"], [], *changed(STANCE, 4, "label", "maybe")], r"(?s)row 6: unknown label 'maybe'.*`label="),
        (changed(STANCE, 4, "premise", " "), "row 4: the premise is empty"),
        (changed(STANCE, 4, "premise", "#NAME?"), "row 4: the premise is #NAME"),
        (changed(STANCE, 4, "claim", "???? ???"), "row 4: the claim .* has no word"),
        (changed(STANCE, 4, "topic", ""), "row 4: the topic is empty"),
        ([STANCE[0], *STANCE[1::2]], "single class"),
        (STANCE[:9], "too few rows: 4 support and 4 attack"),
        (with_column(STANCE, "split", ["train"] * 19 + ["test"]), "test split has 0 labelled support"),
        (with_column(STANCE, "split", ["train"] * 19 + ["held"]), "row 21: unknown split 'held'"),
        (SO_BUT[:6], "row 6: its pair has 1 causal and 0 concessive"),
        (changed(SO_BUT, 3, "label", "so"), r"row 2: its pair has 2 causal and 0 concessive items \(row 2, row 3\)"),
        (changed(SO_BUT, 3, "context", SO_BUT[1][0]), "row 3: it has the context of row 2"),
        (with_column(SO_BUT, "scenario_id", "xyxxzz"), "row 3: its scenario_id"),
        (with_column(SO_BUT, "agreement", [0.5, "high", "", "0,5", 1, 1]), "row 3: agreement is 'high'.\nIt must"),
        (with_column(SO_BUT, "participants", [8, "1.000", 8.0, 8, 8, 8]), "row 3: participants is '1.000'.\nIt"),
        (with_column(SO_BUT, "votes", ["", "9-1", "", "", "", ""]), "row 3: votes is '9-1'"),
        (SO_BUT + ARABIC[1:], "row 8: the text is in the language 'arz'"),
        ([["Context", "Target", "Relation"], ["A.", "One.", "so"], ["B.", "One.", "but"]], "row 2: .* two sentences"),
    ],
)
def test_a_fault_is_reported_with_its_row(load, rows, message):
    with pytest.raises(InputError, match=message):
        load(rows)


def test_a_hub_dataset_that_cannot_be_had_gets_a_message(monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="someone/pairs is not on this machine, and HF_HUB_OFFLINE"):
        user_corpus("someone/pairs", PLAIN, {})
