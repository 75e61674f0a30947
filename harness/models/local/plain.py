"""The backends that run a model's own forward pass, and so serve any model of their family."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from connectives.errors import InputError
from ..passes import Pass
from .architectures import label_order, sentinels
from .inputs import PROBE, TYPES, ModelInputs, whole_input
from .vocabulary import Output, VocabularyHead, input_device

_CAUSAL_TOKENS = 2048  # in one call. A batch was measured without its repeated prefixes.

_ENCODED_TOKENS = 16_384  # of encoded text that one call of the decoder attends to


class GeneralForward:
    """Only equally long texts share a call, because padding changes the output of FNet, ConvBERT and others."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self._inputs = model, ModelInputs(tokenizer)

    def __call__(self, passes: Sequence[Pass]) -> Output:
        parts = [self._equally_long(list(part)) for _, part in groupby(passes, key=lambda one: len(one.ids))]
        vectors, logits = zip(*parts, strict=True)
        return Output(torch.cat(vectors), torch.cat(logits))

    def _equally_long(self, passes: list[Pass]) -> tuple[Tensor, Tensor]:
        ids = torch.tensor([one.ids for one in passes], device=input_device(self.model))
        # On the CPU, these index the states wherever a device map has put them.
        masks = (torch.arange(len(ids)), torch.tensor([one.position for one in passes]))
        vectors = []

        def keep_vectors(_module: Any, _inputs: Any, output: Any) -> None:
            states = output[0]
            vectors.append(states[masks] if states.shape[:2] == ids.shape else states.new_empty(len(ids), 0))

        def only_masks(_module: Any, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...] | None:
            by_token = inputs[0].dim() == 3 and inputs[0].shape[:2] == ids.shape
            return (inputs[0][masks][:, None], *inputs[1:]) if by_token else None

        with ExitStack() as hooks:
            hooks.enter_context(self.model.base_model.register_forward_hook(keep_vectors))
            if isinstance(projection := self.model.get_output_embeddings(), torch.nn.Linear):
                hooks.enter_context(projection.register_forward_pre_hook(only_masks))
            logits = self.model(**self._inputs(ids)).logits
        # Some heads use the projection's weight without calling it, and so give every position.
        logits = logits[:, 0] if logits.shape[1] == 1 else logits[masks]
        return (vectors[-1] if vectors else logits[:, :0]), logits


