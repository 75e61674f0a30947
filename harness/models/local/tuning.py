"""Train a LoRA adapter so that a masked model prefers one group of connectives in each gap, and score with one.

A group's logit is the mean of its connectives' logits, so the adapter needs no head of its own. It is an ordinary PEFT
adapter, and once it is merged the model is scored like any other.
"""

import json
import logging
import math
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import safetensors.torch
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import cross_entropy

from connectives.errors import InputError
from connectives.files import cache_root, digest, write_bytes
from ...progress import progress
from ..adapter import Adapter, Example, Training
from ..base import Model, Spelling
from ..gaps import as_gaps
from ..passes import Pass, ScoreCache
from . import hardware
from .architectures import MASKED
from .checkpoint import Checkpoint
from .engine import Engine
from .methods import GapTokenizer, Mask, Question
from .processes import ProcessGroup
from .runner import Runner
from .scorer import Scorer

log = logging.getLogger(__name__)

Weights = dict[str, Tensor]

SECONDS_BETWEEN_SAVES: float = 60
_LAYER_NUMBER = re.compile(r"\.(\d+)\.")
_BATCHES_SORTED_TOGETHER = 50
_TOKENS_AT_ONCE = 2048  # a longer batch is taken in parts, which bounds the memory
# Not cuDNN's, which plans each new shape for longer than a whole batch takes.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def tunable(model: Model) -> Scorer:
    """Give the model back if it can take an adapter, and else raise."""
    if not isinstance(model, Scorer) or model.in_memory:
        raise InputError(f"An adapter needs the files of {model.name} on this machine. Give its name or its folder.")
    checkpoint = model._runner.engine.checkpoint
    if checkpoint.family != MASKED or model.method != Mask.name:
        raise InputError(
            f"An adapter needs a masked model and the method mask. {model.name} is read by {model.method}."
        )
    if checkpoint.base or checkpoint.device_map or getattr(checkpoint.config, "quantization_config", None):
        raise InputError(
            f"An adapter is merged into plain weights on one device. Leave out `device_map=`, and give {model.name} "
            "unquantised, with any adapter of its own merged in."
        )
    return model


@dataclass(frozen=True, kw_only=True)
class _Merged(Checkpoint):
    """A model with an adapter added to its weights, which the fast paths and int8 then serve."""

    adapter: Adapter

    def load_model(self, dtype: str, device: str | None = None) -> Any:
        # Many of an adapter's changes are smaller than a step of bfloat16, and would be lost on rounded weights.
        model = super().load_model("float32", "cpu")
        config, weights = json.loads(self.adapter.config), safetensors.torch.load(self.adapter.weights)
        for name in config["target_modules"]:
            down, up = (weights[f"base_model.model.{name}.lora_{part}.weight"].float() for part in "AB")
            model.get_submodule(name).weight.addmm_(up, down, alpha=config["lora_alpha"] / config["r"])
        for weight in model.parameters():  # and not the buffers, such as rotary frequencies, which stay in float32
            weight.data = weight.data.to(getattr(torch, dtype))
        model.config.dtype = model.dtype
        return model.to(device or "cpu")


def with_adapter(model: Model, adapter: Adapter) -> Scorer:
    """Give a scorer with weights and a score cache of its own. The model keeps it until it is unloaded."""
    scorer = tunable(model)
    if adapter.revision not in scorer.adapted:
        runner, base = scorer._runner, scorer._runner.engine.checkpoint
        merged = _Merged(**{one.name: getattr(base, one.name) for one in fields(Checkpoint)}, adapter=adapter)
        vars(merged).update(config=base.config, tokenizer=base.tokenizer)  # which are loaded already
        cache = runner.cache and ScoreCache(cache_root(), [runner.cache.path.stem, adapter.revision])
        engine = Engine(merged, model.dtype, model.device)
        scorer.adapted = {adapter.revision: Scorer(Runner(engine, runner.processes, cache))}
    return scorer.adapted[adapter.revision]


class _Encoded(NamedTuple):
    input: Pass
    group: int
    weight: float


@dataclass(frozen=True)
class _Job:
    """All that decides an adapter. Every process of a launch gets a copy."""

    checkpoint: Checkpoint
    dtype: str
    groups: list[list[int]]
    batches: list[list[_Encoded]]
    validation: list[_Encoded]
    training: Training
    start: Adapter | None

    def key(self) -> str:
        texts = [self.groups, self.batches, self.validation]
        start = self.start and self.start.revision
        return digest([self.checkpoint.revision, self.dtype, texts, asdict(self.training), start])


