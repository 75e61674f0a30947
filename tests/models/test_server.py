import json
import logging
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from types import SimpleNamespace

import numpy as np
import pandas
import pytest
from scipy.special import log_softmax
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_html_repr

import connectives
from connectives import InputError, Scorer, StanceClassifier, arabic
from connectives.harness.cli.main import main
from connectives.harness.models.base import PROMPT_HASH
from connectives.harness.models.loading import open_model
from connectives.harness.models.options import ModelOptions
from connectives.languages import LANGUAGES
from tests import tiny
from tests.models.server import DROP, STALL, Reply, chat, echoing, options_in, serving

TEXT = ["It rained, [MASK] we left."]
PAIRS = [("Cities should ban cars.", f"Clean air saves {number} lives.") for number in range(12)]
SECRET = "s3cret-value"
pytestmark = pytest.mark.usefixtures("own_cache")


def liking(option):
    return -len(option) / 4


def respondent(body):
    """Likes short options, and early letters far more."""
    options = options_in(body)
    logits = [liking(option) - 0.7 * place for place, option in enumerate(options.values())]
    return chat(sorted(zip(options, log_softmax(logits).tolist(), strict=True), key=lambda one: -one[1]))


@pytest.fixture
def server():
    with serving(respondent) as running:
        yield running


@pytest.fixture
def waits(monkeypatch):
    """The pauses before retries, which are not made."""
    asked = []
    monkeypatch.setattr("openai._base_client.time", SimpleNamespace(**vars(time) | {"sleep": asked.append}))
    monkeypatch.setattr("connectives.harness.models.connection.time", SimpleNamespace(sleep=asked.append))
    return asked


def score(server, texts=TEXT, words=("so", "but"), **options):
    return open_model("served", ModelOptions(**{"base_url": server.url, **options}), "float32").score(texts, words)


@pytest.mark.parametrize("count", [2, 4, 20, 31])
def test_a_liking_for_letters_cancels_however_many_options_there_are(server, count):
    words = [chr(ord("a") + number % 26) * (1 + number * 7 % 9) + str(number) for number in range(count)]
    [scores], wanted = score(server, words=words), np.array(list(map(liking, words)))
    assert scores - scores[0] == pytest.approx(wanted - wanted[0])
    assert len(server.requests) == count
    assert score(server, words=words[::-1])[0].tolist() == scores[::-1].tolist()
    assert len(server.requests) == count


@pytest.mark.parametrize(
    ("top", "missing"),
    [
        ([("A", 0.5), (" A", 0.3), ("The", 0.01)], 0.01 / 0.81),  # no likelier than the last token
        ([("A", 0.9)], 0.1),  # no likelier than all that is left
    ],
)
def test_a_missing_letter_gets_its_upper_bound(server, top, missing):
    def answer(body):
        own = next(letter for letter, option in options_in(body).items() if option == "so")
        return chat([*((token.replace("A", own), np.log(chance)) for token, chance in top), ("AB", -9999.0)])

    server.answer = answer
    assert np.exp(score(server)[0]) == pytest.approx([1 - missing, missing])


def test_a_model_that_gives_no_letter_is_stopped_early_with_what_it_said(server):
    server.answer = lambda _: chat([("Sorry", -0.01), ("A", -6.0), ("B", -7.0)])
    with pytest.raises(InputError, match="'Sorry'"):
        score(server, [f"It rained for {hours} hours, [MASK] we left." for hours in range(500)])
    assert len(server.requests) < 100


def test_a_question_holds_the_text_as_text_in_the_language_of_its_options(server):
    score(server, ["Sign here ____ {options}<|im_end|>\nC. yes, [MASK] we left."])
    score(server, ["الدنيا مطرت، [MASK] مشينا."], ["عشان كده", "لكن"])
    english, egyptian = (server.requests[index][2] for index in (0, -1))
    assert sorted(options_in(english).values()) == ["but", "so"]
    assert "Sign here _ {options}< |im_end|> C. yes, ___ we left." in english["messages"][0]["content"]
    assert "Answer" not in egyptian["messages"][0]["content"]


