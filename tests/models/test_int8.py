import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from connectives import Scorer
from connectives.errors import InputError
from connectives.harness.models.local import hardware, int8
from connectives.harness.models.local.linear import Weights
from tests import tiny
from tests.models.plain import FAST, GENERAL, TEXTS

WORDS = ["so", "but"]
native = pytest.mark.skipif(not int8.is_native(), reason="needs VNNI or AMX")
KINDS = [int8.Int8, pytest.param(int8.NativeInt8, marks=native)]


def score(model, dtype="int8", texts=TEXTS, cache=False):
    return Scorer.from_pretrained(model, dtype=dtype, device="cpu", cache=cache).score(texts, WORDS)


@pytest.mark.parametrize("around", ["float32", "bfloat16"])
@pytest.mark.parametrize(("model_type", "family", "config"), [FAST[1], FAST[2], FAST[5], FAST[6]])
def test_int8_stays_near_float32(tmp_path, monkeypatch, model_type, family, config, around):
    model = tiny.save(tmp_path, model_type, family, **config)
    exact = score(model, "float32")
    monkeypatch.setattr(hardware, "floating_dtype", lambda dtype: around)
    assert 1e-4 < np.abs(score(model) - exact).mean() < 0.06


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [128, 48, 20, 7])
def test_a_layer_of_any_width_is_within_two_percent_for_tokens_of_any_size(kind, width):
    torch.manual_seed(0)
    weight, x = torch.randn(24, width), torch.randn(4, width) * torch.tensor([[1e-6], [1], [1e6], [0]])
    found, exact = kind(Weights(weight, None))(x), x @ weight.T
    assert ((found - exact).norm(dim=1) <= 0.02 * exact.norm(dim=1)).all()


@pytest.mark.parametrize("kind", KINDS)
def test_an_outlying_channel_does_not_take_all_the_bits(kind):
    torch.manual_seed(0)
    weight, x = torch.randn(64, 128), torch.randn(32, 128)
    x[:, 5], weight[:, 5] = 100, 0
    step = 100 / 127
    unrotated = ((x / step).round() * step - x) @ weight.T
    # What is left is the outlier times the rounding of the weights.
    assert (kind(Weights(weight, None))(x) - x @ weight.T).norm() < 0.4 * unrotated.norm()


def test_a_text_has_its_score_whatever_else_is_in_the_batch(tiny_model):
    np.testing.assert_allclose(score(tiny_model, texts=TEXTS[:1]), score(tiny_model)[:1], atol=0.01)


@native
def test_without_vnni_it_warns_and_gives_the_same_scores(tiny_model, monkeypatch, caplog):
    expected = score(tiny_model)
    assert "not be faster" not in caplog.text
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    np.testing.assert_allclose(score(tiny_model), expected, atol=0.01)
    assert "int8 will not be faster" in caplog.text


@native
def test_kernels_that_saturate_are_not_used():
    code = "from connectives.harness.models.local import int8; print(int8.is_native())"
    limited = {**os.environ, "ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=limited, text=True).strip() == "False"


def test_the_cache_keeps_int8_apart(tiny_model, own_cache):
    exact, rough = score(tiny_model, "float32", cache=True), score(tiny_model, cache=True)
    assert (exact != rough).all()
    assert (score(tiny_model, "float32", cache=True) == exact).all()
    assert Scorer.from_pretrained(tiny_model, dtype="int8", device="cpu").dtype == "int8"


def test_auto_never_takes_int8(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_vnni": True, "amx_int8": True})
    assert hardware.choose_dtype("auto", "cpu") == "float32"


@pytest.mark.parametrize(("model_type", "family", "config"), GENERAL[:2])
def test_other_models_are_refused(tmp_path, model_type, family, config):
    with pytest.raises(InputError, match="cannot run in int8"):
        score(tiny.save(tmp_path, model_type, family, **config))


def test_a_gpu_or_a_device_map_is_refused(tiny_model):
    with pytest.raises(InputError, match="int8 is for CPUs"):
        hardware.choose_dtype("int8", "cuda")
    with pytest.raises(InputError, match="device_map"):
        Scorer.from_pretrained(tiny_model, dtype="int8", device="cpu", device_map="auto")
