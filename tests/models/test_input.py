import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from connectives import InputError, Scorer
from connectives.harness.models.gaps import as_gaps
from connectives.harness.models.loading import open_entailer
from connectives.harness.models.local import checkpoint, hardware
from connectives.harness.models.local.methods import Question, trim
from connectives.harness.models.options import LocalOptions
from connectives.harness.models.passes import Pass, Request, rounds
from tests import tiny

TEXT = "It rained, [MASK] we left."
FAMILIES = {"wordpiece": "bert", "bpe": "roberta", "sentencepiece": "xlm-roberta"}


@pytest.fixture(scope="module")
def scorers(tmp_path_factory):
    return {
        family: Scorer.from_pretrained(
            tiny.save(tmp_path_factory.mktemp(family), model_type, family, max_position_embeddings=64), dtype="float32"
        )
        for family, model_type in FAMILIES.items()
    }


@pytest.mark.parametrize(("family", "token"), [("wordpiece", "but"), ("bpe", "Ġbut"), ("sentencepiece", "▁but")])
def test_a_connective_is_the_word_and_not_a_piece(scorers, family, token):
    assert scorers[family].spell("but") == [token]


def test_a_tuple_scores_like_the_text_with_a_placeholder(scorers):
    texts = [
        TEXT,
        ("It rained,", "we left."),
        ("It rained, ", " we left."),
        "We go. [MASK], it is",
        ("We go.", ", it is"),
    ]
    scores = scorers["bpe"].score(texts, ["so", "as a result"])
    assert (scores[:3] == scores[0]).all()
    assert (scores[3] == scores[4]).all()
    assert (scores[0] != scores[3]).all()


@pytest.mark.parametrize("family", FAMILIES)
def test_special_tokens_in_a_clause_stay_text(scorers, family):
    encoder = scorers[family]._tokenizer
    special = encoder.tokenizer.all_special_tokens
    gaps = list(as_gaps([(f"we {' '.join(special)} go", f"it{special[-1]} [MASK]")]))
    [[((left, right), _)]] = encoder.cuts(gaps, Question(()))
    assert not set(left + right) & set(encoder.tokenizer.all_special_ids)
    assert encoder.tokenizer.mask_token in encoder.tokenizer.decode(left).replace(" ", "")


@pytest.mark.parametrize("family", FAMILIES)
def test_long_texts_lose_their_far_ends_and_are_counted(scorers, family, caplog):
    near = "we go " * 40 + "[MASK]" + " it rained" * 40
    scores = scorers[family].read([f"Cities should {near} early", near, TEXT], ["so", "as a result"])
    assert scores.trimmed.tolist() == [True, True, False]
    np.testing.assert_allclose(scores.log_probs[0], scores.log_probs[1], atol=1e-5)
    assert "2 of 3 texts are too long" in caplog.text


def test_a_short_side_is_kept_whole_when_the_other_is_trimmed():
    assert trim(([7, 8], list(range(10, 200))), 61) == ([7, 8], list(range(10, 69)))


@pytest.mark.parametrize(
    "typed",
    [
        "الدُّنْيَا أَمْطَرَتْ، [MASK] مِشِينَا.",
        "الدنـــيا أمطـرت، [MASK] مشينـا.",
        "\u200fالدنيا أمطرت،\u200f [MASK] \u202bمشينا.\u202c",
        unicodedata.normalize("NFD", "الدنيا أمطرت، [MASK] مشينا."),
        "ﺍﻟﺪﻧﻴﺎ أمطرت، [MASK] مشينا.",
    ],
)
@pytest.mark.parametrize("family", FAMILIES)
def test_arabic_scores_the_same_however_it_is_typed(scorers, family, typed):
    clean = scorers[family].score(["الدنيا أمطرت، [MASK] مشينا."], ["لكن", "عشان كده"])
    assert (scorers[family].score([typed], ["لَكِنْ", "عشـان\u200f كده"]) == clean).all()


def test_no_texts_give_no_rows(scorers):
    assert scorers["bpe"].score([], ["so", "but"]).shape == (0, 2)


@pytest.mark.parametrize(
    ("texts", "connectives", "message"),
    [
        (["It rained <mask> we left."], ["so"], "Text 1 has no"),
        ([TEXT, "[MASK] and [MASK]"], ["so"], "Text 2 has 2"),
        ([None], ["so"], "Give a string"),
        (TEXT, ["so"], "as lists"),
        ([TEXT], "so", "as lists"),
        ([TEXT], [" "], "is empty"),
        ([TEXT], ["但是"], "unknown token"),
        ([TEXT], ["so " * 40], "the limit is 32"),
        (["[MASK]" + "a" * 1_000_001], ["so"], "1,000,000 characters"),
    ],
)
def test_bad_input_is_named(scorers, texts, connectives, message):
    with pytest.raises(InputError, match=message):
        scorers["wordpiece"].score(texts, connectives)


