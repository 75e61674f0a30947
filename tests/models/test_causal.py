"""What `mask` has, the other methods have too."""

import csv
import io
import logging

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from connectives import InputError, Scorer
from connectives.harness.cli.main import main
from connectives.harness.models.local import hardware
from connectives.harness.models.local import shared_prefix as tree
from connectives.harness.models.local import vocabulary as head
from connectives.harness.models.local.engine import Engine
from connectives.harness.models.passes import Pass, Request, rounds
from tests import tiny
from tests.models.plain import plain_causal_scores

TEXTS = ["It rained all day, [MASK] we left early.", "The river rose, [MASK] nobody was hurt."]
WORDS = ["so", "but", "as a result"]
METHODS = ["sentence", "next", "infill"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    causal = tiny.save_causal(tmp_path_factory.mktemp("llama"), max_position_embeddings=64)
    t5 = tiny.save_t5(tmp_path_factory.mktemp("t5"), max_position_embeddings=64)
    return {"sentence": causal, "next": causal, "infill": t5}


@pytest.fixture
def scorer(models, method, own_cache):
    return Scorer.from_pretrained(models[method], method=method)


def test_a_method_that_a_model_cannot_do_is_refused_with_those_that_it_can(models, tiny_model):
    for model, method, possible in (
        (models["next"], "mask", "sentence, next, ask"),
        (models["infill"], "next", "infill, ask"),
        (tiny_model, "sentence", "mask"),
    ):
        with pytest.raises(InputError, match=f"Choose from: {possible}\\."):
            Scorer.from_pretrained(model, method=method)
    assert [Scorer.from_pretrained(one).method for one in (models["next"], tiny_model)] == ["sentence", "mask"]


@pytest.mark.parametrize("method", METHODS)
def test_a_second_run_computes_only_what_is_new(scorer, passes):
    first = scorer.read(TEXTS, WORDS[:2], top_words=True).log_probs
    passes.clear()
    assert (scorer.score(TEXTS, WORDS)[:, :2] == first).all()
    assert len(passes) == len(TEXTS)


@pytest.mark.parametrize("method", METHODS)
def test_users_text_never_becomes_a_special_token(scorer, passes):
    scorer.score([("It rained", "we left")], ["so"])
    scorer.score([("It <|endoftext|> </s> <extra_id_0> rained", "we <extra_id_1> <|endoftext|> left")], ["so"])
    special = set(scorer._tokenizer.tokenizer.all_special_ids) - {
        scorer._tokenizer.tokenizer.convert_tokens_to_ids("<unk>")
    }
    usual, odd = ([token for token in one.ids if token in special] for one in passes)
    assert usual == odd


@pytest.mark.parametrize("method", METHODS)
def test_a_long_text_is_trimmed_alike_for_every_connective(scorer, passes, caplog):
    scores = scorer.read([("we left early " * 50, "the river rose " * 50), TEXTS[0]], WORDS)
    assert scores.trimmed.tolist() == [True, False]
    assert "1 of 2 texts are too long" in caplog.text
    long = [one for one in passes if len(one.ids) > 30]
    assert 60 < max(len(one.ids) for one in long) <= 64
    assert len({one.ids[:25] for one in long}) == 1
    assert scorer.method != "sentence" or len({one.ids[-25:] for one in long}) == 1


def test_next_does_not_count_a_long_right_side(models):
    scorer = Scorer.from_pretrained(models["next"], method="next")
    scores = scorer.read([("It rained,", "the river rose " * 50), ("It rained,", "")], WORDS)
    assert not scores.trimmed.any()
    assert (scores.log_probs[0] == scores.log_probs[1]).all()


@pytest.mark.parametrize("method", METHODS)
def test_top_tokens_and_vectors_are_those_in_the_empty_gap(scorer, models, method):
    scores = scorer.read(TEXTS, WORDS, top_words=True, vectors=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(models[method])
    if method == "infill":
        inputs = tokenizer(TEXTS[0].replace("[MASK]", "<extra_id_0>"), return_tensors="pt")
        inputs["decoder_input_ids"] = torch.tensor([[0, tokenizer.convert_tokens_to_ids("<extra_id_0>")]])
    else:
        inputs = tokenizer("It rained all day,", return_tensors="pt")
    model = getattr(transformers, scorer._runner.engine.checkpoint.family.auto_class).from_pretrained(models[method])
    with torch.no_grad():
        logits = model(**inputs).logits[0, -1]
        np.testing.assert_allclose(model.lm_head(torch.tensor(scores.vectors[0])), logits, atol=1e-4)
    words, log_probs = zip(*scores.top_words[0], strict=True)
    assert list(words) == [tokenizer.decode([token]).strip() for token in logits.topk(5).indices.tolist()]
    np.testing.assert_allclose(log_probs, logits.log_softmax(0).topk(5).values, atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_model_in_training_is_scored_and_left_as_it_was(scorer, models, method):
    model = (
        getattr(transformers, scorer._runner.engine.checkpoint.family.auto_class)
        .from_pretrained(models[method])
        .train()
    )

    def state():
        modules = [(one, one.training, len(one._forward_hooks), len(one._forward_pre_hooks)) for one in model.modules()]
        weights = [(one.data_ptr(), one.requires_grad) for one in model.parameters()]
        return modules, weights, dict(vars(model.config)), torch.get_rng_state().tolist()

    before = state()
    live = Scorer.from_model(model, transformers.AutoTokenizer.from_pretrained(models[method]), method=method)
    found = live.score(TEXTS, WORDS)
    assert state() == before
    np.testing.assert_allclose(found, scorer.score(TEXTS, WORDS), atol=1e-4)


def test_a_left_side_is_computed_once_however_small_the_batches(models, monkeypatch):
    monkeypatch.setattr(Engine, "budget", 8)
    scorer, computed = Scorer.from_pretrained(models["sentence"], cache=False), []
    scorer._runner.engine.loaded()[0].get_input_embeddings().register_forward_pre_hook(
        lambda _, ids: computed.extend(ids[0].flatten().tolist())
    )
    scorer.score(TEXTS, WORDS)
    assert [computed.count(token) for token in scorer._tokenizer.encode([" rained river"])[0]] == [1, 1]


@given(
    st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=9), max_size=30), st.integers(1, 40), st.integers(1, 3)
)
def test_every_pass_is_in_one_batch(sequences, budget, processes):
    requests = [Request(Pass(tuple(ids), 0), np.empty(0), False, min(2, len(ids))) for ids in sequences]
    planned = rounds(requests, budget, processes, by_prefix=True)
    assert all(len(batches) == processes for batches in planned)
    assert sorted(id(one) for batches in planned for batch in batches for one in batch) == sorted(map(id, requests))


@pytest.mark.parametrize(
    ("model_type", "config"),
    [("mistral", {"sliding_window": 5}), ("phi", {}), ("gemma2", {"final_logit_softcapping": 3.0})],
)
@pytest.mark.parametrize("onednn", [False, True][: 1 + torch.backends.mkldnn.is_available()])
def test_working_in_small_parts_changes_no_score(tmp_path, monkeypatch, model_type, config, onednn):
    monkeypatch.setattr(hardware, "faster_with_onednn", lambda dtype: onednn)
    for module, name, value in (
        (tree, "_QUERIES", 3),
        (tree, "_KEYS", 20),
        (head, "_CPU_LOGITS", 1),
        (head, "_CPU_BLOCK", 1),
    ):
        monkeypatch.setattr(module, name, value)
    model = tiny.save_causal(tmp_path, model_type, **config)
    scores = Scorer.from_pretrained(model, device="cpu", cache=False).score(TEXTS, WORDS)
    np.testing.assert_allclose(scores, plain_causal_scores(model, TEXTS, WORDS)["sentence"], atol=1e-3, rtol=0)


def test_bfloat16_does_not_add_up_the_rounding_of_large_logits(tmp_path):
    folder = tiny.save_causal(tmp_path, "gpt2", tie_word_embeddings=False)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    with torch.no_grad():  # every logit is near -256, where bfloat16 has steps of 2
        model.transformer.ln_f.weight[0], model.transformer.ln_f.bias[0], model.lm_head.weight[:, 0] = 0, 16, -16
    model.save_pretrained(folder)
    exact, rough = (Scorer.from_pretrained(folder, dtype=one).score(TEXTS, WORDS) for one in ("float32", "bfloat16"))
    assert 0 < np.abs(exact - rough).max() < 0.25


@pytest.mark.parametrize(("model_type", "config"), [("bert-generation", {}), ("llama", {"is_causal": False})])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_model_that_would_see_the_answer_is_refused(tmp_path, model_type, config, dtype):
    with pytest.raises(InputError, match="lets a token see those after it"):
        Scorer.from_pretrained(tiny.save_causal(tmp_path, model_type, **config), dtype=dtype).score(TEXTS, WORDS)


def test_a_translation_model_is_refused(tmp_path):
    transformers.MarianConfig().save_pretrained(tmp_path)
    tiny.tokenizer("sentencepiece").save_pretrained(tmp_path)
    with pytest.raises(InputError, match="no sentinel tokens"):
        Scorer.from_pretrained(tmp_path)


@pytest.mark.parametrize("method", ["sentence", "next"])
def test_the_long_form_has_a_row_for_each_item_and_connective(tmp_path, scorer, models, method, capsys, caplog):
    texts = [TEXTS[0], "[MASK] we left."]
    (tmp_path / "a.tsv").write_text(f"item\tsentence\nx\t{texts[0]}\ny\t___ we left.\n")
    arguments = ["--data", str(tmp_path / "a.tsv"), "--model", models[method], "--method", method, "--long"]
    with caplog.at_level(logging.INFO):
        assert main(["score", *arguments, "--connectives", *WORDS]) == 0
    shown = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(shown.out)))
    assert [(row["item"], row["connective"]) for row in rows] == [(item, word) for item in "xy" for word in WORDS]

    def column(name):
        return np.reshape([float(row[name]) for row in rows], (2, 3))

    scores = scorer.score(texts, WORDS)
    np.testing.assert_allclose(column("log_probability"), scores, atol=1e-4)
    np.testing.assert_allclose(2 ** -column("surprisal_bits"), np.exp(scores), rtol=1e-3)
    np.testing.assert_allclose(column("renormalised_probability"), torch.tensor(scores).softmax(1), rtol=1e-3)
    assert (column("rank") == (-scores).argsort().argsort() + 1).all()
    spelt = map(scorer._tokenizer.encode, ([f" {word}" for word in WORDS], [word.capitalize() for word in WORDS]))
    assert column("tokens").tolist() == [list(map(len, some)) for some in spelt]
    assert ("differ in their number of tokens" in shown.err) == (method == "next")


def test_one_sentence_is_ranked_or_given_in_long_form(models, capsys):
    command = ["score", "It rained, ___ we left.", "--model", models["sentence"], "--connectives", "so", "but"]
    assert main(command) == 0
    shares = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()[2:]]
    assert main([*command, "--long"]) == 0
    rows = sorted(csv.DictReader(io.StringIO(capsys.readouterr().out)), key=lambda row: row["rank"])
    assert [float(row["renormalised_probability"]) for row in rows] == pytest.approx(shares, abs=1e-3)
