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
LIMITS = sorted({63, int8.weight_limit()})


def score(model, dtype="int8", texts=TEXTS, cache=False):
    return Scorer.from_pretrained(model, dtype=dtype, device="cpu", cache=cache).score(texts, WORDS)


@pytest.mark.parametrize("around", ["float32", "bfloat16"])
@pytest.mark.parametrize(("model_type", "family", "config"), [FAST[1], FAST[2], FAST[5], FAST[6]])
def test_int8_stays_near_float32(tmp_path, monkeypatch, model_type, family, config, around):
    model = tiny.save(tmp_path, model_type, family, **config)
    exact = score(model, "float32")
    monkeypatch.setattr(hardware, "floating_dtype", lambda dtype: around)
    assert 1e-4 < np.abs(score(model) - exact).mean() < 0.06


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("width", [128, 48, 20, 7])
def test_a_layer_of_any_width_is_within_three_percent_for_tokens_of_any_size(limit, width):
    torch.manual_seed(0)
    weight, x = torch.randn(24, width), torch.randn(4, width) * torch.tensor([[1e-6], [1], [1e6], [0]])
    found, exact = int8.Int8(Weights(weight, None), limit)(x), x @ weight.T
    assert ((found - exact).norm(dim=1) <= 0.03 * exact.norm(dim=1)).all()


@pytest.mark.parametrize("limit", LIMITS)
def test_an_outlying_channel_does_not_take_all_the_bits(limit):
    torch.manual_seed(0)
    weight, x = torch.randn(64, 128), torch.randn(32, 128)
    x[:, 5], weight[:, 5] = 100, 0
    step = 100 / 127
    unrotated = ((x / step).round() * step - x) @ weight.T
    # What is left is the outlier times the rounding of the weights.
    assert (int8.Int8(Weights(weight, None), limit)(x) - x @ weight.T).norm() < (
        0.4 if limit > 63 else 0.8
    ) * unrotated.norm()


def test_a_text_has_its_score_whatever_else_is_in_the_batch(tiny_model):
    np.testing.assert_allclose(score(tiny_model, texts=TEXTS[:1]), score(tiny_model)[:1], atol=0.01)


def test_without_vnni_the_integer_kernel_multiplies_the_largest_numbers_exactly():
    code = """
import torch
from connectives.harness.models.local import int8, linear
layer = int8.Int8(linear.Weights(torch.ones(256, 256), None), int8.weight_limit())
product = layer.multiply(torch.full((99, 256), 255, dtype=torch.uint8), torch.float32)
print(int8.weight_limit(), round(float(product.min())))
"""
    limited = {**os.environ, "ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=limited, text=True).split() == ["63", "32512"]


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
