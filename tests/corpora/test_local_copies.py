import csv
import json
import shutil

import pytest

from connectives.dataset_scripts import sources
from connectives.dataset_scripts.corpora import CONFIGS, load_corpus
from connectives.dataset_scripts.rows import content_revision
from connectives.errors import InputError
from tests.corpora.conftest import edit, write_argmin

IBM_FILE = "claim_stance_dataset_v1.csv"


def sizes(splits):
    return [splits[name].num_rows for name in ("train", "validation", "test")]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("name", "expected"), [("perspectrum", [6978, 2071, 2773]), ("ibmcs", [935, 104, 1355])])
def test_rows_line_up_with_the_authors_released_probabilities(name, expected, corpora, reference, caplog):
    splits = load_corpus(name, corpora)
    assert sizes(splits) == expected
    rows = sorted((row | {"split": s} for s in splits for row in splits[s].to_list()), key=lambda row: row["position"])
    released = read_csv(reference / f"probabilities_{name}.csv")
    assert [(row["split"].replace("validation", "dev"), str(row["label"])) for row in rows] == [
        (row["set"], row["stance"]) for row in released
    ]
    uids = [row["id"].split("-")[-1] if name == "perspectrum" else str(row["position"]) for row in rows]
    assert uids == [row["uid"] for row in released]
    assert len({row["id"] for row in rows}) == len(rows)
    assert "differ" not in caplog.text


def test_perspectrum_keeps_its_text_and_has_the_overlap_that_the_card_states(corpora, monkeypatch):
    monkeypatch.setenv("CONNECTIVES_CORPORA", str(corpora))
    splits = load_corpus("perspectrum")
    train, test = set(splits["train"]["premise"][:]), splits["test"]["premise"][:]
    pool = json.loads((corpora / "perspectrum" / "perspective_pool_v1.0.json").read_bytes())
    assert train <= {perspective["text"] for perspective in pool}
    assert sum(premise in train for premise in test) == 732


@pytest.mark.parametrize(
    ("name", "revision"), [("ibmcs", "66fa894d5027"), ("perspectrum", "fc24ca3c7d43"), ("en_original", "7a14a04e1868")]
)
def test_a_released_config_keeps_its_content(name, revision, corpora):
    assert content_revision(load_corpus(name, corpora)) == revision


def test_a_premise_for_a_ban_is_against_its_target(corpora):
    claims, targets = (load_corpus(name, corpora)["test"].to_list() for name in ("ibmcs", "ibmcs_targets"))
    assert list(targets[0]) == ["id", "topic", "target", "premise", "label", "position"]
    assert [row["id"] for row in claims] == [row["id"] for row in targets]
    source = {row["claims.claimId"]: row for row in read_csv(corpora / "ibmcs" / IBM_FILE)}
    for claim, target in zip(claims, targets, strict=True):
        assert target["target"] == source[target["id"]]["topicTarget"]
        assert 2 * target["label"] - 1 == (2 * claim["label"] - 1) * int(source[target["id"]]["topicSentiment"])


def test_argkp_loads_from_one_folder_or_from_a_clones_two(corpora, tmp_path):
    splits = load_corpus("argkp", corpora)
    assert sizes(splits) == [5583, 932, 723]
    assert len({id for split in splits.values() for id in split["id"][:]}) == sum(sizes(splits))
    assert len({topic for split in splits.values() for topic in split["topic"][:]}) == 24 + 4 + 3
    for path in (corpora / "argkp").glob("*.csv"):
        folder = tmp_path / "clone" / ("test_data" if "test" in path.name else "kpm_data")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.name)
    archive = shutil.make_archive(tmp_path / "KPA", "zip", tmp_path, "clone")
    for source in (tmp_path / "clone", archive):
        assert content_revision(load_corpus("argkp", source)) == content_revision(splits)


def test_the_original_items_carry_table_8(corpora, reference):
    rows = load_corpus("en_original", corpora / "ambiguous_idrs" / "ambiguous_relations.csv")["test"].to_list()
    table = [row for row in read_csv(reference / "agreement.csv") if row["language"] == "en"]
    assert [(row["label"], row["participants"], row["agreement"]) for row in rows] == [
        (row["relation"] == "causal", int(row["participants"]), float(row["alpha"])) for row in table
    ]
    assert (len({row["id"] for row in rows}), len({row["pair_id"] for row in rows})) == (44, 22)
    assert {row[key] for row in rows for key in ("votes", "intended_share", "reasoning")} == {None}


def test_the_original_items_may_be_resaved_but_not_reworded(corpora, tmp_path):
    lines = (corpora / "ambiguous_idrs" / "ambiguous_relations.csv").read_text(encoding="utf-8").splitlines()
    copy = tmp_path / "my copy.csv"
    copy.write_bytes("\r\n".join(line for line in lines if line != ",,").encode("utf-8-sig"))
    assert content_revision(load_corpus("en_original", copy)) == content_revision(load_corpus("en_original", corpora))
    edit(copy, " the ", " a ")
    with pytest.raises(InputError, match="does not match the 22 pairs"):
        load_corpus("en_original", copy)


