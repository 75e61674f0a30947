import pytest
from huggingface_hub import constants

from connectives.errors import InputError
from connectives.harness.hub.publishing import Upload
from connectives.harness.hub.repo import check_token


@pytest.mark.parametrize("name", ["ada", "Ada/results", "lab", "lab/results"])
def test_a_write_token_passes_and_nothing_is_created(hub, name):
    check_token(name)
    assert [route for route, _ in hub.requests] == ["whoami"]


def test_a_missing_token_is_named_without_a_request(hub, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(InputError, match=r"none was found.*hf auth login"):
        check_token("ada")
    assert not hub.requests


@pytest.mark.parametrize(("token", "message"), [("made-up-stale", "rejected the token"), ("made-up…", "stray")])
def test_an_invalid_token_is_refused_and_not_shown(hub, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(InputError, match=message) as error:
        check_token("ada")
    assert token not in str(error.value) and not hub.waits


def test_a_read_only_token_is_refused(hub):
    hub.access = {"role": "read"}
    with pytest.raises(InputError, match="read-only"):
        check_token("ada/results")


@pytest.mark.parametrize("name", ["grace", "library/results"])
def test_a_namespace_of_others_is_refused_with_the_users_own(name):
    with pytest.raises(InputError, match=r"cannot write.*from: ada, lab\."):
        check_token(name)


@pytest.mark.parametrize("name", ["", "ada/", "a/b/c", "./results", "ada/my results", "ada/a--b", "ada/نتائج"])
def test_a_malformed_name_is_refused_without_a_request(hub, name):
    with pytest.raises(InputError, match="not a name on the Hub"):
        check_token(name)
    assert not hub.requests


def test_offline_mode_is_named(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        check_token("ada")


def test_a_run_without_a_push_leaves_the_hub_alone(hub, tmp_path):
    Upload().check()
    assert list(Upload().push(tmp_path)) == []
    assert not hub.requests


@pytest.mark.parametrize("switch", ["--public", "--push-rows", "--model-card-pr"])
def test_a_switch_without_a_push_is_not_ignored(switch):
    with pytest.raises(InputError, match=f"{switch[2:].replace('-', '_')}=` applies to an upload"):
        Upload(**{switch[2:].replace("-", "_"): True}).check()


def test_the_check_before_a_run_creates_nothing(hub):
    Upload(push_to_hub="results").check()
    assert not hub.repos


def test_the_check_before_a_run_finds_what_would_stop_the_upload(hub):
    hub.add("dataset", "ada/open")
    hub.add("dataset", "ada/corpus", {"train.csv": b"a"}, private=True)
    hub.add("dataset", "ada/newer", {"leaderboard.jsonl": b"", "results.json": b'{"format": 2}'}, private=True)
    hub.add("dataset", "ada/broken", {"leaderboard.jsonl": b"", "results.json": b'{"format": 1}'}, private=True)
    hub.add("dataset", "lab/locked", private=True).writable = False
    for name, message in {
        "ada/open": "is public",
        "ada/corpus": "holds something else",
        "ada/newer": "Upgrade",
        "ada/broken": "damaged",
        "lab/locked": "403",
    }.items():
        with pytest.raises(InputError, match=message):
            Upload(push_to_hub=name).check()
