"""Servers and chat models as they really behave. Each stand-in knows the answer: `so` after rain, and else `but`."""

import json
import math
import stat
import time
import zlib

import numpy as np
import pandas
import pytest

import connectives
from connectives import InputError, StanceClassifier
from connectives.harness.cli.main import main
from connectives.harness.models.loading import open_model
from connectives.harness.models.options import ModelOptions
from connectives.harness.models.questions import Question
from connectives.harness.results.result import Estimate, Result
from connectives.harness.results.store import Outcome
from connectives.harness.tasks.suite import mark_as_suite
from tests.models.server import Reply, chat, options_in, rejection, said, serving

pytestmark = pytest.mark.usefixtures("own_cache")

TEXTS = [f"It {verb} for {hours} hours, [MASK] we left." for hours in range(10) for verb in ("rained", "shone")]
PAIRS = [("Cities should ban cars.", f"Clean air saves {number} lives.") for number in range(12)]
ITEMS = pandas.DataFrame(
    {"context": f"It {verb} on day {day}.", "arg1": f"We had {day} hats.", "arg2": "We left.", "label": label}
    for day in range(2, 42)
    for verb, label in (("rained", "causal"), ("shone", "concessive"))
)


def letters(body):
    """The right letter, and a wrong one."""
    wanted = "so" if "rained" in body["messages"][0]["content"] else "but"
    return sorted(options_in(body), key=lambda letter: options_in(body)[letter].lower() != wanted)[:2]


def plain(body):
    right, wrong = letters(body)
    return chat([(right, math.log(0.9)), (wrong, math.log(0.1))][: body["top_logprobs"]])


def with_top(body, chosen, top):
    reply, (right, wrong) = plain(body), letters(body)
    tokens = [{"token": name.format(right, wrong), "logprob": math.log(chance)} for name, chance in [chosen, *top]]
    reply["choices"][0]["logprobs"]["content"] = [tokens[0] | {"top_logprobs": tokens[1:]}]
    return reply


def lmdeploy(body):
    return with_top(body, ("Ġ{0}", 0.9), [("Ġ{1}", 0.1)])


def sglang(body):
    """It draws the less likely answer unless the temperature is 0."""
    return with_top(body, ("{1}", 0.1) if body["temperature"] else ("{0}", 0.899), [("{0}", 0.001), ("{1}", 0.1)])


def five_at_most(body):
    return plain(body) if body["top_logprobs"] <= 5 else rejection("'top_logprobs' must be less than or equal to 5")


