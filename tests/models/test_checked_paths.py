"""A model gets its tokenizer's whole output, and a fast path serves only if it agrees with the plain pass."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import torch
import transformers
from tokenizers.processors import TemplateProcessing

from connectives import InputError, Scorer
from connectives.harness.models.loading import open_entailer
from connectives.harness.models.local import hardware, inputs, linear, packed, runner, shared_prefix
from connectives.harness.models.local.plain import CausalForward, GeneralForward
from connectives.harness.models.options import LocalOptions
from tests import tiny
from tests.models.plain import plain_causal_scores, plain_scores

TEXTS = ["It rained all day, [MASK] we left early.", "The river rose, [MASK] nobody was hurt."]
WORDS = ["so", "but", "as a result"]

pytestmark = pytest.mark.usefixtures("own_cache")


def vocabulary_file(folder):
    vocabulary = tiny.tokenizer("wordpiece").get_vocab()
    tokens = [*sorted(vocabulary, key=vocabulary.get), "[EMPTY]"]
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n")
    return str(folder / "vocab.txt"), tokens


def with_tokenizer(folder, tokenizer, model_type, **config):
    tiny.save(folder / "model", model_type, vocab_size=len(tokenizer), **config)
    for file in (folder / "model").glob("tokenizer*"):
        file.unlink()
    tokenizer.save_pretrained(folder / "model")
    return str(folder / "model")


def save_rocbert(folder, **config):
    vocabulary, tokens = vocabulary_file(folder)
    for name, kinds in (("shape", 7), ("sound", 11)):
        (folder / f"{name}.json").write_text(json.dumps({token: place % kinds for place, token in enumerate(tokens)}))
    tokenizer = transformers.RoCBertTokenizer(vocabulary, folder / "shape.json", folder / "sound.json", False)
    sizes = {"shape_embed_dim": 32, "pronunciation_embed_dim": 32, "shape_vocab_size": 7}
    return with_tokenizer(folder, tokenizer, "roc_bert", pronunciation_vocab_size=11, **sizes, **config)


def save_tapas(folder):
    tokenizer = transformers.TapasTokenizer(vocabulary_file(folder)[0], do_lower_case=False)
    return with_tokenizer(folder, tokenizer, "tapas")


def save_second_segment(folder):
    """A BERT whose tokenizer gives a single text the token type 1, which the fast path knows nothing of."""
    backend = tiny.tokenizer("wordpiece").backend_tokenizer
    backend.post_processor = TemplateProcessing("[CLS]:0 $A:1 [SEP]:1", special_tokens=[("[CLS]", 2), ("[SEP]", 3)])
    names = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    given = ["input_ids", "token_type_ids", "attention_mask"]
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, model_input_names=given, **names)
    return with_tokenizer(folder, tokenizer, "bert")


def whole_input_scores(folder, words):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder).requires_grad_(False)
    given = [tokenizer(text, return_tensors="pt") for text in TEXTS]
    logits = torch.cat([model(**one).logits[one["input_ids"] == tokenizer.mask_token_id] for one in given])
    return logits.log_softmax(-1)[:, tokenizer.convert_tokens_to_ids(words)].numpy()


@pytest.mark.parametrize(
    "save", [save_rocbert, lambda to: save_rocbert(to, concat_input=False), save_tapas, save_second_segment]
)
def test_a_model_gets_all_that_its_tokenizer_gives(tmp_path, save):
    folder = save(tmp_path)
    model, tokenizer = (
        auto.from_pretrained(folder) for auto in (transformers.AutoModelForMaskedLM, transformers.AutoTokenizer)
    )
    for scorer in (Scorer.from_pretrained(folder), Scorer.from_model(model, tokenizer)):
        scores = scorer.score([*TEXTS, "[MASK] we left.", "We go [MASK]"], WORDS)
        np.testing.assert_allclose(scores[:2, :2], whole_input_scores(folder, WORDS[:2]), atol=1e-4)


def test_a_causal_rocbert_gets_them_too(tmp_path):
    folder = save_rocbert(tmp_path, auto=transformers.AutoModelForCausalLM, is_decoder=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    expected = model(**tokenizer("It rained,", return_tensors="pt")).logits[0, -2].log_softmax(-1)
    found = Scorer.from_pretrained(folder, method="next").score(["It rained, [MASK] we left."], ["so"])
    assert found[0, 0] == pytest.approx(float(expected[tokenizer.convert_tokens_to_ids("so")]), abs=1e-4)


def test_scores_that_were_cached_without_those_inputs_are_not_served(tmp_path, monkeypatch):
    folder = save_rocbert(tmp_path)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(inputs, "whole_input", lambda tokenizer, text: {})
        earlier_release.setattr(runner, "has_further_inputs", lambda tokenizer: False)
        wrong = Scorer.from_pretrained(folder).score(TEXTS, WORDS[:2])
    expected = whole_input_scores(folder, WORDS[:2])
    assert np.abs(wrong - expected).max() > 0.05
    np.testing.assert_allclose(Scorer.from_pretrained(folder).score(TEXTS, WORDS[:2]), expected, atol=1e-4)


def test_an_input_that_cannot_be_built_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "_LOOKUPS", {})
    with pytest.raises(InputError, match=r"scores would be wrong.*input_shape_ids"):
        Scorer.from_pretrained(save_rocbert(tmp_path)).score(TEXTS, WORDS)


@pytest.fixture
def wrong_attention(monkeypatch):
    attend = packed.Packed.attend
    monkeypatch.setattr(packed.Packed, "attend", lambda *given, **more: -attend(*given, **more))
    monkeypatch.setattr(shared_prefix.Tree, "attend", lambda tree, query, *given, **more: query)


@pytest.fixture
def missing_operator(monkeypatch):
    monkeypatch.setattr(hardware, "faster_with_onednn", lambda dtype: True)
    monkeypatch.delattr(linear, "_product")


@pytest.mark.parametrize("fault", ["wrong_attention", "missing_operator"])
def test_a_broken_fast_path_gives_way_to_one_that_is_right(tmp_path, tiny_readers, request, caplog, fault):
    masked, causal = tiny.save(tmp_path / "masked"), tiny.save_causal(tmp_path / "causal")
    pairs, options = [("It rained all day.", "We left.")], LocalOptions(cache=False)
    entailed = open_entailer(tiny_readers["entailment"], options).score(pairs).log_probs
    assert "fast path" not in caplog.text
    request.getfixturevalue(fault)
    for folder, expected, plain in (
        (masked, plain_scores(masked, TEXTS, WORDS), GeneralForward),
        (causal, plain_causal_scores(causal, TEXTS, WORDS)["sentence"], CausalForward),
    ):
        scorer = Scorer.from_pretrained(folder)
        np.testing.assert_allclose(scorer.score(TEXTS, WORDS), expected, atol=1e-3)
        assert f"A fast path for {folder}" in caplog.text
        assert fault == "missing_operator" or isinstance(scorer._runner.engine.loaded().backend, plain)
    found = open_entailer(tiny_readers["entailment"], options).score(pairs).log_probs
    np.testing.assert_allclose(found, entailed, atol=1e-4)
    assert f"A fast path for {tiny_readers['entailment']}" in caplog.text
    with pytest.raises(InputError, match=r"cannot run in int8, which (differs|fails)"):
        Scorer.from_pretrained(masked, dtype="int8", device="cpu").score(TEXTS, WORDS)


def test_a_cache_from_before_the_check_is_emptied_when_the_check_fails(tiny_model, own_cache, passes, request):
    Scorer.from_pretrained(tiny_model).score(TEXTS[:1], ["so"])
    with closing(sqlite3.connect(*own_cache.glob("*/*.sqlite"))) as database:
        database.execute("PRAGMA user_version = 0")
    request.getfixturevalue("wrong_attention")
    with pytest.raises(InputError, match="They are deleted"):
        Scorer.from_pretrained(tiny_model).score(TEXTS, ["so"])
    passes.clear()
    for _ in range(2):
        scores = Scorer.from_pretrained(tiny_model).score(TEXTS, ["so"])
    np.testing.assert_allclose(scores, plain_scores(tiny_model, TEXTS, ["so"]), atol=1e-4)
    assert len(passes) == len(TEXTS), "all are computed again, and then cached"
