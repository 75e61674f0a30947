import numpy as np
import pytest
import torch
import transformers

from connectives import Scorer
from connectives.harness.models.local import hardware
from connectives.harness.models.local.plain import GeneralForward
from tests import tiny
from tests.models.plain import FAST, GENERAL, LONG, SHORT, TEXTS, plain_scores

CONNECTIVES = ["so", "but", "as a result", "as we", "zebra"]


@pytest.mark.parametrize(("model_type", "family", "config"), FAST + GENERAL)
def test_scores_equal_a_plain_forward_pass(tmp_path, model_type, family, config):
    model = tiny.save(tmp_path, model_type, family, **config)
    scorer = Scorer.from_pretrained(model, dtype="float32", device="cpu")
    expected = plain_scores(model, TEXTS, CONNECTIVES)
    np.testing.assert_allclose(scorer.score(TEXTS, CONNECTIVES), expected, atol=1e-3, rtol=0)
    assert np.abs(expected[0] - expected[2]).max() > 0.01, "the model ignores its input, so this proves nothing"
    assert isinstance(scorer._runner.engine.loaded()[1], GeneralForward) == ((model_type, family, config) in GENERAL)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this build of torch has no oneDNN")
@pytest.mark.parametrize("onednn", [False, True])
@pytest.mark.parametrize(("model_type", "family", "config"), [FAST[0], FAST[5], FAST[6]])
def test_either_matmul_library_gives_the_same_scores(tmp_path, monkeypatch, model_type, family, config, onednn):
    monkeypatch.setattr(hardware, "faster_with_onednn", lambda dtype: onednn)
    model = tiny.save(tmp_path, model_type, family, **config)
    scorer = Scorer.from_pretrained(model, dtype="float32", device="cpu", cache=False)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        scores = scorer.score(TEXTS, CONNECTIVES)
    assert any(event.name == "mkldnn::_linear_pointwise" for event in profile.events()) == onednn
    np.testing.assert_allclose(scores, plain_scores(model, TEXTS, CONNECTIVES), atol=1e-3, rtol=0)


@pytest.mark.parametrize(("model_type", "family", "config"), [FAST[0], FAST[5], GENERAL[1]])
def test_vectors_and_top_tokens_are_those_at_the_mask(tmp_path, model_type, family, config):
    folder = tiny.save(tmp_path, model_type, family, **config)
    scores = Scorer.from_pretrained(folder, dtype="float32").read(
        [LONG, SHORT], ["as a result"], top_words=True, vectors=True
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder)
    inputs = tokenizer(SHORT.replace("[MASK]", tokenizer.mask_token), return_tensors="pt")
    mask = inputs["input_ids"] == tokenizer.mask_token_id
    with torch.no_grad():
        np.testing.assert_allclose(scores.vectors[1], model.base_model(**inputs)[0][mask][0], atol=1e-4)
        likeliest = model(**inputs).logits[mask][0].topk(5).indices.tolist()
    assert [word for word, _ in scores.top_words[1]] == [tokenizer.decode([token]).strip() for token in likeliest]


@pytest.mark.parametrize(("model_type", "family", "config"), [FAST[2], FAST[5], GENERAL[1]])
def test_bfloat16_stays_near_float32(tmp_path, model_type, family, config):
    model = tiny.save(tmp_path, model_type, family, **config)
    exact, rough = (Scorer.from_pretrained(model, dtype=d).score(TEXTS, ["so", "but"]) for d in ("float32", "bfloat16"))
    assert 0 < np.abs(exact - rough).max() < 0.25


def test_bfloat16_does_not_round_large_logits_into_ties(tmp_path):
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny.save(tmp_path / "usual"))
    model.get_output_embeddings().bias.data += 4096  # where bfloat16 has steps of 32
    model.save_pretrained(tmp_path / "large")
    tiny.tokenizer("wordpiece").save_pretrained(tmp_path / "large")
    scores = Scorer.from_pretrained(tmp_path / "large", dtype="bfloat16").score(TEXTS, ["so", "but"])
    assert (scores[:, 0] != scores[:, 1]).all()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(("model_type", "family", "config"), [FAST[2], FAST[6], GENERAL[1]])
def test_a_gpu_is_chosen_and_gives_the_scores_of_the_cpu(tmp_path, model_type, family, config):
    model = tiny.save(tmp_path, model_type, family, **config)
    scorer = Scorer.from_pretrained(model, dtype="float32")
    assert scorer.device == "cuda"
    np.testing.assert_allclose(scorer.score(TEXTS, CONNECTIVES), plain_scores(model, TEXTS, CONNECTIVES), atol=1e-3)


@pytest.mark.real_model
def test_modernbert_equals_a_plain_forward_pass_on_a_short_and_a_long_text():
    name, texts = "answerdotai/ModernBERT-base", ["Rain [MASK] sun", LONG]
    scorer = Scorer.from_pretrained(name, dtype="float32")
    assert [len(ids) for ids in scorer._tokenizer.tokenizer(texts)["input_ids"]] == [5, 303]
    np.testing.assert_allclose(scorer.score(texts, ["but"]), plain_scores(name, texts, ["but"]), atol=1e-3, rtol=0)