def newer_limit(body):
    if "max_tokens" in body:
        return rejection("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    return plain(body)


def ollama(body):
    if body.get("reasoning_effort") == "none":
        return plain(body)
    return said(body, letters(body)[0], thought="A guess would be wrong.", log_probs=True)


def wordy(body):
    if body.get("max_tokens"):
        return chat([("The", -0.01), (letters(body)[1], -6.0)])
    reply, places = (
        plain(body),
        [chat([(word, -0.01)])["choices"][0]["logprobs"]["content"][0] for word in ("The", " answer:")],
    )
    reply["choices"][0]["logprobs"]["content"][:0] = places
    reply["choices"][0] |= {"message": {"content": f"The answer: {letters(body)[0]}"}, "finish_reason": "stop"}
    return reply


def silent(body):
    """Ignores the wish for log-probabilities, and gives a wrong answer where it may sample."""
    return said(body, letters(body)[bool(body["temperature"])])


def deepseek(body):
    """The template has opened the thought, and the server knows nothing of thinking."""
    right, wrong = letters(body)
    return said(body, f"Okay, maybe the answer is {wrong}. No. </think> **{right}**", log_probs=True)


def reasoner(body):
    """As OpenAI's reasoning models, which name one fault at a time."""
    if "max_tokens" in body:
        return newer_limit(body)
    if body.get("logprobs"):
        return rejection("You are not allowed to request logprobs from this model", 403)
    if body.get("temperature", 1) != 1:
        return rejection("Unsupported value: 'temperature' does not support 0 with this model.")
    return said(body, letters(body)[0], thought="Hidden thoughts.")


def always_thinking(body):
    if "reasoning_effort" in body:
        return rejection("Invalid reasoning_effort. Use low, medium or high.")
    return said(body, f"<think> {letters(body)[1]}? </think> It is {letters(body)[0]}.", log_probs=True)


def opened(server, name="served", **options):
    return open_model(name, ModelOptions(base_url=server.url, **options))


def chances_of_right(model):
    return np.exp(model.score(TEXTS, ["so", "but"]))[range(len(TEXTS)), [0, 1] * 10]


@pytest.mark.parametrize("answer", [plain, lmdeploy, sglang, five_at_most, newer_limit, ollama, wordy])
def test_an_option_gets_its_true_probability_wherever_there_is_one(answer):
    with serving(answer) as server:
        assert chances_of_right(model := opened(server)) == pytest.approx(0.9)
        assert (model.tally.way, len(server.requests)) == ("probabilities", 40 + (answer not in (plain, lmdeploy)))
        server.requests.clear()
        assert chances_of_right(opened(server)) == pytest.approx(0.9)
        assert not server.requests


@pytest.mark.parametrize("answer", [silent, deepseek, reasoner, always_thinking])
def test_otherwise_the_answer_is_read_from_the_text_after_any_reasoning(answer):
    with serving(answer) as server:
        assert chances_of_right(model := opened(server)).min() > 0.99
        assert (model.tally.way, len(server.requests) <= 40 + 4) == ("text", True)
        server.requests.clear()
        assert chances_of_right(model := opened(server)).min() > 0.99
        assert (model.tally.way, server.requests) == ("text", [])


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        *((one, "B") for one in ("B", " b.", "(B)", "**B. but**", "B) but\nA is wrong.", '"But."')),
        *((one, "B") for one in ('{"answer": "B"}', r"A fails, so \boxed{B}", "A careful reader picks B.", "Not A, B")),
        *((one, "B") for one in ("A. so\nB. but\nFinal answer: **B**", "<think>Answer: A</think>\n\nB", "الإجابة: B")),
        *((one, "A") for one in ("A is right.", "I would say A", "The answer is A because B needs a contrast.")),
        *((one, "") for one in ("", "I can't choose between A and B.", "A. so\nB. but", "<think>Answer: A", "C")),
        *((one, "") for one in ("A model like me cannot help.", "Both fit.", "Answer: Both")),
    ],
)
def test_a_reply_counts_only_where_it_clearly_chooses(reply, letter):
    assert Question("", ("so", "but"), "AB").letter_in(reply) == letter


def test_a_result_says_how_it_was_read_and_has_no_figure_that_needs_probabilities(tmp_path):
    with serving(plain) as first, serving(deepseek) as second:
        [usual] = connectives.run("m", base_url=first.url, data=ITEMS, output=tmp_path / "usual")
        results = connectives.run("m", base_url=second.url, data=ITEMS, output=tmp_path / "text")
        [choice] = connectives.run(
            "m", base_url=second.url, data=pandas.DataFrame({"masked": TEXTS, "answer": ["so", "but"] * 10})
        )
    [text] = connectives.load_results(tmp_path / "text")
    assert ("|answers:probabilities" in usual.signature, "|answers:text" in text.signature) == (True, True)
    assert [text.metrics[name].value for name in ("preference_accuracy", "pair_accuracy")] == [1, 1]
    assert set(usual.metrics) - set(text.metrics) >= {"shift_accuracy", "auc", "calibrated_accuracy"}
    assert (set(choice.metrics), choice.metrics["accuracy"].value) == ({"accuracy", "balanced_accuracy"}, 1)
    assert "read from the text" in str(results)
    assert "shift" not in (tmp_path / "text" / "results.json").read_text()
    assert main(["report", str(tmp_path / "usual"), str(tmp_path / "text"), "--output", str(tmp_path / "report")]) == 0


def test_a_model_that_always_says_a_is_at_chance_and_not_below():
    with serving(lambda body: said(body, "A")) as server:
        [result] = connectives.run("m", base_url=server.url, data=ITEMS, two_way=True)
    assert result.metrics["preference_accuracy"].low < 0.5 < result.metrics["preference_accuracy"].high


def test_refusals_are_counted_and_shown_get_no_verdict_and_are_not_cached():
    def refusing(body):
        question = body["messages"][0]["content"]
        refused.append(zlib.crc32(question.split("\n")[2].encode()) % 100 < 80)
        return said(body, "I cannot help with that.", log_probs=True) if refused[-1] else plain(body)

    refused = []
    with serving(refusing) as server:
        results = connectives.run("m", base_url=server.url, data=ITEMS, two_way=True)
        rate = results[0].details["unanswered"]
        assert 0.7 < rate < 0.9
        assert (f"{rate:.0%}" in str(results), "worse than" in str(results).lower()) == (True, False)
        server.answer = plain
        [cured] = connectives.run("m", base_url=server.url, data=ITEMS, two_way=True)
    assert (cured.metrics["preference_accuracy"].value, cured.details["unanswered"]) == (1, 0)