def test_a_copy_with_other_wording_warns_and_one_with_other_labels_is_refused(corpora, tmp_path, caplog):
    copy = tmp_path / IBM_FILE
    shutil.copyfile(corpora / "ibmcs" / IBM_FILE, copy)
    edit(copy, "This house", "Our house")
    assert load_corpus("ibmcs", tmp_path)["test"][0]["claim"].startswith("Our house")
    assert "differs from the known copy" in caplog.text
    edit(copy, '"PRO"', '"CON"')
    with pytest.raises(InputError, match="labels"):
        load_corpus("ibmcs", tmp_path)
    copy.write_bytes(b"\n".join(copy.read_bytes().split(b"\n")[:50]))
    with pytest.raises(InputError, match="complete copy"):
        load_corpus("ibmcs", tmp_path)


def test_argmin_has_the_published_sizes(corpora, tmp_path, caplog):
    with pytest.raises(InputError, match="sentences are missing"):
        load_corpus("argmin", corpora)
    for path in (corpora / "argmin_annotations_only").glob("*.tsv"):
        (tmp_path / path.name).write_bytes(path.read_bytes().replace(b"\t-\t", b"\ta stand-in .\t"))
    assert sizes(load_corpus("argmin", tmp_path)) == [7987, 892, 2256]
    assert sizes(load_corpus("argmin_cross_topic", tmp_path)) == [6842, 1568, 2725]
    three_way = load_corpus("argmin_three_way", tmp_path)
    assert three_way["test"].features["label"].names == ["attack", "support", "neutral"]
    assert [len(split) - split["label"][:].count(2) for split in three_way.values()] == [6842, 1568, 2725]
    dropped = sum(split["label"][:].count(2) for split in three_way.values())
    for config in (CONFIGS["argmin"], CONFIGS["argmin_cross_topic"]):
        assert f"{dropped:,} rows" in config.notes[0]
        assert f"{dropped:,} rows" in config.card.text
    assert "do not match their sentenceHash" in caplog.text
    assert "full release" not in caplog.text


def test_argmin_keeps_quotation_marks_and_drops_non_arguments(argmin, caplog):
    splits = load_corpus("argmin", argmin)
    assert sizes(splits) == [16, 16, 16]
    assert splits["train"][0]["premise"] == '" abortion 1 : it is , they say , " fine .'
    assert splits["train"]["label"][:2] == [1, 0]
    assert {"Gun control should be permitted.", "Marijuana should be legalized."} < set(splits["test"]["claim"])
    assert "full release" in caplog.text
    assert "sentenceHash" not in caplog.text
    assert set(load_corpus("argmin_cross_topic", argmin)["test"]["topic"]) == {"gun control", "school uniforms"}


def test_a_zip_or_a_parent_folder_gives_the_same_rows(argmin, tmp_path):
    write_argmin(tmp_path / "release" / "data" / "annotations", wording=None)
    for path in write_argmin(tmp_path / "release" / "data" / "complete").iterdir():
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n")
    archive = shutil.make_archive(tmp_path / "downloads" / "UKP", "zip", tmp_path / "release")
    expected = content_revision(load_corpus("argmin", argmin))
    for source in (archive, tmp_path / "downloads", tmp_path / "release", argmin / "cloning.tsv"):
        assert content_revision(load_corpus("argmin", source)) == expected


def test_a_changed_source_is_never_served_from_the_cache(argmin):
    before = load_corpus("argmin", argmin)
    edit(argmin / "abortion.tsv", "fine", "dire")
    after = load_corpus("argmin", argmin)
    assert "dire" in after["train"][0]["premise"]
    assert content_revision(after) != content_revision(before)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Argument_for", "Pro", "Line 2 of cloning.tsv .* has 'Pro'"),
        ("\ttrain\n", "\n", "Line 2 of cloning.tsv .* has 6 cells"),
        ("\tsentence\t", ";sentence;", "lacks the columns"),
        ('" cloning 1 : it is , they say , " fine .', "-", "Line 2 of cloning.tsv .* has no sentence"),
    ],
)
def test_a_damaged_line_is_named(argmin, old, new, message):
    edit(argmin / "cloning.tsv", old, new)
    with pytest.raises(InputError, match=message):
        load_corpus("argmin", argmin)


def test_an_unusable_source_is_explained_and_nothing_is_downloaded(argmin, tmp_path, upstream):
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.zip").write_bytes(b"PK")
    write_argmin(tmp_path / "other", wording="otherwise")
    (write_argmin(tmp_path / "part") / "cloning.tsv").unlink()
    (write_argmin(tmp_path / "utf16") / "cloning.tsv").write_text("topic", encoding="utf-16")
    for name, source, message in [
        ("ibmcs", "absent", "does not exist"),
        ("perspectrum", "empty", "does not hold perspectrum"),
        ("argmin", "broken.zip", "Could not read the zip"),
        ("argmin", "part", "Add cloning.tsv"),
        ("argmin", "utf16", "not UTF-8"),
        ("argmin", ".", "differing copies"),
    ]:
        with pytest.raises(InputError, match=message):
            load_corpus(name, tmp_path / source)
    assert not upstream.requests


def test_argmin_without_a_copy_says_where_to_get_one():
    with pytest.raises(InputError, match="tudatalib"):
        load_corpus("argmin")


@pytest.mark.parametrize(("limit", "message"), [("MAX_FILE_BYTES", "larger than"), ("MAX_ENTRIES", "more than")])
def test_a_source_past_the_limits_is_refused(argmin, monkeypatch, limit, message):
    monkeypatch.setattr(sources, limit, 5)
    with pytest.raises(InputError, match=message):
        load_corpus("argmin", argmin)
