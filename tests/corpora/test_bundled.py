from collections import Counter, defaultdict

import datasets
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.naive_bayes import BernoulliNB

import connectives
from connectives.dataset_scripts.build import build
from connectives.dataset_scripts.corpora import CONFIGS, load_corpus
from connectives.dataset_scripts.rows import content_revision
from connectives.errors import InputError
from tests.conftest import ROOT
from tests.hub.test_privacy import Lengths

SO_BUT_DATASET = "ambiguous_implicit_relations"


@pytest.fixture(scope="module")
def items():
    return {language: load_corpus(language)["test"].to_list() for language in ("en", "arz")}


@pytest.fixture(scope="module")
def sample():
    return [row | {"split": name} for name, split in load_corpus("sample").items() for row in split.to_list()]


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return list(groups.values())


def test_a_misspelt_config_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'ibmcs'"):
        load_corpus("IBMC")


def test_the_sample_is_balanced_and_split_by_claim(sample):
    assert Counter(row["split"] for row in sample) == {"train": 240, "validation": 60, "test": 100}
    assert len({row["id"] for row in sample}) == len({row["premise"] for row in sample}) == 400
    for rows in grouped(sample, "claim"):
        assert len({row["split"] for row in rows}) == 1
        assert Counter(row["label"] for row in rows) == {0: 5, 1: 5}


def test_the_words_of_a_sample_premise_do_not_give_its_label_away(sample):
    words = CountVectorizer(binary=True).fit_transform(row["premise"] for row in sample)
    labels, topics = [row["label"] for row in sample], [row["topic"] for row in sample]
    assert cross_val_score(BernoulliNB(), words, labels, groups=topics, cv=GroupKFold(5)).mean() < 0.6


@pytest.mark.parametrize("language", ["en", "arz"])
def test_neither_context_nor_target_alone_predicts_the_label(items, language):
    assert len(items[language]) >= 480
    for scenario in grouped(items[language], "scenario_id"):
        assert len(scenario) == 4
        assert len({row["arg1"] for row in scenario}) == 1
        for key in ("context", "arg2", "pair_id"):
            assert [sorted(row["label"] for row in rows) for rows in grouped(scenario, key)] == [[0, 1], [0, 1]]
        assert all(first["arg2"] == second["arg2"] for first, second in grouped(scenario, "pair_id"))


def test_the_first_context_makes_the_first_arg2_causal(tmp_path, monkeypatch):
    scenarios = tmp_path / "scenarios.yaml"
    scenarios.write_text(
        "- {id: s1, reasoning: taste, domain: food, en: "
        "{contexts: [I love salt., I hate salt.], arg1: It was salty., arg2s: [I ate it., I left it.]}}"
    )
    monkeypatch.setattr("connectives.dataset_scripts.corpora.scenarios.SCENARIOS", scenarios)
    assert {row["masked"].replace("[MASK]", row["connective"]) for row in load_corpus("en")["test"]} == {
        "I love salt. It was salty, so I ate it.",
        "I love salt. It was salty, but I left it.",
        "I hate salt. It was salty, but I ate it.",
        "I hate salt. It was salty, so I left it.",
    }


def test_the_languages_are_parallel(items):
    shared = ("id", "pair_id", "scenario_id", "label", "reasoning", "domain")
    english, arabic = ([[row[key] for key in shared] for row in items[language]] for language in ("en", "arz"))
    assert english == arabic
    assert {(row["label"], row["connective"]) for row in items["arz"]} == {(0, "لكن"), (1, "عشان كده")}
    assert all("، [MASK] " in row["masked"] for row in items["arz"])


@pytest.mark.parametrize("language", ["en", "arz"])
def test_our_items_are_unique_and_claim_no_participants(items, language):
    rows = items[language]
    assert len({row["id"] for row in rows}) == len({row["masked"] for row in rows}) == len(rows)
    assert {row[key] for row in rows for key in ("participants", "agreement", "votes", "intended_share")} == {None}
    assert {row["source"] for row in rows} == {"model-written"}


def test_an_id_does_not_tell_the_label(items):
    for rows in grouped([row | {"suffix": row["id"][-2:]} for row in items["en"]], "suffix"):
        assert 0.35 < sum(row["label"] for row in rows) / len(rows) < 0.65


def test_agreement_holds_both_tables():
    rows = load_corpus("agreement")["test"].to_list()
    assert Counter(row["language"] for row in rows) == {"en": 44, "arz": 44}
    assert [rows[0][key] for key in ("pair", "label", "participants", "agreement")] == [1, 1, 11, 0.57]


def test_the_committed_folder_is_what_the_builder_writes(tmp_path):
    names = [name for name, config in CONFIGS.items() if config.bundled and config.dataset == SO_BUT_DATASET]
    [built] = build(names, tmp_path).folders
    remedy = f"run: connectives build {' '.join(names)} --output ."
    for path in filter(lambda path: path.is_file(), built.rglob("*")):
        same = path.read_bytes() == (ROOT / path.relative_to(tmp_path)).read_bytes()
        assert same, f"{path.name} is out of date; {remedy}"


@pytest.mark.parametrize("name", ["en", "arz", "agreement"])
def test_the_bare_name_loads_in_a_clone(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    loaded, expected = datasets.load_dataset(SO_BUT_DATASET, name), load_corpus(name)
    assert loaded["test"].features == expected["test"].features
    assert content_revision(loaded) == content_revision(expected)


def test_a_content_revision_is_the_same_on_every_machine():
    splits = datasets.DatasetDict(test=datasets.Dataset.from_list([{"text": "لكن", "label": 1}]))
    assert content_revision(splits) == "d201402e919d"


def test_a_surveys_dataset_carries_its_agreement_into_a_run():
    folder = ROOT / "tests/formats/1/survey/results/dataset"
    judged = datasets.load_dataset(str(folder), "all", split="test").to_pandas().set_index("id")
    least = judged["agreement"].min()
    rows = connectives.run(Lengths("1"), data=folder, min_agreement=least).rows().set_index("id")
    assert len(rows) == len(judged) == 4
    columns = ["participants", "agreement"]
    assert rows[columns].to_numpy().tolist() == judged.loc[rows.index, columns].to_numpy().tolist()