def test_an_error_ends_with_its_cause():
    with serving(lambda body: said(body, "Sorry, no.", log_probs=True)) as server:
        with pytest.raises(InputError, match="Sorry, no"):
            chances_of_right(opened(server))
        server.answer = plain
        assert chances_of_right(opened(server)) == pytest.approx(0.9)


def test_the_users_fields_are_sent_and_are_part_of_the_cache_key_and_the_signature(tmp_path):
    with serving(ollama) as server:
        server.models = [{"id": "m", "owned_by": "vllm"}]
        flags = ["--request", "reasoning_effort=low", "--request", "seed=3", "--request", "user=ann@example.org"]
        assert (
            main(["run", "--base-url", server.url, "--task", "en", "--limit", "4", "--output", str(tmp_path), *flags])
            == 0
        )
        [result], count = connectives.load_results(tmp_path), len(server.requests)
        assert {
            (one["reasoning_effort"], one["seed"], "chat_template_kwargs" in one) for *_, one in server.requests
        } == {("low", 3, False)}
        assert "|request:reasoning_effort=low,seed=3,user=#" in result.signature
        assert "example.org" not in (tmp_path / "results.json").read_text()
        fields = {"seed": 3, "user": "ann@example.org", "reasoning_effort": "low"}
        for request, is_cached in ((fields, True), (fields | {"seed": 4}, False)):
            connectives.run("m", base_url=server.url, task="en", limit=4, request=request)
            assert (len(server.requests) == count) == is_cached
        for request, cause in (("low", "KEY=VALUE"), ({"model": "x"}, "cannot set"), ("a={b: 1}", "not JSON")):
            with pytest.raises(InputError, match=cause):
                opened(server, request=request)
        server.answer = always_thinking
        with pytest.raises(InputError, match="Invalid reasoning_effort"):
            chances_of_right(opened(server, request={"reasoning_effort": "most"}))


@pytest.mark.parametrize(("in_reply", "name"), [(None, "m"), ("big", "m"), ("m-2026-01-01", "m-2026-01-01")])
def test_results_name_what_the_server_says_that_it_ran(in_reply, name):
    with serving(lambda body: plain(body) | {"model": in_reply}) as server:
        server.models = [{"id": "m"}]
        for _ in ("sent", "cached"):
            [result] = connectives.run("big", base_url=server.url, task="en", limit=4)
            assert (result.models, "big" in result.signature) == ([name], False)


def test_a_server_with_several_models_names_them():
    with serving(plain) as server, pytest.raises(InputError, match=r"has the models one, two\. Name one"):
        server.models = [{"id": "one"}, {"id": "two"}]
        StanceClassifier(recipe="chat", base_url=server.url).predict(PAIRS)


@pytest.mark.parametrize("recipe", ["chat", "zero-shot"])
def test_a_saved_labeller_refuses_another_served_model(recipe, tmp_path):
    def pulled(name, created):
        return [{"id": name, "owned_by": "library", "created": created}]

    with serving(plain) as server, serving(plain) as other:
        server.models = other.models = pulled("m", 1)
        fitted = StanceClassifier("big", recipe, base_url=server.url, request={"seed": 1}).fit(PAIRS, [0, 1] * 6)
        wanted = fitted.predict_proba(PAIRS)
        fitted.save_pretrained(tmp_path)

        def applied(where, request=("seed=1",), **options):
            return StanceClassifier.from_pretrained(
                tmp_path, base_url=where.url, request=request, **options
            ).predict_proba(PAIRS)

        assert applied(other) == pytest.approx(wanted)
        other.models, server.models = pulled("n", 1), pulled("m", 2)
        for options in ({}, {"model": "n"}):
            with pytest.raises(InputError, match="runs n, and the classifier is for m"):
                applied(other, **options)
        with pytest.raises(InputError, match="weights of m"):
            applied(server)
        with pytest.raises(InputError, match="seed=1"):
            applied(other, request=None)


