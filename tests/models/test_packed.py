import numpy as np
import pytest
import torch
import transformers

from connectives import InputError, Scorer
from connectives.harness.models.local import hardware
from connectives.harness.models.local.architectures import ENTAILMENT
from connectives.harness.models.local.packed import Packed, PackedBert, PaddedStretch
from connectives.harness.models.local.runner import Runner
from connectives.harness.models.options import LocalOptions
from connectives.harness.models.passes import Pass, Request
from tests import tiny

LENGTHS = [120, 97, 96, 81, 33, 32, 32, 17, 16, 5, 3]


@pytest.mark.parametrize("window", [None, 4])
@pytest.mark.parametrize("at_masks", [False, True])
def test_padding_for_attention_changes_nothing(monkeypatch, window, at_masks):
    monkeypatch.setattr(hardware, "faster_with_onednn", lambda dtype: dtype == torch.bfloat16)
    passes = [Pass((0,) * length, length // 3) for length in LENGTHS]
    plain, padded = (Packed(passes, 4, torch.device("cpu"), dtype) for dtype in (torch.float32, torch.bfloat16))
    assert [isinstance(one, PaddedStretch) for one in padded.stretches] == [False] * 2 + [True] * 4
    torch.manual_seed(0)
    query, key, value = torch.randn(sum(LENGTHS), 96).chunk(3, dim=1)
    query, key = query[plain.mask_rows] if at_masks else query, key.contiguous()
    torch.testing.assert_close(padded.attend(query, key, value, window), plain.attend(query, key, value, window))


def test_a_token_of_the_text_that_the_model_lacks_is_refused(tmp_path):
    words = tiny.tokenizer("wordpiece")
    words.add_tokens(["quagga"])
    words.save_pretrained(tiny.save(tmp_path))
    with pytest.raises(InputError, match="tokens that its model lacks"):
        Scorer.from_pretrained(tmp_path).score(["The quagga ran, [MASK] we left."], ["so"])


DEBERTA = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "share_att_key": True, "pooler_hidden_size": 32}


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize(
    ("model_type", "config", "fast"),
    [
        (
            "deberta-v2",
            DEBERTA | {"position_buckets": 16, "norm_rel_ebd": "layer_norm", "position_biased_input": False},
            True,
        ),
        ("deberta-v2", DEBERTA | {"max_relative_positions": 20}, True),
        ("roberta", {"type_vocab_size": 1}, True),
        ("deberta-v2", DEBERTA | {"share_att_key": False}, False),
    ],
)
def test_entailment_gives_the_scores_of_the_models_own_forward_pass(
    tmp_path, monkeypatch, model_type, config, fast, padded
):
    monkeypatch.setattr(hardware, "faster_with_onednn", lambda dtype: padded and torch.backends.mkldnn.is_available())
    auto, labels = transformers.AutoModelForSequenceClassification, {0: "neutral", 1: "entailment", 2: "contradiction"}
    folder = tiny.save(tmp_path, model_type, "bpe", auto=auto, id2label=labels, max_position_embeddings=128, **config)
    runner = Runner.open(folder, LocalOptions(dtype="float32", device="cpu", cache=False), ENTAILMENT)
    draw = np.random.default_rng(0)
    passes = [Pass(tuple(draw.integers(5, 200, length).tolist()), 0) for length in LENGTHS]
    [found] = runner.answer({one: Request(one, np.arange(3, dtype=np.int32), False) for one in passes})
    model = auto.from_pretrained(folder).requires_grad_(False)
    expected = torch.cat([model(torch.tensor([one.ids])).logits for one in found.passes]).log_softmax(1).flip(1)
    np.testing.assert_allclose(found.log_probs, expected, atol=1e-4)
    assert isinstance(runner.engine.loaded()[1], PackedBert) == fast