@dataclass
class _State:
    """How far training is. It is all that a later run needs to go on from there."""

    step: int = 0
    checks: list[list[float]] = field(default_factory=list)
    """The step of each check, and the mean probability of the right group on the validation examples."""
    tensors: Weights = field(default_factory=dict)
    """The adapter under `now/`, and at the best check under `best/`, and the optimiser's moments. At the end, the
    adapter alone, under `final/`."""

    def part(self, prefix: str) -> Weights:
        return {name.removeprefix(prefix): one for name, one in self.tensors.items() if name.startswith(prefix)}

    def has_stalled(self, patience: int) -> bool:
        scores = [score for _, score in self.checks]
        return len(scores) > patience and max(scores[-patience:]) < max(scores[:-patience])

    def write(self, file: Path) -> None:
        try:
            write_bytes(file, safetensors.torch.save(self.tensors, {"progress": json.dumps([self.step, self.checks])}))
        except OSError as error:
            log.warning("Cannot write %s (%s), so this tuning cannot be resumed.", file, error.strerror)

    @classmethod
    def read(cls, file: Path) -> Self:
        """Give the state in a file, or the start if there is none that can be read."""
        try:
            with safetensors.safe_open(file, "pt") as stored:
                step, checks = json.loads(stored.metadata()["progress"])
            return cls(step, checks, safetensors.torch.load(file.read_bytes()))
        except (OSError, safetensors.SafetensorError):
            return cls()


def tune(
    model: Model,
    groups: Sequence[Sequence[str]],
    epochs: Sequence[Sequence[Example]],
    validation: Sequence[Example],
    training: Training,
    spelling: Spelling,
    start: Adapter | None = None,
) -> tuple[Adapter, list[list[float]]]:
    """Train an adapter on all of the model's processes. The cache keeps it, and lets a run that was stopped go on.

    Args:
        model: A masked model. Its own weights stay as they are.
        groups: The connectives of each answer. Each must be one token, as `spelling` reads it.
        epochs: The examples of each pass over the data.
        validation: The examples that choose the step whose adapter is kept. Without any, the last is kept.
        training: The settings.
        spelling: How gaps and connectives become tokens.
        start: An adapter to go on from, made with the same rank and layers.

    Returns:
        The adapter, and the step and the score of each check on the validation examples.
    """
    runner = tunable(model)._runner
    job = _plan(runner.engine, groups, epochs, validation, training, spelling, start)
    file = cache_root() / "adapters" / f"{job.key()}.safetensors" if runner.cache else None
    state = _State.read(file) if file else _State()
    if not state.part("final/"):
        if state.step:
            log.info("Tuning goes on from step %d of %d.", state.step, len(job.batches))
        others = [(job, state, None)] * (runner.processes.size - 1)
        if not runner.processes.everywhere(_train, [(job, state, file), *others])[0]:
            raise InputError(f'Tuning {model.name} gave NaN in {job.dtype}. Try `dtype="float32"`.')
    weights, checkpoint = state.part("final/"), job.checkpoint
    config = {
        "peft_type": "LORA",
        # A folder's path would go to the Hub with the adapter.
        "base_model_name_or_path": None if checkpoint.local else checkpoint.name,
        "revision": None if checkpoint.local else checkpoint.revision,
        "r": training.rank,
        "lora_alpha": training.alpha,
        "target_modules": sorted({name.removeprefix("base_model.model.").partition(".lora_")[0] for name in weights}),
    }
    adapter = Adapter(json.dumps(config, indent=1).encode() + b"\n", safetensors.torch.save(weights))
    return adapter, state.checks


def _plan(
    engine: Engine,
    groups: Sequence[Sequence[str]],
    epochs: Sequence[Sequence[Example]],
    validation: Sequence[Example],
    training: Training,
    spelling: Spelling,
    start: Adapter | None,
) -> _Job:
    """Tokenise the examples as the scorer does, and draw the batches."""
    checkpoint, draw = engine.checkpoint, random.Random(training.seed)
    words = GapTokenizer(checkpoint.tokenizer, checkpoint.max_length, checkpoint.name)
    method, first = Mask(words), list(as_gaps([epochs[0][0].gap], spelling.tidying))

    def encode(examples: Sequence[Example]) -> list[_Encoded]:
        gaps = list(as_gaps((one.gap for one in examples), spelling.tidying))
        passes = (next(method.terms(*cuts[0])).input for cuts in words.cuts(gaps, Question((), at_gap=True)))
        return [_Encoded(one, example.group, example.weight) for one, example in zip(passes, examples, strict=True)]

    def tokens(group: Sequence[str]) -> list[int]:
        [[(_, fillings)]] = words.cuts(first, Question(tuple(group), bare_entries=spelling.bare_entries))
        return [ids[0] for ids in fillings.tokens.values()]

    batches = [batch for examples in epochs for batch in _batches(encode(examples), training.batch_size, draw)]
    # Gradients underflow in float16, and int8 has none.
    is_trainable = engine.dtype in ("float32", "bfloat16")
    dtype = engine.dtype if is_trainable else hardware.choose_dtype("auto", engine.device)
    return _Job(replace(checkpoint), dtype, list(map(tokens, groups)), batches, encode(validation), training, start)