@pytest.mark.parametrize("shown_in", ["reply", "listing"])
def test_a_model_that_is_swapped_during_a_run_is_noticed_and_no_scores_are_mixed(shown_in):
    def answer(body):
        if len(server.requests) <= 10:
            return plain(body) | {"model": "first"}
        if shown_in == "listing":
            server.models = [{"id": "served", "root": "second"}]
        return chat([("A", -1.0), ("B", -1.0)]) | {"model": "second" if shown_in == "reply" else "first"}

    with serving(answer) as server:
        server.models = [{"id": "served", "root": "first"}]
        with pytest.raises(InputError, match="has changed the model"):
            chances_of_right(opened(server, concurrency=1))
        assert chances_of_right(opened(server)) == pytest.approx(0.5)
        if shown_in == "listing":
            server.models, server.answer = (
                [{"id": "served", "root": "first"}],
                lambda body: plain(body) | {"model": "first"},
            )
            assert chances_of_right(opened(server)) == pytest.approx(0.9)


@pytest.mark.parametrize(("owner", "is_noticed"), [("library", True), ("lmdeploy", False)])
def test_a_pull_is_noticed_and_a_listings_own_time_is_not_taken_for_one(owner, is_noticed):
    with serving(plain) as server:
        revisions = set()
        for age in (20, 10):
            server.models = [{"id": "other"}, {"id": "served", "owned_by": owner, "created": int(time.time()) - age}]
            chances_of_right(model := opened(server))
            revisions.add(model.revision)
        assert (len(server.requests), len(revisions)) == ((80, 2) if is_noticed else (40, 1))


def test_the_cache_holds_no_text_and_only_its_owner_can_read_it(own_cache):
    def answer(body):
        if "prompt" not in body:
            return chat([("A", -0.1), ("rained", -3.0)])
        words = body["prompt"].split()
        return {"choices": [{"logprobs": {"tokens": [*words, "x"], "token_logprobs": [None, *[-1.0] * len(words)]}}]}

    with serving(answer) as server:
        for method in ("sentence", "ask"):
            chances_of_right(opened(server, method=method))
    [file] = own_cache.rglob("*.sqlite")
    assert (b"rained" in file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (False, 0o600)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Reply(400, {"error": {"code": "content_filter", "message": "The response was filtered."}}), "content filter"),
        ({"choices": [{"finish_reason": "content_filter"}]}, "content filter"),
        (rejection("This model's maximum context length is 2048 tokens."), "too long"),
        (Reply(400, {"error": {"type": "exceed_context_size_error"}}), "too long"),
        ({"choices": [{"message": {"content": None, "refusal": "I won't do that."}}]}, "refused or unclear"),
    ],
)
@pytest.mark.parametrize("recipe", ["chat", "zero-shot"])
def test_a_comment_that_gets_no_answer_is_skipped_and_the_run_goes_on(fault, reason, recipe):
    with serving(lambda body: fault if "saves 0" in json.dumps(body) else plain(body) | {"model": "m-1"}) as server:
        table = pandas.DataFrame(PAIRS, columns=["claim", "text"])
        labelled = connectives.predict(table, model="m", base_url=server.url, recipe=recipe)
        assert labelled.classifier.predict(PAIRS[:2])[0] is None
    rows = labelled.rows()
    assert (rows.skipped[0], list(rows.prediction.isna())) == (reason, [True] + [False] * 11)
    assert reason in str(labelled)


@pytest.mark.parametrize(
    ("details", "provenance", "reason"), [({"unanswered": 0.37}, {}, "37%"), ({}, {"answers": "text"}, "needs prob")]
)
def test_the_suite_has_no_score_without_probabilities_or_with_many_refusals(details, provenance, reason):
    metrics = {"shift_accuracy" if details else "preference_accuracy": Estimate(1, 1, 1)}
    result = Result("en", "preference", ["m"], None, 4, metrics, *metrics, "scenario", "", provenance, details=details)
    mark_as_suite([Outcome(result, [])], {}, seed=0)
    assert (result.suite.overall, reason in result.suite.skipped["en"]) == (None, True)


def test_a_reply_that_was_drawn_at_random_never_counts_as_a_refusal():
    def unlucky(body):
        return said(body, "Well, who can say?" if body["temperature"] else letters(body)[0])

    with serving(unlucky) as server:
        [result] = connectives.run("served", base_url=server.url, data=ITEMS, two_way=True)
    assert (result.metrics["preference_accuracy"].value, result.details.get("unanswered", 0)) == (1, 0)
