import pickle
import random

import accelerate
import numpy as np
import pytest
import torch
import transformers
from sklearn.base import clone
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard
from torch.distributed.tensor import DTensor, init_device_mesh

import connectives
from connectives import InputError, Scorer, StanceClassifier, load_corpus
from tests import tiny

TEXTS, WORDS = ["It rained, [MASK] we left.", "The river rose, [MASK] nobody was hurt."], ["so", "in fact"]


@pytest.fixture
def live(tiny_model):
    return transformers.AutoModelForMaskedLM.from_pretrained(tiny_model), transformers.AutoTokenizer.from_pretrained(
        tiny_model
    )


def step(model, tokenizer):
    batch = tokenizer("It rained all day.", return_tensors="pt")
    model(**batch, labels=batch["input_ids"]).loss.backward()
    torch.optim.SGD(model.parameters(), lr=0.1).step()


def test_it_sees_the_weights_of_each_moment(live, tiny_model, tmp_path, own_cache):
    scorer = Scorer.from_model(*live)
    revision, before = scorer.revision, scorer.score(TEXTS, WORDS)
    step(*live)
    after = scorer.score(TEXTS, WORDS)
    assert (scorer.revision != revision, np.abs(after - before).min() > 1e-3, own_cache.exists()) == (True, True, False)
    for part in live:
        part.save_pretrained(tmp_path / "later")
    for folder, scores in ((tiny_model, before), (tmp_path / "later", after)):
        np.testing.assert_allclose(Scorer.from_pretrained(folder).score(TEXTS, WORDS), scores, atol=1e-4)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_whole_run_leaves_no_trace_in_training(live, dtype):
    model, tokenizer = live
    scorer = Scorer.from_model(torch.nn.DataParallel(model).cpu(), tokenizer, name="step-1")
    model.to(dtype).train().bert.embeddings.eval()
    step(model, tokenizer)

    def state():
        modules = [(one.training, len(one._forward_hooks), len(one._forward_pre_hooks)) for one in model.modules()]
        weights = [(one.dtype, one.requires_grad, one.tolist(), one.grad.tolist()) for one in model.parameters()]
        return modules, weights, torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1].tolist()

    before = state()
    results = connectives.run(scorer, task=["en", "sample"], limit=8)
    assert state() == before
    assert (results[0].system, results[0].provenance["dtype"]) == ("step-1", str(dtype).removeprefix("torch."))
    assert (scorer.score(TEXTS, WORDS) == scorer.score(TEXTS, WORDS)).all(), "dropout is off"
    step(model, tokenizer)


def test_a_model_in_place_of_a_name_points_to_from_model(live):
    for call in (
        Scorer.from_pretrained,
        connectives.run,
        lambda model: StanceClassifier(model).fit([("a", "b")] * 2, [0, 1]),
    ):
        with pytest.raises(InputError, match=r"Scorer\.from_model"):
            call(live[0])
    with pytest.raises(InputError, match="no language-model head"):
        Scorer.from_model(live[0].bert, live[1])
    with pytest.raises(InputError, match="from_pretrained"):
        Scorer.from_model("bert", live[1])


def test_a_classifier_on_it_asks_for_the_model_and_notices_other_weights(live, tiny_model, tmp_path, caplog):
    rows, scorer = load_corpus("sample")["test"].to_pandas()[:20], Scorer.from_model(*live)
    fitted = clone(StanceClassifier(scorer)).fit(rows)
    assert fitted.model is scorer
    fitted.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="`model=`"):
        StanceClassifier.from_pretrained(tmp_path)
    for model in (scorer, tiny_model):
        loaded = StanceClassifier.from_pretrained(tmp_path, model=model)
        assert loaded.predict_proba(rows) == pytest.approx(fitted.predict_proba(rows), abs=1e-3)
    assert "Cannot check" in caplog.text
    step(*live)
    with pytest.raises(InputError, match="not those that the classifier was fitted on"):
        fitted.predict(rows)


def test_a_scorer_can_be_pickled_and_ignores_a_surrounding_autocast(tiny_model):
    scorer = Scorer.from_pretrained(tiny_model, cache=False)
    expected = scorer.score(TEXTS, WORDS)
    with torch.autocast("cpu"):
        np.testing.assert_allclose(pickle.loads(pickle.dumps(scorer)).score(TEXTS, WORDS), expected, atol=1e-5)


FAMILIES = [
    (tiny.save, transformers.AutoModelForMaskedLM),
    (tiny.save_causal, transformers.AutoModelForCausalLM),
    (tiny.save_t5, transformers.AutoModelForSeq2SeqLM),
]


@pytest.mark.parametrize(("save", "auto"), FAMILIES)
def test_mixed_precision_training_leaves_the_scores_in_float32(tmp_path, request, save, auto):
    request.addfinalizer(lambda: accelerate.state.AcceleratorState._reset_state(reset_partial_state=True))
    expected = Scorer.from_pretrained(save(tmp_path), dtype="float32").score(TEXTS, WORDS)
    model = accelerate.Accelerator(cpu=True, mixed_precision="bf16").prepare(auto.from_pretrained(tmp_path))
    forward, scorer = model.forward, Scorer.from_model(model, transformers.AutoTokenizer.from_pretrained(tmp_path))
    np.testing.assert_allclose(scorer.score(TEXTS, WORDS), expected, atol=1e-4)
    assert (scorer.dtype, model.forward) == ("float32", forward)


@pytest.fixture
def mesh():
    torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
    yield init_device_mesh("cpu", (1,))
    torch.distributed.destroy_process_group()


@pytest.mark.parametrize(
    "options", [{}, {"reshard_after_forward": True}, {"mp_policy": MixedPrecisionPolicy(torch.bfloat16)}]
)
@pytest.mark.parametrize(("save", "auto"), FAMILIES)
def test_a_sharded_model_stays_sharded_and_trains_on(tmp_path, mesh, save, auto, options):
    model, tokenizer = auto.from_pretrained(save(tmp_path)), transformers.AutoTokenizer.from_pretrained(tmp_path)
    whole = Scorer.from_model(model, tokenizer)
    revision, expected = whole.revision, whole.score(TEXTS, WORDS)
    blocks = ("BertLayer", "LlamaDecoderLayer", "T5Block")
    for module in [*(one for one in model.modules() if type(one).__name__ in blocks), model]:
        fully_shard(module, mesh=mesh, **options)
    scorer, halved = Scorer.from_model(model, tokenizer), "mp_policy" in options
    np.testing.assert_allclose(scorer.score(TEXTS, WORDS), expected, atol=0.5 if halved else 1e-4)
    assert all(isinstance(weight, DTensor) for weight in model.parameters())
    assert (scorer.revision, scorer.dtype) == (revision, "bfloat16" if halved else "float32")
    step(model, tokenizer)
    assert np.abs(scorer.score(TEXTS, WORDS) - expected).max() > 0.01