def _batches(examples: list[_Encoded], size: int, draw: random.Random) -> list[list[_Encoded]]:
    """Give batches of like length, which waste little on padding, in a random order."""
    draw.shuffle(examples)
    batches, span = [], size * _BATCHES_SORTED_TOGETHER
    for first in range(0, len(examples), span):
        by_length = sorted(examples[first : first + span], key=lambda one: len(one.input.ids))
        batches += [by_length[start : start + size] for start in range(0, len(by_length), size)]
    draw.shuffle(batches)
    return batches


def _parts(examples: Sequence[_Encoded]) -> Iterator[list[_Encoded]]:
    part: list[_Encoded] = []
    for one in sorted(examples, key=lambda one: len(one.input.ids)):
        if part and (len(part) + 1) * len(one.input.ids) > _TOKENS_AT_ONCE:
            yield part
            part = []
        part.append(one)
    if part:
        yield part


def _adapted_modules(model: Any, top_layers: float) -> list[str]:
    """Name the linear maps of the top layers and of the head, without the projection on the vocabulary."""
    inside, vocabulary = set(model.base_model.modules()), model.get_output_embeddings()
    linear = {name: one for name, one in model.named_modules() if isinstance(one, torch.nn.Linear)}
    layers = {name: int(found[1]) for name in linear if (found := _LAYER_NUMBER.search(name))}
    count = max(layers.values(), default=0) + 1
    lowest = count - math.ceil(top_layers * count)
    return [
        name
        for name, module in linear.items()
        if (layers.get(name, -1) >= lowest if module in inside else module is not vocabulary)
    ]


def _train(processes: ProcessGroup, job: _Job, state: _State, file: Path | None) -> bool:
    """Do one process's part, and bring `state` to its end. False if a gradient was NaN, or another process failed."""
    try:
        trainer = _Trainer(job, processes, state)
    except Exception:
        _summed(processes, torch.tensor(math.nan))
        raise
    return bool(_summed(processes, torch.tensor(0.0)).isfinite()) and trainer.train(state, file)


def _summed(processes: ProcessGroup, values: Tensor) -> Tensor:
    """Add up over the processes. One that fails gives NaN in its turn, so that the others stop and do not wait."""
    from accelerate.utils import reduce

    return values if processes.size == 1 else reduce(values.to(processes.device), "sum")


