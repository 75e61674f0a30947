"""An entailment model, for the stance baseline. It shares the score cache and the hardware's settings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.paths import cache_root
from connectives.harness.scoring.cache import ScoreCache
from connectives.harness.scoring.checkpoint import Checkpoint
from connectives.harness.scoring.hardware import choose_device, choose_dtype
from connectives.harness.scoring.passes import Pass, Reading
from connectives.harness.scoring.processes import Team
from connectives.harness.scoring.progress import progress
from connectives.harness.scoring.quirks import max_length

RELATIONS = ("contradiction", "entailment", "neutral")
_TOKENS = 1_024  # in a batch


class Entailer:
    method = "entailment"

    def __init__(self, checkpoint: Checkpoint, dtype: str, device: str, cache: bool) -> None:
        self._checkpoint, self.name, self.revision = checkpoint, checkpoint.name, checkpoint.revision
        self.dtype, self._device = dtype, device
        labels = {str(name).lower(): index for index, name in checkpoint.config.id2label.items()}
        if labels.keys() != set(RELATIONS):
            raise InputError(
                f"{self.name} is not an entailment model: its labels are {', '.join(labels)}. "
                f"Name one with the labels {', '.join(RELATIONS)}."
            )
        self._columns = [labels[relation] for relation in RELATIONS]
        identity = [
            self.method,
            "folder" if checkpoint.local else self.name,
            self.revision,
            dtype,
            device.partition(":")[0],
        ]
        self._cache = ScoreCache(cache_root(), identity) if cache else None

    @classmethod
    def from_pretrained(
        cls,
        name: str,
        *,
        dtype: str = "auto",
        device: str | Team = "auto",
        cache: bool = True,
        trust_remote_code: bool = False,
    ) -> "Entailer":
        device = device.device if isinstance(device, Team) else choose_device(device)
        # int8 is for the packed encoders alone.
        dtype = choose_dtype("auto" if dtype == "int8" else dtype, device)
        return cls(Checkpoint.find(name, None, trust_remote_code), dtype, device, cache)

    def score(self, pairs: Sequence[tuple[str, str]]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """For each premise and hypothesis, the log-probabilities of `RELATIONS`, and whether it was trimmed."""
        tokenizer = self._load(transformers.AutoTokenizer)
        texts, most = [list(side) for side in zip(*pairs, strict=True)], max_length(self._checkpoint.config, tokenizer)
        encoded = tokenizer(*texts, truncation=True, max_length=most, split_special_tokens=True)
        passes = [Pass(tuple(ids), 0) for ids in encoded["input_ids"]]
        readings = self._cache.get(passes) if self._cache else {}
        rows = {one: row for row, one in enumerate(passes) if one not in readings}
        waiting = sorted(rows, key=lambda one: len(one.ids))
        model = self._model() if waiting else None
        with (
            progress(len(waiting), self.name, "pass") as advance,
            torch.inference_mode(),
            torch.autocast(self._device.partition(":")[0], enabled=False),
        ):
            while model is not None and waiting:
                batch = [waiting.pop() for _ in range(min(len(waiting), max(1, _TOKENS // len(waiting[-1].ids))))]
                inputs = tokenizer.pad(
                    {key: [values[rows[one]] for one in batch] for key, values in encoded.items()}, return_tensors="pt"
                )
                log_probs = (
                    model(**inputs.to(self._device)).logits.float().log_softmax(dim=1)[:, self._columns].cpu().numpy()
                )
                none = np.empty(0, np.float32)
                new = {
                    one: Reading(np.arange(3, dtype=np.int32), values, np.empty(0, np.int32), none, none)
                    for one, values in zip(batch, log_probs, strict=True)
                }
                if not np.isfinite(log_probs).all():
                    raise InputError(f'{self.name} gives NaN or infinite scores. Use `dtype="float32"`.')
                if self._cache:
                    self._cache.put(new)
                readings |= new
                advance(len(batch))
        return np.array([readings[one].log_probs for one in passes], float), np.array(
            [len(one.ids) == most for one in passes]
        )

    def _model(self) -> Any:
        model, report = self._load(
            transformers.AutoModelForSequenceClassification, dtype=self.dtype, output_loading_info=True
        )
        if report["missing_keys"]:
            raise InputError(f"{self.name} has no trained entailment head. Name a model that was fine-tuned on NLI.")
        return model.eval().to(self._device)

    def _load(self, auto_class: Any, **options: Any) -> Any:
        return self._checkpoint._load(auto_class, "files", **options)
