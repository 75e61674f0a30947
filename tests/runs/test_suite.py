"""`task="all"`: which tasks run, what is skipped, and the overall score."""

import json
import shutil
import zlib
from dataclasses import replace

import numpy as np
import pytest

import connectives
from connectives import InputError
from connectives.dataset_scripts.sources import DownloadError, Upstream
from connectives.harness.cli.evaluating import summary
from connectives.harness.cli.main import main
from connectives.harness.hub.entries import HubResult
from connectives.harness.hub.leaderboard import leaderboard_files
from connectives.harness.report.groups import load_groups
from connectives.harness.report.overview import overview
from connectives.harness.stance.recipes import RECIPES
from connectives.harness.tasks.suite import scaled_samples
from tests import tiny

TASKS = ["en", "arz", "explica", "gum", "arz_wiki", "ibmcs", "perspectrum", "argkp"]


class Noise:
    """Has nothing but `name` and `score`, and knows nothing."""

    name = "noise"

    def score(self, texts, connectives):
        return [[-zlib.crc32(f"{text}{word}".encode()) / 2**30 for word in connectives] for text in texts]


class Wordy(Noise):
    """The same, but every letter of a connective costs it a token."""

    name = "wordy"

    def score(self, texts, connectives):
        return np.array(super().score(texts, connectives)) - 8 * np.array(self.token_counts(texts, connectives))

    def token_counts(self, texts, connectives):
        return [list(map(len, connectives)) for _ in texts]


@pytest.fixture(scope="module")
def results(corpora):
    return connectives.run([Noise(), Wordy()], task="all", limit=80, source=corpora)


@pytest.fixture
def offline(monkeypatch):
    def fail(upstream, token=None):
        raise DownloadError("Could not download it.")

    monkeypatch.setattr(Upstream, "fetch", fail)


def test_each_model_gets_every_task_and_the_mean_above_chance(results):
    assert [(one.models, one.task) for one in results] == [([name], t) for name in ("noise", "wordy") for t in TASKS]
    assert {one.recipe for one in results if one.kind == "stance"} == {"zero-shot"}
    for own in (results[:8], results[8:]):
        chance = np.array([1 / 2, 1 / 2, 1 / 4, 1 / 7, 1 / 2, 1 / 2, 1 / 2, 1 / 2])
        values = np.array([one.metrics[one.headline].value for one in own])
        [overall] = {one.suite.overall for one in own}
        assert overall.value == pytest.approx(np.mean((values - chance) / (1 - chance)), abs=0.005)
        assert -0.2 < overall.low < 0 < overall.high < 0.2
    assert results[0].suite != results[8].suite


def test_token_counts_do_not_move_it(results):
    wordy = results[8:]
    assert wordy[0].biased and wordy[1].calibrated
    assert vars(wordy[0].suite.overall) == pytest.approx(vars(results[0].suite.overall))


def test_a_translation_is_resampled_with_its_original(results):
    rows, twin = results[:1].rows().to_dict("records"), replace(results[0], task="arz")
    assert (scaled_samples(twin, rows, 500, 0) == scaled_samples(results[0], rows, 500, 0)).all()


class English(Noise):
    """Leans the right way on the English so/but items."""

    name = "english"

    def __init__(self):
        items = connectives.load_corpus("en")["test"]
        self.causal = {item["masked"] for item in items if item["label"]}

    def score(self, texts, connectives):
        bonus = [[9 * ("[MASK]".join(text) in self.causal and word == "so") for word in connectives] for text in texts]
        return np.array(super().score(texts, connectives)) + bonus - 9


def test_a_model_without_arabic_gets_a_score_for_english_that_compares_with_any_other(results, corpora, monkeypatch):
    def unreadable(model, words):
        return "It knows no Arabic." if words[0] != "so" else None

    monkeypatch.setattr("connectives.harness.tasks.sweep.why_unreadable", unreadable)
    english = connectives.run(English(), task="all", limit=80, source=corpora)
    suite, other = english[0].suite, results[0].suite
    assert list(suite.scores) == ["overall_en"] and list(other.scores) == ["overall", "overall_en"]
    # It differs from the noise in one task of six, which it gets right.
    gain = (1 - results[0].metrics["shift_accuracy"].value) * 2 / 6
    assert suite.english.value == pytest.approx(other.english.value + gain)
    assert all(part in summary(english).splitlines()[-1] for part in ("overall_en", str(suite.english), "arz_wiki"))
    assert english.to_pandas().iloc[-1][["metric", "value"]].tolist() == ["overall_en", suite.english.value]

    [test] = connectives.compare(english, results[:8], metric="overall_en").itertuples()
    assert test.difference == pytest.approx(gain) and 0 < test.low < gain < test.high and test.p < 0.001
    with pytest.raises(InputError, match="overall_en"):
        connectives.compare(english, results, metric="overall")