def test_a_model_of_another_kind_is_refused(tmp_path):
    transformers.ViTConfig().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="not a masked, causal or T5-like language model"):
        Scorer.from_pretrained(tmp_path)


@pytest.mark.parametrize(
    ("model_type", "auto"),
    [("electra", transformers.AutoModelForPreTraining), ("bert", transformers.AutoModelForSequenceClassification)],
)
def test_a_checkpoint_with_no_lm_head_is_refused(tmp_path, model_type, auto):
    with pytest.raises(InputError, match="no trained masked-LM head"):
        Scorer.from_pretrained(tiny.save(tmp_path, model_type, auto=auto)).score([TEXT], ["so"])


def test_a_folder_with_no_tokenizer_is_refused(tmp_path):
    for file in Path(tiny.save(tmp_path)).glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InputError, match="tokenizer"):
        Scorer.from_pretrained(tmp_path)


def test_nan_scores_are_an_error(tmp_path):
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny.save(tmp_path / "whole"))
    model.cls.predictions.transform.dense.weight.data[0, 0] = torch.nan
    model.save_pretrained(tmp_path / "nan")
    tiny.tokenizer("wordpiece").save_pretrained(tmp_path / "nan")
    with pytest.raises(InputError, match="NaN"):
        Scorer.from_pretrained(tmp_path / "nan").score([TEXT], ["so"])


@pytest.mark.parametrize("name", ["nobody/no-such-model", "./no/such/folder"])
def test_a_model_that_does_not_exist_is_named(name, monkeypatch):
    download = checkpoint.hf_hub_download
    monkeypatch.setattr(checkpoint, "hf_hub_download", lambda *a, **k: download(*a, **k, local_files_only=True))
    with pytest.raises(InputError, match=f"Found no model '{name}'"):
        Scorer.from_pretrained(name)


def test_remote_code_runs_only_on_request(tmp_path, monkeypatch):
    monkeypatch.setattr(transformers.dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "modules"))
    folder = Path(tiny.save(tmp_path / "custom"))
    expected = Scorer.from_pretrained(folder).score([TEXT], ["so"])
    (folder / "own.py").write_text(
        "import transformers\n"
        f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "class Config(transformers.BertConfig):\n    model_type = 'own'\n"
        "class Model(transformers.BertForMaskedLM):\n    config_class = Config\n"
    )
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForMaskedLM": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="`trust_remote_code=True`"):
        Scorer.from_pretrained(folder)
    assert not (tmp_path / "ran").exists()
    scores = Scorer.from_pretrained(folder, trust_remote_code=True).score([TEXT], ["so"])
    np.testing.assert_allclose(scores, expected, atol=0.1)
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(("flags", "dtype"), [({"avx2": True}, "float32"), ({"avx512_bf16": True}, "bfloat16")])
def test_auto_takes_bfloat16_only_where_the_cpu_has_it_and_is_no_default(tiny_model, monkeypatch, flags, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: flags)
    assert hardware.choose_dtype("auto", "cpu") == dtype
    assert Scorer.from_pretrained(tiny_model, device="cpu").dtype == "float32"


@pytest.mark.parametrize("options", [{"dtype": "int4"}, {"device": "abacus"}, {"device": "cuda:99"}, {"threads": 0}])
def test_impossible_hardware_is_named(tiny_model, options):
    with pytest.raises(InputError, match=str(*options.values())):
        Scorer.from_pretrained(tiny_model, **options)


@given(st.lists(st.integers(1, 60), max_size=200), st.integers(64, 500), st.integers(1, 5))
def test_rounds_hold_each_pass_once_in_shards_balanced_by_tokens(lengths, budget, processes):
    requests = [Request(Pass((number,) * length, 0), None, False) for number, length in enumerate(lengths)]
    planned = rounds(requests, budget, processes)
    batches = [batch for one in planned for batch in one]
    assert all(len(one) == processes for one in planned)
    assert sorted(request.input for batch in batches for request in batch) == [request.input for request in requests]
    for batch in batches:
        tokens = sum(len(request.input.ids) for request in batch)
        assert abs(tokens - sum(lengths) / len(batches)) <= max(lengths)
        assert tokens <= budget + max(lengths)


def test_text_that_the_model_cannot_read_is_marked_and_warned_of(scorers, caplog):
    scores = scorers["wordpiece"].read([TEXT, "下雨了 [MASK] 我们走了", TEXT], ["so"])
    assert scores.unreadable.tolist() == [False, True, False]
    assert "1 of 3 texts are largely unknown tokens" in caplog.text


def test_an_entailment_model_marks_a_premise_that_it_cannot_read(tiny_readers):
    pairs = [(premise, "Cities should ban cars, and we left early.") for premise in ("It rained.", "下雨了")]
    assert open_entailer(tiny_readers["entailment"], LocalOptions()).score(pairs).unreadable.tolist() == [False, True]
