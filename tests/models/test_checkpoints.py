"""Large models, adapters, and architectures that need care."""

import gc
import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from connectives import InputError, Scorer
from connectives.harness.models.local import checkpoint as adapters
from connectives.harness.models.local import hardware
from connectives.harness.models.local.processes import ProcessGroup
from tests import tiny
from tests.models.plain import plain_causal_scores

TEXTS, WORDS = ["It rained, [MASK] we left.", "The river rose, [MASK] nobody was hurt."], ["so", "in fact"]
SAVE = {"masked": tiny.save, "causal": tiny.save_causal, "t5": tiny.save_t5}


def edit_config(folder, **changes):
    path = Path(folder, "config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("family", SAVE)
def test_a_model_spread_over_memory_and_disk_gives_the_same_scores(tmp_path, family, dtype):
    model = SAVE[family](tmp_path)
    expected = Scorer.from_pretrained(model, dtype="float32").score(TEXTS, WORDS)
    for device_map in ("auto", {"": "disk"}):
        scorer = Scorer.from_pretrained(model, dtype=dtype, device_map=device_map, cache=False)
        np.testing.assert_allclose(scorer.score(TEXTS, WORDS), expected, atol=1e-3 if dtype == "float32" else 0.5)
    assert all(weight.is_meta for weight in scorer._runner.engine.loaded()[0].parameters())


def test_offloaded_weights_go_with_their_model(tiny_model, own_cache):
    scorer = Scorer.from_pretrained(tiny_model, device_map={"": "disk"})
    scorer.score(TEXTS, WORDS)
    assert list(own_cache.glob("offload-*"))
    scorer.unload()
    gc.collect()
    assert not list(own_cache.glob("offload-*"))


def test_a_device_map_that_cannot_work_is_refused(tiny_model):
    with pytest.raises(InputError, match="balanced"):
        Scorer.from_pretrained(tiny_model, device_map="gpus")
    with pytest.raises(InputError, match="Start one process"):
        Scorer.from_pretrained(tiny_model, device_map="auto", device=ProcessGroup("cpu", ["one", "other"]))


@pytest.mark.parametrize("family", SAVE)
def test_an_adapter_scores_as_its_merged_model(tmp_path, family):
    peft = pytest.importorskip("peft")
    base = SAVE[family](tmp_path / "base")
    plain = Scorer.from_pretrained(base)
    model = getattr(transformers, plain._runner.engine.checkpoint.family.auto_class).from_pretrained(base)
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    adapted = peft.get_peft_model(model, peft.LoraConfig(init_lora_weights=False))
    adapted.save_pretrained(tmp_path / "adapter")
    live = Scorer.from_model(adapted, tokenizer).score(TEXTS, WORDS)
    expected = Scorer.from_model(adapted.merge_and_unload(), tokenizer).score(TEXTS, WORDS)
    assert np.abs(expected - plain.score(TEXTS, WORDS)).max() > 0.01
    for scores in (live, Scorer.from_pretrained(tmp_path / "adapter").score(TEXTS, WORDS)):
        np.testing.assert_allclose(scores, expected, atol=1e-3)
    with pytest.raises(InputError, match="merge the adapter"):
        Scorer.from_pretrained(tmp_path / "adapter", device_map={"": "disk"}, cache=False).score(TEXTS, WORDS)
    SAVE[family](tmp_path / "base", seed=1)
    assert np.abs(Scorer.from_pretrained(tmp_path / "adapter").score(TEXTS, WORDS) - expected).max() > 0.01


@pytest.mark.parametrize("layers", [["q_proj", "v_proj"], ["lm_head"]])
def test_an_activated_adapter_scores_as_its_own_forward_pass(tmp_path, layers):
    peft = pytest.importorskip("peft")
    base, tokenizer = tiny.save_causal(tmp_path / "base"), tiny.tokenizer("gpt2")
    invocation = tokenizer(" rained")["input_ids"]  # only the first text has it
    config = peft.LoraConfig(
        task_type="CAUSAL_LM", target_modules=layers, init_lora_weights=False, alora_invocation_tokens=invocation
    )
    adapted = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(base), config).eval()
    adapted.save_pretrained(tmp_path / "adapter")
    expected = plain_causal_scores(base, TEXTS, WORDS, adapted)["sentence"]
    change = np.abs(expected - Scorer.from_pretrained(base).score(TEXTS, WORDS)).max(axis=1)
    assert change[0] > 0.01 > change[1]
    for scorer in (Scorer.from_model(adapted, tokenizer), Scorer.from_pretrained(tmp_path / "adapter")):
        np.testing.assert_allclose(scorer.score(TEXTS, WORDS), expected, atol=1e-3)
    with pytest.raises(InputError, match="PeftModel"):
        Scorer.from_model(adapted.get_base_model(), tokenizer)


@pytest.mark.parametrize(
    ("padding", "tied", "training"),
    [
        (None, True, lambda token: {}),
        (64, False, lambda token: {"modules_to_save": ["embed_tokens", "lm_head"]}),
        (64, True, lambda token: {"target_modules": ["embed_tokens", "q_proj"]}),
        (None, True, lambda token: {"trainable_token_indices": [token]}),
    ],
)
def test_an_adapter_with_added_tokens_loads_by_name(tmp_path, padding, tied, training):
    peft = pytest.importorskip("peft")
    base, tokenizer = tiny.save_causal(tmp_path / "base", tie_word_embeddings=tied), tiny.tokenizer("gpt2")
    model = transformers.AutoModelForCausalLM.from_pretrained(base)
    tokenizer.add_tokens(["river"])
    model.resize_token_embeddings(len(tokenizer), padding, mean_resizing=False)
    adapted = peft.get_peft_model(model, peft.LoraConfig(init_lora_weights=False, **training(len(tokenizer) - 1)))
    with torch.no_grad():
        for weight in (weight for weight in adapted.parameters() if weight.requires_grad):
            weight.add_(torch.randn_like(weight) * 0.1)
    for part in (adapted, tokenizer):
        part.save_pretrained(tmp_path / "adapter")
    expected = plain_causal_scores(tmp_path / "adapter", TEXTS, WORDS, adapted.eval())["sentence"]
    np.testing.assert_allclose(Scorer.from_pretrained(tmp_path / "adapter").score(TEXTS, WORDS), expected, atol=1e-3)