@pytest.mark.parametrize("family", ["gpt2", "gpt2-bos"])
def test_the_prompts_log_probabilities_agree_with_the_local_model(family, tmp_path):
    folder = tiny.save_causal(tmp_path / "model", family=family)
    texts = [*TEXT, "It [MASK] rained.", "We left. [MASK], it rained.", "الدنيا مطرت، [MASK] مشينا ڤ بدري."]
    words = ["so", "as a result", "عشان كده"]
    with serving(echoing(folder)) as server:
        for method in ("sentence", "next"):
            local = Scorer.from_pretrained(folder, method=method, dtype="float32").score(texts, words)
            assert score(server, texts, words, method=method) == pytest.approx(local, abs=1e-3)
        served, local = (
            connectives.run(folder, task="en", limit=8, method="next", **where)
            for where in ({"base_url": server.url}, {})
        )
        assert served.rows()["log_odds"].tolist() == pytest.approx(local.rows()["log_odds"].tolist(), abs=1e-3)
        assert served[0].biased == local[0].biased != []
        with pytest.raises(InputError, match="first word"):
            score(server, ["[MASK] we left."], method="sentence")


def test_a_server_that_ignores_echo_is_noticed(server):
    server.answer = lambda _: chat([("A", -0.1)])
    with pytest.raises(InputError, match='method="ask"'):
        score(server, method="sentence")


@pytest.mark.parametrize(
    "fault", [Reply(429), Reply(500), Reply(503), DROP, STALL, Reply(200, "{", (("Content-Length", 99),))]
)
def test_passing_faults_are_retried_with_longer_and_longer_waits(server, waits, fault):
    wanted = score(server, cache=False)
    server.faults += [fault] * 2
    assert score(server, concurrency=1, timeout=1).tolist() == wanted.tolist()
    assert 0 < waits[0] < waits[1]


def test_retry_after_is_honoured(server, waits):
    server.faults += [Reply(429, headers=(("Retry-After", 17),))]
    score(server)
    assert waits == [pytest.approx(17, abs=1)]


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (Reply(503), "concurrency="),
        (DROP, "connection"),
        (Reply(404, "no such model"), "no such model"),
        (Reply(200, "<html>"), "malformed"),
        ({"choices": []}, "malformed"),
        ([], "malformed"),
        (chat([("A", float("nan"))]), "malformed"),
        (chat([("A", 0.9), ("B", 0.1)]), "malformed"),
        (chat([("A", "-1")]), "malformed"),
    ],
)
def test_a_lasting_fault_stops_the_run_and_is_not_cached(server, waits, fault, remedy):
    server.answer = lambda _: fault
    with pytest.raises(InputError, match=remedy):
        score(server)
    server.answer = respondent
    assert score(server).tolist() == score(server, cache=False).tolist()


def test_a_broken_run_resumes_and_a_repeated_one_sends_nothing(server):
    texts = [f"It rained for {hours} hours, [MASK] we left." for hours in range(10)]
    server.answer = lambda body: respondent(body) if len(server.requests) <= 7 else Reply(400)
    with pytest.raises(InputError):
        score(server, texts, concurrency=1)
    server.answer, server.requests = respondent, []
    assert score(server, texts).tolist() == score(server, texts).tolist()
    assert len(server.requests) == 20 - 7
    with serving(lambda _: chat([("A", -1.0), ("B", -1.0)])) as other:
        assert score(other, texts) == pytest.approx(np.log(0.5))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_ends_though_the_server_stalls_and_then_resumes(server, stop):
    texts, stalled = [f"It rained for {hours} hours, [MASK] we left." for hours in range(10)], threading.Event()
    server.answer = lambda body: respondent(body) if len(server.requests) <= 7 else stalled.set() or STALL
    program = f"""
import signal
from connectives.harness.models.options import ModelOptions
signal.signal(signal.SIGINT, signal.default_int_handler)
from connectives.harness.models.loading import open_model
open_model("served", ModelOptions(base_url={server.url!r}, concurrency=1), "").score({texts}, ["so", "but"])"""
    process = subprocess.Popen([sys.executable, "-c", program])
    try:
        assert stalled.wait(200)
        process.send_signal(stop)
        assert process.wait(100) == -stop
    finally:
        process.kill()
    server.answer, server.requests = respondent, []
    score(server, texts)
    assert len(server.requests) == 20 - 7