class _Trainer:
    """Each process takes every n-th example of a batch, and their gradients are summed."""

    def __init__(self, job: _Job, processes: ProcessGroup, state: _State) -> None:
        import peft

        hardware.prepare_memory()
        processes.engine = None  # which frees the model that it last scored with
        self._job, self._processes, self._device = job, processes, torch.device(processes.device)
        training, base = job.training, job.checkpoint.load_model(job.dtype, "cpu")
        modules = _adapted_modules(base, training.top_layers)
        config = peft.LoraConfig(r=training.rank, lora_alpha=training.alpha, target_modules=modules)
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(training.seed)
            # Without dropout, a run gives the same adapter whether it was resumed or shared among processes.
            self._model: Any = peft.get_peft_model(base, config).to(self._device).eval()
        named = self._model.named_parameters()
        self._weights: Weights = {name.replace(".default.", "."): one for name, one in named if one.requires_grad}
        self._optimiser = torch.optim.AdamW(self._weights.values(), training.learning_rate)
        self._padding = job.checkpoint.tokenizer.pad_token_id or 0
        for name, weight in (
            state.part("now/") or (safetensors.torch.load(job.start.weights) if job.start else {})
        ).items():
            self._weights[name].data.copy_(weight)
        if state.step:
            moments = {place: state.part(f"{place}/") for place in range(len(self._weights))}
            self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})

    def _logits(self, examples: Sequence[_Encoded]) -> Tensor:
        """Give a row for each example, and a column for each group."""
        from peft.helpers import disable_input_dtype_casting

        rows = [torch.tensor(one.input.ids) for one in examples]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=self._padding)
        attended = torch.arange(ids.shape[1]) < torch.tensor(list(map(len, rows)))[:, None]
        masks = (torch.arange(len(rows)), torch.tensor([one.input.position for one in examples]))

        def only_masks(_module: Any, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...] | None:
            return (inputs[0][masks][:, None],) if inputs[0].shape[:2] == ids.shape else None

        with ExitStack() as stack:
            mixed = self._job.dtype != "float32"
            stack.enter_context(torch.autocast(self._device.type, torch.bfloat16, enabled=mixed))
            stack.enter_context(disable_input_dtype_casting(self._model))
            stack.enter_context(sdpa_kernel(_ATTENTION))
            if isinstance(projection := self._model.get_output_embeddings(), torch.nn.Linear):
                stack.enter_context(projection.register_forward_pre_hook(only_masks))
            logits = self._model(input_ids=ids.to(self._device), attention_mask=attended.long().to(self._device)).logits
        # Some heads use the projection's weight without calling it, and so give every position.
        logits = (logits[:, 0] if logits.shape[1] == 1 else logits[masks]).float()
        return torch.stack([logits[:, tokens].mean(dim=1) for tokens in self._job.groups], dim=1)

    def _own(self, examples: Sequence[_Encoded]) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Yield the logits, right groups and weights of this process's examples."""
        for part in _parts(examples[self._processes.rank :: self._processes.size]):
            groups = torch.tensor([one.group for one in part], device=self._device)
            yield self._logits(part), groups, torch.tensor([one.weight for one in part], device=self._device)

    def _sum(self, compute: Callable[[], Tensor], size: int) -> Tensor:
        """Add up what all processes compute."""
        try:
            values = compute()
        except Exception as error:
            _summed(self._processes, torch.full((size,), math.nan))
            if isinstance(error, RuntimeError) and hardware.is_out_of_memory(error):
                raise InputError(
                    f"{self._job.checkpoint.name} cannot be tuned in the memory of {self._device}. "
                    'Try `dtype="bfloat16"`, `device="cpu"` or a smaller model.'
                ) from error
            raise
        return _summed(self._processes, values)

    @torch.enable_grad()
    def _gradients(self, batch: Sequence[_Encoded]) -> Tensor:
        training = self._job.training
        self._optimiser.zero_grad()
        for logits, groups, weights in self._own(batch):
            losses = cross_entropy(logits, groups, reduction="none", label_smoothing=training.smoothing)
            torch.autograd.backward((losses * weights).sum() / training.batch_size)
        own = [torch.zeros_like(one) if one.grad is None else one.grad for one in self._weights.values()]
        return torch.cat([one.flatten() for one in own])

    def _step(self, step: int) -> bool:
        """Learn from one batch, unless its gradient is not finite."""
        training, batches, weights = self._job.training, self._job.batches, list(self._weights.values())
        sizes = [one.numel() for one in weights]
        gradients = self._sum(lambda: self._gradients(batches[step]), sum(sizes))
        if not gradients.isfinite().all():
            return False
        for weight, gradient in zip(weights, torch.split(gradients, sizes), strict=True):
            weight.grad = gradient.view_as(weight)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        share = min((step + 1) / training.warm_up, (len(batches) - step) / len(batches))
        self._optimiser.param_groups[0]["lr"] = training.learning_rate * share
        self._optimiser.step()
        return True

    @torch.no_grad()
    def _validation(self) -> Tensor:
        """Give this process's part of the mean probability of the right group, which is a smoothed accuracy."""
        total = torch.zeros(1, device=self._device)
        for logits, groups, weights in self._own(self._job.validation):
            total += logits.softmax(dim=1).gather(1, groups[:, None])[:, 0] @ weights
        return total / sum(one.weight for one in self._job.validation)

    def _snapshot(self, prefix: str) -> Weights:
        return {prefix + name: one.detach().cpu().clone() for name, one in self._weights.items()}

    def _moments(self) -> Weights:
        moments = self._optimiser.state_dict()["state"]
        return {f"{place}/{kind}": one.cpu() for place, own in moments.items() for kind, one in own.items()}

    def train(self, state: _State, file: Path | None) -> bool:
        """Go on from `state`, and keep it up to date in `file`. False if it had to give up."""
        job, steps, saved = self._job, len(self._job.batches), time.monotonic()
        due = {math.ceil(steps * (number + 1) / job.training.checks) for number in range(job.training.checks)}
        shown = progress(steps - state.step, f"Tuning {Path(job.checkpoint.name).name}", "steps")
        with nullcontext(None) if self._processes.rank else shown as advance:
            while state.step < steps and not state.has_stalled(job.training.patience):
                if not self._step(state.step):
                    return False
                state.step += 1
                if state.step in due and job.validation:
                    if math.isnan(score := float(self._sum(self._validation, 1))):
                        return False
                    if all(score >= earlier for _, earlier in state.checks):
                        state.tensors |= self._snapshot("best/")
                    state.checks.append([state.step, score])
                    if advance:
                        log.info("Step %d of %d: the right label has %.3f on held-out rows.", state.step, steps, score)
                if file and time.monotonic() - saved >= SECONDS_BETWEEN_SAVES:
                    state.tensors |= self._snapshot("now/") | self._moments()
                    state.write(file)
                    saved = time.monotonic()
                if advance:
                    advance(1)
        state.tensors = {
            f"final/{name}": one.half() for name, one in (state.part("best/") or self._snapshot("")).items()
        }
        if file:
            state.write(file)
        return True
