import shutil
from collections import Counter

import pytest
from datasets import load_dataset

from benchmarks.mining import gap_accuracy, mined_english
from connectives.dataset_scripts.build import build
from connectives.dataset_scripts.corpora import CONFIGS, gum, load_corpus
from connectives.dataset_scripts.rows import content_revision
from connectives.errors import InputError
from tests.corpora.conftest import edit

# Published results are on these rows. A change to the miner's rules that moves one needs new results.
REVISIONS = {"explica": "e5e89789e1cd", "gum": "34b830083b92", "arz_wiki": "9067ff52c28b"}


@pytest.fixture(scope="module")
def built(corpora, tmp_path_factory):
    [folder] = build(list(REVISIONS), tmp_path_factory.mktemp("choice"), corpora).folders
    return folder, {name: load_dataset(str(folder), name) for name in REVISIONS}


@pytest.mark.parametrize("name", REVISIONS)
def test_a_built_config_has_its_rows_and_one_kind_of_gap(built, name):
    folder, configs = built
    assert content_revision(configs[name]) == REVISIONS[name]
    assert f"### {name}" in (folder / "README.md").read_text(encoding="utf-8")
    rows = [row for split in configs[name].values() for row in split.to_list()]
    assert len({row["id"] for row in rows}) == len(rows)
    assert {row["answer"] for row in rows} - {None} == set(CONFIGS[name].labels)
    for row in rows:
        left, right = row["masked"].split("، [MASK] " if name == "arz_wiki" else ", [MASK] ")
        assert left[-1].isalnum() or name == "explica"
        assert right == row["arg2"]
        assert right[0].isalnum()


def test_explica_has_the_ties_and_low_ratings_that_its_card_states(built):
    rows = built[1]["explica"]["test"].to_list()
    assert set(Counter(row["group"] for row in rows).values()) == {2}
    assert sum(row["answer"] is None for row in rows) == 23
    assert sum(max(row[f"rating_{word}"] for word in CONFIGS["explica"].labels) < 6 for row in rows) == 353
    first_words = {row["arg2"].split()[0] for row in rows}
    assert {"the", "Kevin"} <= first_words
    assert not {"The", "kevin"} & first_words


def test_gum_keeps_its_documents_in_one_split_and_caps_and(built):
    splits = built[1]["gum"]
    documents = [set(split["group"][:]) for split in splits.values()]
    assert sum(map(len, documents)) == len(set().union(*documents))
    assert all(split["answer"][:].count("and") == split["answer"][:].count("but") for split in splits.values())


def test_arz_wiki_is_balanced_and_its_buts_come_from_the_articles_of_its_sos(built):
    rows = built[1]["arz_wiki"]["test"].to_list()
    so, but = ([row["source"] for row in rows if row["answer"] == word] for word in CONFIGS["arz_wiki"].labels)
    assert len(so) == len(but) >= 150
    assert set(but) <= set(so)


def test_the_gaps_punctuation_and_capitals_tell_nothing(built, corpora):
    english = mined_english(list(gum.documents(gum.Gum.copies(corpora / "gum")[0])))
    for rows in (built[1]["arz_wiki"]["test"].to_list(), english):
        figures = gap_accuracy(rows)
        assert abs(figures["accuracy"] - figures["chance"]) < figures["margin"]
    # The same classifier does find a leak.
    leaky = [row | {"masked": row["masked"].replace(", [", ". [")} if row["answer"] == "so" else row for row in english]
    assert gap_accuracy(leaky)["accuracy"] > 0.95


@pytest.mark.parametrize(
    ("name", "copy", "address"),
    [
        ("explica", "explica", "/Unipisa/explica/c6ecfcada06ac126446096adb4618922938eae4e/data/explica"),
        ("gum", "gum", "/amir-zeldes/gum/72ce5ac14978a324c2fd18d49484e65292cbe316"),
        ("arz_wiki", "arz_wikipedia", "/motazsaad/arzWikiExtracts/942cbb8acfcde3f1db753494f4ba55d55a2e17ac"),
    ],
)
def test_a_download_resumes_and_gives_the_same_rows(name, copy, address, corpora, upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("CONNECTIVES_CACHE", str(tmp_path))
    paths = sorted(path for path in (corpora / copy).rglob("*") if path.is_file() and "LICENSE" not in path.name)
    names = [path.relative_to(corpora / copy).as_posix().replace("pdtb/", "rst/gdtb/pdtb/") for path in paths]
    files = {f"{address}/{file}": path.read_bytes() for file, path in zip(names, paths, strict=True)}
    late = list(files)[len(files) // 2]
    upstream.files = {path: content for path, content in files.items() if path != late}
    with pytest.raises(InputError, match="404"):
        load_corpus(name)
    upstream.files = files
    assert content_revision(load_corpus(name)) == REVISIONS[name]
    assert Counter(upstream.requests) == Counter([*files, late])


def test_a_changed_or_partial_copy_is_refused(corpora, tmp_path):
    shutil.copyfile(corpora / "explica" / "explica.csv", tmp_path / "explica.csv")
    edit(tmp_path / "explica.csv", ",7.0,", ",1.0,")
    shutil.copyfile(corpora / "gum" / "splits.md", tmp_path / "splits.md")
    for name, message in [("explica", "does not match explica"), ("gum", r"only part of gum. Add pdtb/gold/00/\*")]:
        with pytest.raises(InputError, match=message):
            load_corpus(name, tmp_path)
    for folder in ("gold", "raw"):
        (tmp_path / "rst/gdtb/pdtb" / folder / "00").mkdir(parents=True)
        (tmp_path / "rst/gdtb/pdtb" / folder / "00" / "GUM_bio_byron").touch()
    with pytest.raises(InputError, match=r"lacks pdtb/gold/00/\w+. Use a complete copy"):
        load_corpus("gum", tmp_path)