def test_weights_of_other_sizes_are_named(tmp_path):
    peft = pytest.importorskip("peft")
    model = transformers.AutoModelForCausalLM.from_pretrained(base := tiny.save_causal(tmp_path / "base"))
    peft.get_peft_model(model, peft.LoraConfig()).save_pretrained(tmp_path / "adapter")
    tiny.save_causal(base, hidden_size=16)
    with pytest.raises(InputError, match=r"size mismatch for \S+lora_A"):
        Scorer.from_pretrained(tmp_path / "adapter").score(TEXTS, WORDS)
    edit_config(base, hidden_size=32)
    with pytest.raises(InputError, match=r"such as lm_head\.weight"):
        Scorer.from_pretrained(base).score(TEXTS, WORDS)


def test_a_learnt_prompt_is_not_left_out(tmp_path):
    peft = pytest.importorskip("peft")
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny.save_causal(tmp_path / "base"))
    adapted = peft.get_peft_model(model, peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2))
    adapted.save_pretrained(tmp_path / "adapter")
    with pytest.raises(InputError, match="learnt prompt"):
        Scorer.from_model(torch.nn.DataParallel(adapted), tiny.tokenizer("gpt2"))
    with pytest.raises(InputError, match="learnt prompt"):
        Scorer.from_pretrained(tmp_path / "adapter").score(TEXTS, WORDS)


@pytest.mark.parametrize("bits", ["load_in_4bit", "load_in_8bit"])
def test_a_quantised_checkpoint_scores_as_its_own_forward_pass(tmp_path, bits):
    pytest.importorskip("bitsandbytes")
    folder = tiny.save_causal(tmp_path / "whole", hidden_size=64, head_dim=16)
    quantising = transformers.BitsAndBytesConfig(**{bits: True})
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, quantization_config=quantising, device_map="cpu")
    for part in (model, tiny.tokenizer("gpt2")):
        part.save_pretrained(tmp_path / "small")
    scores = Scorer.from_pretrained(tmp_path / "small", device="cpu").score(TEXTS, WORDS)
    np.testing.assert_allclose(scores, plain_causal_scores(folder, TEXTS, WORDS, model)["sentence"], atol=0.05)


def test_an_adapter_says_what_it_lacks(tmp_path, monkeypatch):
    config = tmp_path / "adapter_config.json"
    config.write_text("{}")
    with pytest.raises(InputError, match="names no base model"):
        Scorer.from_pretrained(tmp_path)
    config.write_text(json.dumps({"base_model_name_or_path": "a/b"}))
    monkeypatch.setattr(adapters, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install peft"):
        Scorer.from_pretrained(tmp_path)


@pytest.mark.parametrize(
    ("model_type", "config"),
    [("deberta-v2", {"legacy": False}), ("deberta", {"legacy": False}), ("fnet", {}), ("mra", {})],
)
def test_auto_keeps_float32_for_a_model_that_fails_in_bfloat16(tmp_path, monkeypatch, model_type, config):
    if "legacy" in config:
        pytest.importorskip("transformers", "5.20", "Earlier versions cannot build this model.")
    monkeypatch.setattr(hardware, "fast_at_bfloat16", lambda device: True)
    model = tiny.save(tmp_path, model_type, **config)
    scorer = Scorer.from_pretrained(model, dtype="auto")
    assert scorer.dtype == "float32"
    assert np.isfinite(scorer.score(TEXTS, WORDS)).all()
    with pytest.raises(InputError, match='`dtype="float32"`'):
        Scorer.from_pretrained(model, dtype="bfloat16")


def test_relative_positions_are_not_scored_as_absolute(tmp_path):
    edit_config(tiny.save(tmp_path), position_embedding_type="relative_key_query")
    with pytest.raises(InputError, match="relative positions"):
        Scorer.from_pretrained(tmp_path)


@pytest.mark.parametrize("save", [lambda folder: tiny.save(folder, "electra"), *SAVE.values()])
def test_a_model_that_returns_tuples_is_scored(tmp_path, save):
    scorer = Scorer.from_pretrained(save(tmp_path))
    expected = scorer.score(TEXTS, WORDS)
    edit_config(tmp_path, return_dict=False)
    model = getattr(transformers, scorer._runner.engine.checkpoint.family.auto_class).from_pretrained(tmp_path)
    for tuples in (Scorer.from_pretrained(tmp_path), Scorer.from_model(model, scorer._tokenizer.tokenizer)):
        np.testing.assert_allclose(tuples.score(TEXTS, WORDS), expected, atol=1e-4)
    assert model.config.return_dict is False


def test_xmod_needs_a_language(tmp_path):
    model = tiny.save(tmp_path, "xmod", "sentencepiece", languages=["en_XX", "ar_AR"])
    with pytest.raises(InputError, match=r"default_language.*en_XX, ar_AR"):
        Scorer.from_pretrained(model)
    scores = []
    for language in ("en_XX", "ar_AR"):
        edit_config(model, default_language=language)
        scores.append(torch.tensor(Scorer.from_pretrained(model).score(TEXTS, WORDS)))
    assert not torch.allclose(*scores)