class CausalForward:
    """Only equally long texts share a call, since some models' positions depend on the longest."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model_inputs, self._device = ModelInputs(tokenizer), input_device(model)
        self._head = VocabularyHead(model, self._inputs([probe_ids(tokenizer)]))
        self._check_direction(probe_ids(tokenizer))

    def _inputs(self, rows: Sequence[Sequence[int]]) -> dict[str, Tensor]:
        return self._model_inputs(torch.tensor(rows, device=self._device))

    def _check_direction(self, ids: list[int]) -> None:
        """transformers also loads CPM-Ant, encoders and diffusion models as causal. They would see the answer."""
        states = self._head.states(**self._inputs([ids, [*ids[:2], *ids[:1:-1]], [*ids[:2], *ids[:-2]]]))
        before = states[:, :2].float()
        if (before - before[0]).norm() > max(1e-3, 4 * torch.finfo(states.dtype).eps) * before.norm():
            raise InputError(
                f"This {type(self._head.model).__name__} lets a token see those after it, so it gives no probability "
                "of a next word. Choose a model that reads from left to right, or a masked one."
            )

    def __call__(self, passes: Sequence[Pass]) -> Output:
        by_length = defaultdict(list)
        for number, one in enumerate(passes):
            by_length[len(one.ids)].append(number)
        order, parts = [], []
        for length, numbers in by_length.items():
            size = max(1, _CAUSAL_TOKENS // length) if self._head.separable else 1
            for first in range(0, len(numbers), size):
                order += (some := numbers[first : first + size])
                parts.append(self._equally_long([passes[number] for number in some], length))
        back = torch.tensor(order).argsort()
        return Output(*(torch.cat(tensors)[back] for tensors in zip(*parts, strict=True)))

    def _equally_long(self, passes: list[Pass], length: int) -> Output:
        states = self._head.states(**self._inputs([one.ids for one in passes]))
        ends = [row * length + one.position for row, one in enumerate(passes)]
        paths = [range(end - len(one.targets), end + 1) for end, one in zip(ends, passes, strict=True)]
        return self._head.read(passes, states.flatten(0, 1), paths)


def probe_ids(tokenizer: Any) -> list[int]:
    """A few ordinary tokens, whatever the language."""
    return [len(tokenizer) * tenth // 10 for tenth in range(3, 8)]


class EncoderDecoder:
    """Encodes each text once. The decoder gets what it writes before the gap, and then a pass's targets."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        probe = torch.tensor([probe_ids(tokenizer)], device=input_device(model))
        self._head = VocabularyHead(model, {"input_ids": probe, "decoder_input_ids": probe})

    def _before_gap(self, ids: Sequence[int]) -> list[int]:
        """T5 writes only what is missing, after the gap's sentinel."""
        start = getattr(self._head.model.config, "decoder_start_token_id", None)
        opening, _ = sentinels(self._tokenizer, self._head.model.name_or_path)
        return [self._tokenizer.pad_token_id if start is None else start, opening]

    def __call__(self, passes: Sequence[Pass]) -> Output:
        texts = {ids: row for row, ids in enumerate(dict.fromkeys(one.ids for one in passes))}
        ids, mask = self._padded(list(texts)), self._padded([[1] * len(text) for text in texts])
        before = [self._before_gap(text) for text in texts]
        encoder = self._head.model.get_encoder()
        encoded = encoder(input_ids=ids, attention_mask=mask, return_dict=True) if self._head.separable else None
        size, parts = max(1, _ENCODED_TOKENS // ids.shape[1]), []
        for first in range(0, len(passes), size):
            some = passes[first : first + size]
            rows = [texts[one.ids] for one in some]
            states = self._head.states(
                input_ids=ids[rows],
                encoder_outputs=encoded and type(encoded)(last_hidden_state=encoded.last_hidden_state[rows]),
                attention_mask=mask[rows],
                decoder_input_ids=self._padded([(*before[texts[one.ids]], *one.targets) for one in some]),
            )
            ends = [row * states.shape[1] + one.position for row, one in enumerate(some)]
            paths = [range(end - len(one.targets), end + 1) for end, one in zip(ends, some, strict=True)]
            parts.append(self._head.read(some, states.flatten(0, 1), paths))
        return Output(*map(torch.cat, zip(*parts, strict=True)))

    def _padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        longest = max(map(len, rows))
        return torch.tensor([[*row, *[0] * (longest - len(row))] for row in rows], device=self._head.device)


class Denoiser(EncoderDecoder):
    """For BART and its kin, which write the whole text again, with words in place of the mask."""

    def _before_gap(self, ids: Sequence[int]) -> list[int]:
        [shifted] = self._head.model.prepare_decoder_input_ids_from_labels(torch.tensor([ids])).tolist()
        return list(shifted[: ids.index(self._tokenizer.mask_token_id) + 1])


def _padded(passes: Sequence[Pass], padding: int, model: Any) -> tuple[Tensor, Tensor]:
    """Give the ids and the attention mask."""
    longest = max(len(one.ids) for one in passes)
    ids = [[*one.ids, *[padding] * (longest - len(one.ids))] for one in passes]
    mask = [[int(place < len(one.ids)) for place in range(longest)] for one in passes]
    device = input_device(model)
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


class Embedding:
    """For a sentence embedder. A text's vector is the mean of its tokens', and there are no logits."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model, self._padding, self._inputs = model, tokenizer.pad_token_id, ModelInputs(tokenizer)

    def __call__(self, passes: Sequence[Pass]) -> Output:
        inputs = self._inputs(*_padded(passes, self._padding, self._model))
        mask = inputs["attention_mask"][..., None]
        vectors = (self._model(**inputs).last_hidden_state.float() * mask).sum(dim=1) / mask.sum(dim=1)
        return Output(vectors, vectors[:, :0])


class Classification:
    """For a model that classifies a pair of texts. Its logits are its labels', in the order of `label_order`."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model, self._padding, self._separator = model, tokenizer.pad_token_id, tokenizer.sep_token_id
        self._inputs, self._types = ModelInputs(tokenizer), whole_input(tokenizer, PROBE, PROBE).get(TYPES)
        self._columns = list(label_order(model.config).values())

    def __call__(self, passes: Sequence[Pass]) -> Output:
        inputs = self._inputs(*_padded(passes, self._padding, self._model))
        if self._types is not None:  # the second text begins after the first separator
            separators = (inputs["input_ids"] == self._separator).long()
            first, second = self._types[0, [0, -1]].tolist()
            inputs[TYPES] = torch.where(separators.cumsum(1) > separators, second, first)
        logits = self._model(**inputs).logits[:, self._columns]
        return Output(logits[:, :0], logits)
