import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import torch

from connectives import InputError, Scorer
from connectives.harness.models.local.checkpoint import Checkpoint
from connectives.harness.models.local.engine import Engine
from tests import tiny

TEXTS = [f"It rained {'all day ' * (number % 7)}{number}, [MASK] we left." for number in range(30)]
WORDS = ["so", "but"]

pytestmark = pytest.mark.usefixtures("own_cache")


def score(model, texts=TEXTS, words=WORDS, **options):
    return Scorer.from_pretrained(model, **{"dtype": "float32", **options}).score(texts, words)


def test_a_cached_run_gives_the_same_scores_and_loads_no_weights(tiny_model, monkeypatch):
    first = score(tiny_model)
    monkeypatch.delattr(Checkpoint, "load_model")
    assert (score(tiny_model, TEXTS[::-1], WORDS[::-1]) == first[::-1, ::-1]).all()


def test_duplicates_and_connectives_share_their_passes(tiny_model, passes):
    score(tiny_model, TEXTS[:3] * 4, ["so", "but", "as a result", "as a day", "we go"], cache=False)
    assert len(passes) == len(set(passes)) == 3 * (1 + 3 + 2)


def test_a_new_connective_never_moves_a_stored_score(tiny_model, passes):
    first = score(tiny_model, words=["so"], dtype="bfloat16")
    assert (score(tiny_model, TEXTS[:2], ["but", "so"], dtype="bfloat16")[:, 1:] == first[:2]).all()
    passes.clear()
    assert (score(tiny_model, words=["so"], dtype="bfloat16") == first).all()
    score(tiny_model, TEXTS[:2], ["but"], dtype="bfloat16")
    assert not passes


def test_top_words_and_vectors_are_computed_on_request_and_then_kept(tiny_model, passes):
    scorer = Scorer.from_pretrained(tiny_model)
    first = scorer.score(TEXTS[:10], WORDS)
    extras = scorer.read(TEXTS, ["so"], top_words=True, vectors=True)
    fresh = Scorer.from_pretrained(tiny_model, cache=False).read(TEXTS, ["so"], top_words=True, vectors=True)
    assert [top[0][0] for top in extras.top_words] == [top[0][0] for top in fresh.top_words]
    np.testing.assert_allclose(extras.vectors, fresh.vectors, atol=1e-4)
    passes.clear()
    assert scorer.read(TEXTS, [], top_words=True).top_words == extras.top_words
    assert (scorer.score(TEXTS[:10], WORDS) == first).all()
    assert not passes


def test_other_weights_another_dtype_or_another_text_never_get_old_scores(tmp_path):
    folder = tiny.save(tmp_path / "model")
    first = score(folder)
    assert (score(folder, dtype="bfloat16") != first).any()
    assert (score(folder, [text.replace(",", ".") for text in TEXTS]) != first).all()
    tiny.save(folder, seed=1)
    assert (score(folder) == score(folder, cache=False)).all()
    assert (score(folder) != first).all()


def test_weights_that_change_before_they_load_are_refused(tmp_path):
    scorer = Scorer.from_pretrained(tiny.save(tmp_path / "model"))
    tiny.save(tmp_path / "model", seed=1)
    with pytest.raises(InputError, match="files have changed"):
        scorer.score(TEXTS, WORDS)


@pytest.mark.parametrize("damage", ["zeroblob(length(data))", "substr(data, 1, 20)", "NULL", "'text'"])
def test_a_damaged_entry_is_computed_again(tiny_model, own_cache, passes, damage):
    first = score(tiny_model)
    with closing(sqlite3.connect(*own_cache.glob("*/*.sqlite"))) as database, database:
        database.execute(f"UPDATE readings SET data = {damage} WHERE rowid = 3")
    passes.clear()
    np.testing.assert_allclose(score(tiny_model), first, atol=1e-4)
    score(tiny_model)
    assert len(passes) == 1


@pytest.mark.parametrize("damage", [lambda data: b"?" * len(data), lambda data: data[:5000]])
def test_a_damaged_file_is_replaced(tiny_model, own_cache, passes, damage):
    first = score(tiny_model)
    [file] = own_cache.glob("*/*.sqlite")
    file.write_bytes(damage(file.read_bytes()))
    assert (score(tiny_model) == first).all()
    score(tiny_model)
    assert len(passes) == 2 * len(TEXTS)


def test_a_cache_that_cannot_be_written_is_a_warning(tiny_model, own_cache, caplog):
    own_cache.write_text("a file where the folder should be")
    assert (score(tiny_model) == score(tiny_model, cache=False)).all()
    assert "cannot be resumed" in caplog.text


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_cache_is_named_and_waited_for_only_once(tiny_model, own_cache, passes, monkeypatch, caplog, lock):
    monkeypatch.setattr(Engine, "budget", 100)
    monkeypatch.setattr("connectives.harness.models.passes._FIRST_WAIT", 0.2)
    scorer, waits, connect = Scorer.from_pretrained(tiny_model), [], sqlite3.connect
    scorer.score(TEXTS[:1], WORDS)
    with closing(connect(*own_cache.glob("*/*.sqlite"))) as other_run:
        other_run.execute(f"BEGIN {lock}")
        monkeypatch.setattr(sqlite3, "connect", lambda path, timeout: waits.append(timeout) or connect(path, timeout))
        np.testing.assert_allclose(scorer.score(TEXTS, WORDS), score(tiny_model, cache=False), atol=1e-4)
    [warning] = caplog.messages
    assert "Another run has locked" in warning
    assert len(waits) > 4 and set(waits[2:]) == {0.1}
    scorer.score(TEXTS, WORDS)
    passes.clear()
    scorer.score(TEXTS, WORDS)
    assert not passes, "it stores scores again once the lock is gone"


def test_two_runs_share_a_cache_and_both_keep_their_scores(tiny_model, passes, monkeypatch):
    monkeypatch.setattr(Engine, "budget", 20)
    scorers = [Scorer.from_pretrained(tiny_model, dtype="float32") for _ in WORDS]
    for scorer in scorers:
        scorer.score(["[MASK]"], WORDS[: 1 + scorers.index(scorer)])  # transformers loads in one thread at a time
    with ThreadPoolExecutor() as pool:
        columns = list(pool.map(lambda scorer, word: scorer.score(TEXTS, [word]), scorers, WORDS))
    passes.clear()
    assert (score(tiny_model) == np.hstack(columns)).all()
    assert not passes


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        RuntimeError("MPS backend out of memory (MPS allocated: 9 GB)"),
        RuntimeError("Invalid buffer size: 9 GB"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory"),
    ],
)
def test_running_out_of_memory_shrinks_the_batches(tiny_model, error):
    scorer = Scorer.from_pretrained(tiny_model, dtype="float32", cache=False)
    expected, loaded, room = scorer.score(TEXTS, WORDS), scorer._runner.engine.loaded(), 4

    def small_device(batch):
        if len(batch) > room:
            raise error
        return loaded.backend(batch)

    scorer._runner.engine._loaded = loaded._replace(backend=small_device)
    np.testing.assert_allclose(scorer.score(TEXTS, WORDS), expected, atol=1e-4)
    room = 0
    with pytest.raises(InputError, match="does not fit"):
        scorer.score(TEXTS, WORDS)
    error = RuntimeError("another fault")
    with pytest.raises(RuntimeError, match="another fault"):
        scorer.score(TEXTS, WORDS)