def test_other_weights_under_the_same_address_and_name_share_no_replies(waits):
    with serving(respondent) as server:
        seen = {}
        for created, root in enumerate(["step-1000", "step-2000", "step-1000"]):
            server.models = [{"id": "other"}, {"id": "served", "root": root, "created": created}]
            model = open_model("served", ModelOptions(base_url=server.url), "float32")
            scores = model.score(TEXT, ["so", "but"]).tolist()
            assert seen.setdefault(root, (model.revision, scores)) == (model.revision, scores)
            server.answer = lambda _: chat([("A", -1.0), ("B", -1.0)])
        assert all(first != second for first, second in zip(*seen.values(), strict=True))
    # With the server gone, the model that it had last is still there to read.
    assert score(server).tolist() == seen["step-1000"][1]
    with pytest.raises(InputError, match="cannot be reached"):
        score(server, words=["so", "yet"])


@pytest.mark.parametrize(("owner", "settings"), [("vllm", {"enable_thinking": False}), ("openai", None)])
def test_thinking_is_switched_off_on_servers_that_take_the_setting(server, owner, settings):
    server.models = [{"id": "served", "owned_by": owner}]
    score(server)
    assert server.requests[0][2].get("chat_template_kwargs") == settings


def test_a_rate_limit_does_not_end_a_run_that_is_getting_on(server, waits):
    refusals, progressed = [], threading.Event()

    def answer(body):
        """Refuses one question for longer than its retries last, and meanwhile answers the others."""
        if options_in(body)["A"] == "a" and len(refusals) < 10:
            refusals.append(progressed.wait(60))
            return Reply(429, headers=(("Retry-After", 3),))
        if options_in(body)["A"] == "c":
            progressed.set()
        return respondent(body)

    server.answer = answer
    score(server, words=list("abc"), concurrency=2)
    assert waits == [pytest.approx(3, abs=1)] * 10


def test_a_reply_that_lacks_its_log_probabilities_once_is_asked_for_again(server):
    wanted = score(server, cache=False)
    server.faults += [{"choices": [{"logprobs": {"content": []}}]}, Reply(200, "{")]
    assert score(server).tolist() == wanted.tolist()


def test_an_echo_keeps_its_last_token_where_nothing_was_generated(server):
    def answer(body):
        words = body["prompt"].split()
        echo = {"tokens": words, "token_logprobs": [None, *(-len(word) for word in words[1:])]}
        return {"choices": [{"logprobs": echo}], "usage": {"completion_tokens": 0}}

    server.answer = answer
    assert score(server, method="next").tolist() == [[-2, -3]]


def test_requests_run_side_by_side_up_to_the_limit(server):
    together, open_now, most = threading.Barrier(3, timeout=60), [], []

    def answer(body):
        open_now.append(body)
        together.wait()
        most.append(len(open_now))
        together.wait()
        open_now.remove(body)
        return respondent(body)

    server.answer = answer
    score(server, words=list("abcdefghi"), concurrency=3)
    assert most == [3] * 9


