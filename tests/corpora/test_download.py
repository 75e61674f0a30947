import hashlib

import pytest

from connectives.dataset_scripts.corpora import load_corpus, read_rows
from connectives.dataset_scripts.rows import content_revision
from connectives.dataset_scripts.sources import Upstream
from connectives.errors import InputError

PINNED = Upstream("owner/repo", "abc", {"a.txt": hashlib.sha256(b"right").hexdigest()}, folder="data/")
PATH = "/owner/repo/abc/data/a.txt"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CONNECTIVES_CACHE", str(tmp_path / "cache"))


def test_a_file_is_downloaded_once_and_again_only_if_the_cached_one_is_damaged(upstream):
    upstream.files[PATH] = b"right"
    assert PINNED.fetch().files == PINNED.fetch().files == {"a.txt": b"right"}
    assert upstream.requests == [PATH]
    (PINNED.cache / "a.txt").write_bytes(b"rot")
    assert PINNED.fetch().files == {"a.txt": b"right"}


@pytest.mark.parametrize(
    ("files", "drop", "message"),
    [({}, False, "404"), ({PATH: b"wrong"}, False, "SHA-256"), ({PATH: b"right"}, True, "Could not download")],
)
def test_a_failed_download_names_the_remedy_and_is_not_kept(upstream, files, drop, message):
    upstream.files, upstream.drop = files, drop
    with pytest.raises(InputError, match=f"{message}.*`source=`"):
        PINNED.fetch()
    assert not list(PINNED.cache.iterdir())


def test_the_github_corpora_download_from_their_pinned_commits(upstream, corpora, argmin):
    for path in (corpora / "perspectrum").glob("*.json"):
        address = f"/CogComp/perspectrum/b42c27b85f20f2a35c0a0895698fa242ccf160ab/data/dataset/{path.name}"
        upstream.files[address] = path.read_bytes()
    address = "/RubyCL/AmbiguousIDRs/5e1c0a0025bbed856e8b42459b853a71e74445ac/data/ambiguous_relations.csv"
    upstream.files[address] = (corpora / "ambiguous_idrs" / "ambiguous_relations.csv").read_bytes()
    assert list(map(len, read_rows("perspectrum")[0].values())) == [6978, 2071, 2773]
    # A source that holds another of the run's corpora does not stop the download.
    assert load_corpus("en_original", source=argmin)["test"].num_rows == 44


def test_argkp_downloads_from_its_two_folders(upstream, corpora):
    for folder, split in [("kpm_data", "train"), ("kpm_data", "dev"), ("test_data", "test")]:
        address = f"/IBM/KPA_2021_shared_task/2f5e2d5ad5a387fe731da2f00b423ce1d845c5d2/{folder}/arguments_{split}.csv"
        upstream.files[address] = (corpora / "argkp" / f"arguments_{split}.csv").read_bytes()
    assert content_revision(load_corpus("argkp")) == content_revision(load_corpus("argkp", corpora))


def test_semeval_downloads_with_its_three_labels(upstream, corpora):
    for path in (corpora / "semeval").glob("*/*.txt"):
        folder = "/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/stance"
        upstream.files[f"{folder}/{path.parent.name}/{path.name}"] = path.read_bytes()
    splits = load_corpus("semeval")
    assert content_revision(splits) == content_revision(load_corpus("semeval", corpora))
    assert [len(split) for split in splits.values()] == [2620, 294, 1249]
    names = splits["test"].features["label"].int2str(splits["test"]["label"][:])
    assert [names.count(name) for name in ("attack", "support", "neutral")] == [715, 304, 230]


def test_offline_mode_forbids_a_download_and_keeps_an_earlier_one(upstream, monkeypatch, caplog):
    upstream.files[PATH] = b"right"
    PINNED.fetch()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert PINNED.fetch().files == {"a.txt": b"right"}
    caplog.clear()
    for name in ("perspectrum", "ibmcs"):
        with caplog.at_level("INFO"), pytest.raises(InputError, match=r"HF_HUB_OFFLINE.*`source=`"):
            load_corpus(name)
    assert upstream.requests == [PATH] and not caplog.text
