import pytest
import torch

from connectives import InputError, Scorer
from connectives.harness.models.local import hardware
from connectives.harness.models.local.packed import Packed, PaddedStretch
from connectives.harness.models.passes import Pass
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