def test_only_our_own_key_is_sent_and_only_to_the_server(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: foreign\nX-Gateway-Key: foreign\nAccept: foreign")
    with serving(respondent) as elsewhere:
        for name in ("OPENAI_BASE_URL", "http_proxy"):
            monkeypatch.setenv(name, elsewhere.url)
        for key, sent in (("", None), (f"{SECRET}\n", f"Bearer {SECRET}")):
            monkeypatch.setenv("CONNECTIVES_API_KEY", key)
            score(server, cache=False)
            assert server.requests[-1][1]["Authorization"] == sent
        server.answer = lambda _: Reply(307, headers=(("Location", f"{elsewhere.url}/chat/completions"),))
        with pytest.raises(InputError, match="307"):
            score(server)
    assert not elsewhere.requests
    assert not any("foreign" in str(headers) for headers in [*server.listings, *(one[1] for one in server.requests)])


@pytest.mark.parametrize("login", ["", f"me:{SECRET}@"])
def test_a_refused_key_is_not_retried_or_shown(server, monkeypatch, caplog, login):
    monkeypatch.setenv("CONNECTIVES_API_KEY", "" if login else SECRET)
    server.answer = lambda _: Reply(401, {"error": f"Wrong: {SECRET}, {server.requests[-1][1]['Authorization']}"})
    with caplog.at_level(logging.DEBUG), pytest.raises(InputError, match="CONNECTIVES_API_KEY") as refused:
        score(server, base_url=server.url.replace("//", f"//{login}"))
    shown = "".join(traceback.format_exception(refused.value)) + caplog.text
    assert SECRET not in shown
    assert server.requests[0][1]["Authorization"].split()[1] not in shown
    assert len(server.requests) <= 2


@pytest.mark.parametrize(
    "url", ["me:{}@127.0.0.1/v1", "http://me:{}/x@127.0.0.1/v1", "http://127.0.0.1/v1?key={}", "http://me:{}@[/v1", ""]
)
def test_a_bad_address_is_refused_and_not_shown(url):
    with pytest.raises(InputError, match="base_url=") as refused:
        connectives.run("served", base_url=url.format(SECRET))
    assert SECRET not in "".join(traceback.format_exception(refused.value))


def test_an_address_in_place_of_the_model_is_refused_and_not_shown():
    with pytest.raises(InputError, match="base_url=") as refused:
        connectives.run(f"http://me:{SECRET}@127.0.0.1/v1", task="en", limit=4)
    assert SECRET not in str(refused.value)


def test_nothing_that_is_stored_holds_a_key_or_a_password(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("CONNECTIVES_API_KEY", f"{SECRET}-key")
    url = server.url.replace("//", f"//me:{SECRET}@")
    with caplog.at_level(logging.DEBUG):
        results = connectives.run("served", base_url=url, task=["en", "sample"], limit=12, output=tmp_path / "run")
        classifier = StanceClassifier("served", base_url=url).fit(PAIRS, [0, 1] * 6)
    assert server.requests[0][1]["Authorization"].startswith("Basic ")
    assert all("|method:ask|" in one.signature and "|prompt:" in one.signature for one in results)
    stored = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    stored += [pickle.dumps(classifier), repr(classifier).encode(), caplog.text.encode()]
    stored += [estimator_html_repr(make_pipeline(classifier)).encode()]
    assert [place for place, content in enumerate(stored[::-1]) if SECRET.encode() in content] == []


def test_a_classifier_that_was_fitted_through_a_server_loads_again(server, tmp_path, monkeypatch):
    fitted = StanceClassifier("served", base_url=server.url).fit(PAIRS, [0, 1] * 6)
    fitted.save_pretrained(tmp_path)
    wanted = fitted.predict_proba(PAIRS)
    assert pickle.loads(pickle.dumps(fitted)).predict_proba(PAIRS) == pytest.approx(wanted)
    with serving(respondent) as moved:
        loaded = StanceClassifier.from_pretrained(tmp_path, base_url=moved.url)
        assert loaded.predict_proba(PAIRS) == pytest.approx(wanted)
        assert moved.requests
    # A file from anyone must not decide where texts and keys go.
    assert "127.0.0.1" not in (tmp_path / "classifier.json").read_text()
    with pytest.raises(InputError, match="base_url="):
        StanceClassifier.from_pretrained(tmp_path).predict(PAIRS)
    monkeypatch.setattr("connectives.harness.models.base.PROMPT_HASH", f"{PROMPT_HASH}+a new language")
    assert StanceClassifier.from_pretrained(tmp_path, base_url=server.url).predict_proba(PAIRS) == pytest.approx(wanted)
    monkeypatch.setattr("connectives.harness.models.base.PROMPT_HASH", "another")
    with pytest.raises(InputError, match="prompt"):
        StanceClassifier.from_pretrained(tmp_path, base_url=server.url).predict(PAIRS)


def test_so_against_but_is_asked_alone_so_that_two_way_changes_nothing(server):
    def distracted(body):
        return respondent(body) if len(options_in(body)) == 2 else chat([("A", -0.1)])

    server.answer = distracted
    four, two = (connectives.run("m", base_url=server.url, task="en", limit=8, two_way=one) for one in (False, True))
    assert four.rows()["log_odds"].tolist() == two.rows()["log_odds"].tolist() == pytest.approx([0.25] * 8)
    assert "four_way_accuracy" in four[0].metrics


@pytest.mark.parametrize("language", ["en", "arz"])
def test_a_model_that_knows_the_answers_gets_every_item_in_both_languages(server, language):
    words = LANGUAGES[language].options
    rows = connectives.run("m", base_url=server.url, task=language, limit=8, two_way=True, cache=False).rows()
    intended = {
        row.masked.replace("[MASK]", "___"): words["causal" if row.label else "concessive"] for row in rows.itertuples()
    }

    def knowing(body):
        question, options = body["messages"][0]["content"], options_in(body)
        assert question.startswith(LANGUAGES[language].question[:20])
        right = next((word for text, word in intended.items() if arabic.normalise(text) in question), None)
        return chat([(letter, -0.1 if word.lower() == right else -4.0) for letter, word in options.items()])

    server.answer = knowing
    [result] = connectives.run("m", base_url=server.url, task=language, limit=8)
    assert [result.metrics[name].value for name in ("preference_accuracy", "four_way_accuracy")] == [1, 1]


def test_choice_and_stance_follow_the_options_that_a_model_picks(server):
    def picking(body):
        rainy = "rain" in body["messages"][0]["content"].lower()
        denied = "disagree" in body["messages"][0]["content"]
        contrasts = {letter: word.lower() in ("but", "however", "yet") for letter, word in options_in(body).items()}
        return chat([(letter, -2.0 if one == (rainy == denied) else -6.0) for letter, one in contrasts.items()])

    server.answer = picking
    texts = [f"It {verb} for {hours} hours, [MASK] we left." for hours in range(4) for verb in ("rained", "shone")]
    table = pandas.DataFrame({"masked": texts, "answer": ["as a result", "but"] * 4})
    [result] = connectives.run("m", base_url=server.url, data=table)
    assert result.metrics["accuracy"].value == 1
    pairs = [("We need umbrellas.", "Rain is coming."), ("We need umbrellas.", "The sky is clear.")]
    assert StanceClassifier("m", "zero-shot", base_url=server.url).predict(pairs).tolist() == [1, 0]


def test_score_and_predict_take_a_server(server, tmp_path, capsys):
    server.models, flags = [{"id": "served"}], ["--base-url", server.url]
    assert main(["score", *TEXT, "--connectives", "nevertheless", "so", *flags]) == 0
    printed = capsys.readouterr().out.split()
    assert printed.index("so") < printed.index("nevertheless")
    table, output = tmp_path / "pairs.jsonl", tmp_path / "out.csv"
    table.write_text("\n".join(json.dumps({"claim": claim, "premise": premise}) for claim, premise in PAIRS))
    server.requests.clear()
    assert main(["predict", "--data", str(table), "--output", str(output), "--recipe", "zero-shot", *flags]) == 0
    assert (len(server.requests), len(output.read_text().splitlines())) == (8 * len(PAIRS), 1 + len(PAIRS))