def test_the_reports_overview_has_both_scores(results, tmp_path):
    table = overview(load_groups([results[:8].save(tmp_path)]))
    [row] = table.parts[""]
    assert [cell.value for cell in row[1:3]] == [score.value for score in results[0].suite.scores.values()]


def test_overall_scores_are_compared_on_the_same_samples(results, tmp_path, capsys):
    assert main(["compare", str(results.save(tmp_path)), "--metric", "overall"]) == 0
    line, value = capsys.readouterr().out.splitlines()[2].split(), f"{results[0].suite.overall.value:.4f}"
    assert line[:5] == ["noise,", "limit=80", "wordy,", "limit=80", "overall"] and line[5:7] == [value, value]
    assert [abs(float(end.strip("[],"))) for end in line[7:10]] == [0, 0, 0], "the two give the same answers"


def test_the_overall_score_is_stored_and_shown_everywhere(results, tmp_path):
    loaded, overall = connectives.load_results(results.save(tmp_path)), results[8].suite.overall
    assert [one.suite for one in loaded] == [one.suite for one in results]
    assert list(loaded.to_pandas().query("metric == 'overall'").iloc[-1][["system", "low"]]) == ["wordy", overall.low]
    assert str(overall) in repr(loaded).splitlines()[-1]
    ending = summary(loaded[8:]).splitlines()[-9:]
    assert [line.split()[0] for line in ending] == [*TASKS, "all"] and str(overall) in ending[-1]
    files = leaderboard_files([HubResult(str(number), one) for number, one in enumerate(loaded)], "ada/results")
    assert json.loads(files["leaderboard.jsonl"].splitlines()[-1])["overall_high"] == overall.high
    assert json.loads(files["leaderboard.jsonl"].splitlines()[-1])["overall_en"] == results[8].suite.english.value
    lines = [line.strip("| ").split(" | ") for line in files["README.md"].decode().splitlines()]
    assert ["Model", "Method", "Overall", "English", *(name.replace("_", r"\_") for name in TASKS), "Id"] in lines
    assert [f"{one.metrics[one.headline].value:.3f}" for one in loaded[8:]] in [line[4:-1] for line in lines]


def test_without_a_download_there_is_no_overall_score(offline):
    results = connectives.run(Noise(), task="all", limit=8)
    assert [one.task for one in results] == ["en", "arz"]
    assert (results[0].suite.overall, list(results[0].suite.skipped)) == (None, TASKS[2:])
    assert "overall" not in set(results.to_pandas()["metric"])
    assert "argkp: the download failed" in summary(results).splitlines()[-1]


def test_a_language_that_the_model_cannot_read_is_skipped_unless_it_is_named(offline, tmp_path):
    english = tiny.save(tmp_path, "roberta", "bpe", arabic=False)
    [result] = connectives.run(english, task="all", limit=8)
    assert "language" in result.suite.skipped["arz"]
    assert [one.task for one in connectives.run(english, task=["all", "arz"], limit=8)] == ["en", "arz"]


def test_an_altered_copy_of_a_corpus_gives_no_overall_score(corpora, tmp_path):
    for name in ("explica", "gum", "arz_wikipedia", "perspectrum", "argkp"):
        shutil.copytree(corpora / name, tmp_path / name)
    [file] = (corpora / "ibmcs").glob("*.csv")
    (tmp_path / file.name).write_bytes(file.read_bytes().replace(b"This house", b"The house"))
    suite = connectives.run(Noise(), task="all", limit=8, source=tmp_path)[0].suite
    assert suite.overall is None and suite.skipped == {"ibmcs": "the local copy differs from its release"}


def test_a_masked_model_without_a_token_for_any_supporting_connective_does_stance_with_the_short_list(tmp_path):
    folder = tiny.save(tmp_path)
    tokenizer = tiny.tokenizer("wordpiece")
    supporting = RECIPES["zero-shot"].supporting
    vocabulary = {f"unused{id}" if word in supporting else word: id for word, id in tokenizer.get_vocab().items()}
    type(tokenizer)(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    [result] = connectives.run(folder, task="sample", recipe="zero-shot", limit=4)
    asked = {feature["connective"] for feature in result.details["features"]}
    assert asked == {"Moreover", "Furthermore", "However", "Nevertheless"}


@pytest.mark.parametrize("change", [{"recipe": "best"}, {"so": "thus"}, {"data": "a.csv"}, {"task": ["all", "sample"]}])
def test_what_would_make_it_another_benchmark_is_refused(change, offline):
    with pytest.raises(InputError, match="fixed suite"):
        connectives.run(Noise(), **{"task": "all", **change})
