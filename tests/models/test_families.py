"""Causal and T5-like models give what their own forward pass gives."""

import numpy as np
import pytest
import torch
import transformers

from connectives import InputError, Scorer
from connectives.harness.models.local import architectures, shared_prefix
from tests import tiny
from tests.models.plain import plain_causal_scores, plain_infill_scores, written

TEXTS = [
    "It rained all day, and the river rose, [MASK] we left early, and nobody was hurt.",
    "It rained all day. [MASK], shops lose their customers.",
    "[MASK] we left.",
    "We go [MASK]",
]
WORDS = ["so", "as a result", "as we"]
WINDOW = {"sliding_window": 4}
MIXED = {**WINDOW, "layer_types": ["sliding_attention", "full_attention", "sliding_attention"]}
SHARED = {
    "cohere": {},
    "gemma": {},
    "gemma2": {**WINDOW, "attn_logit_softcapping": 0.5, "final_logit_softcapping": 3.0},
    "gemma3_text": MIXED,
    "gpt2": {"scale_attn_by_inverse_layer_idx": True},
    "gpt_neox": {},
    "granite": {"logits_scaling": 2.0, "attention_multiplier": 0.2},
    "llama": {"family": "gpt2-bos"},
    "mistral": WINDOW,
    "mixtral": {**WINDOW, "num_local_experts": 3},
    "olmo": {},
    "olmo2": {},
    "olmo3": MIXED,
    "opt": {"ffn_dim": 64, "word_embed_proj_dim": 16},
    "phi": {},
    "phi3": WINDOW,
    "qwen2": {**MIXED, "use_sliding_window": True},
    "qwen3": {**MIXED, "use_sliding_window": True},
    "qwen3_moe": {**WINDOW, "use_sliding_window": True, "num_experts": 8, "moe_intermediate_size": 16},
    "smollm3": {**MIXED, "use_sliding_window": True, "no_rope_layer_interval": 2},
    "starcoder2": WINDOW,
}
PLAIN = {
    "bert": {"is_decoder": True},
    "bloom": {},
    "falcon": {"alibi": True},
    "gpt_neo": {"attention_types": [[["global", "local", "global"], 1]], "num_layers": 3, "window_size": 4},
    "lfm2": {"layer_types": ["conv", "full_attention", "conv"]},
    "llama": {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}},
    "mamba": {"state_size": 4},
    "rwkv": {},
}


def test_every_architecture_on_the_fast_path_is_tested():
    assert set(SHARED) == shared_prefix.SHARING_TYPES


@pytest.mark.parametrize(
    ("model_type", "config", "fast"),
    [(*one, True) for one in SHARED.items()] + [(*one, False) for one in PLAIN.items()],
)
def test_causal_scores_equal_a_plain_forward_pass(tmp_path, model_type, config, fast):
    model = tiny.save_causal(tmp_path, model_type, **config)
    for method, expected in plain_causal_scores(model, TEXTS, WORDS).items():
        scorer = Scorer.from_pretrained(model, method=method, cache=False)
        np.testing.assert_allclose(scorer.score(TEXTS, WORDS), expected, atol=1e-3, rtol=0)
        assert np.abs(expected[0] - expected[3]).max() > 0.01, "the model ignores its input, so this proves nothing"
    assert isinstance(scorer._runner.engine.loaded()[1], shared_prefix.SharedPrefix) == fast


def test_a_long_continuation_keeps_its_precision(tmp_path):
    model, texts = tiny.save_causal(tmp_path), ["It rained, [MASK]" + " we left early, and the river rose." * 100]
    expected = plain_causal_scores(model, texts, WORDS)["sentence"]
    np.testing.assert_allclose(Scorer.from_pretrained(model).score(texts, WORDS), expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("model_type", ["t5", "mt5", "umt5"])
def test_infill_equals_a_plain_forward_pass(tmp_path, model_type):
    if model_type == "umt5" and transformers.__version__.startswith("5.17."):
        pytest.skip("UMT5 is refused with this transformers")
    model, texts = tiny.save_t5(tmp_path, model_type), [TEXTS[0], *TEXTS[2:]]
    scorer = Scorer.from_pretrained(model)
    assert scorer.method == "infill"
    np.testing.assert_allclose(scorer.score(texts, WORDS), plain_infill_scores(model, texts, WORDS), atol=1e-3, rtol=0)


def test_umt5_is_refused_where_its_decoder_would_see_ahead(tmp_path, monkeypatch):
    model = tiny.save_t5(tmp_path, "umt5")
    monkeypatch.setattr(architectures.transformers, "__version__", "5.17.0")
    with pytest.raises(InputError, match="pip install -U transformers"):
        Scorer.from_pretrained(model)


@pytest.mark.parametrize("model_type", ["bart", "mbart"])
def test_bart_gets_one_mask_for_a_whole_connective(tmp_path, model_type):
    sizes = {"decoder_layers": 2, "decoder_attention_heads": 4, "encoder_ffn_dim": 64, "decoder_ffn_dim": 64}
    folder = tiny.save(tmp_path, model_type, "bpe", max_position_embeddings=40, **sizes)
    model, tokenizer = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder), tiny.tokenizer("bpe")
    texts, expected = [TEXTS[0], *TEXTS[2:]], []
    for text, word in ((one, word) for one in texts for word in written(WORDS, one.split("[MASK]")[0])):
        left, right = text.split("[MASK]")
        start, end = (len(tokenizer(part)["input_ids"]) - 1 for part in (left.rstrip(), left + word))
        labels = torch.tensor([tokenizer(left + word + right)["input_ids"]])
        logits = model(**tokenizer(f"{left}<mask>{right}", return_tensors="pt"), labels=labels).logits
        expected.append(logits[0].log_softmax(-1)[range(start, end), labels[0, start:end]].sum().item())
    scorer = Scorer.from_pretrained(folder)
    np.testing.assert_allclose(scorer.score(texts, WORDS).ravel(), expected, atol=1e-3, rtol=0)
    assert scorer.read(["we left early " * 40 + "[MASK]"], WORDS).trimmed.all()


@pytest.mark.parametrize(("save", "length"), [(tiny.save_t5, 512), (lambda to: tiny.save_causal(to, "bloom"), 2048)])
def test_a_model_that_states_no_length_has_long_texts_trimmed(tmp_path, passes, save, length):
    scores = Scorer.from_pretrained(save(tmp_path)).read([TEXTS[0], "we left early " * 900 + "[MASK] we go"], ["so"])
    assert scores.trimmed.tolist() == [False, True]
    assert length - 2 < max(len(one.ids) for one in passes) <= length


@pytest.mark.real_model
@pytest.mark.parametrize("name", ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_real_causal_models_equal_a_plain_forward_pass(name):
    texts, words = TEXTS[1:3], WORDS[:2]
    for method, expected in plain_causal_scores(name, texts, words).items():
        scores = Scorer.from_pretrained(name, method=method, dtype="float32").score(texts, words)
        np.testing.assert_allclose(scores, expected, atol=1e-3, rtol=0)


@pytest.mark.real_model
def test_t5_small_equals_a_plain_forward_pass():
    name, texts = "google-t5/t5-small", [TEXTS[0], TEXTS[2]]
    scores = Scorer.from_pretrained(name, dtype="float32").score(texts, WORDS)
    np.testing.assert_allclose(scores, plain_infill_scores(name, texts, WORDS), atol=1e-3, rtol=0)
