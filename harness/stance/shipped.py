"""The adapters that ship with the package, and what each was trained on.

Saved classifiers name them, so an adapter never changes: a better one gets a new folder.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from connectives.errors import InputError
from connectives.files import digest
from ..models.adapter import FILES, Adapter
from ..models.base import ModelInfo
from .recipes import plain_motion

FOLDER = Path(__file__).with_name("adapters")
LATEST = {"en": "en-1"}  # by language
RECORD_FILE = "training.json"

# These say what a claim wants done, and not what it is about.
_MOTION_WORDS = (
    "abolish adopt allow allowed ban banned believes favor good bad legalization legalize legalized permitted"
)
_ALIKE = 0.5  # the share of two claims' words that both must have


@dataclass(frozen=True)
class ShippedAdapter:
    adapter: Adapter
    base: str
    """The Hub id of the model that it is for."""
    base_size: int
    base_sha256: str
    """With the size, it identifies that model's weights in a folder."""
    corpora: list[str]
    """The configs on whose train split it was trained."""
    topics: list[str]
    """The `topic_words` of each claim that it was trained on."""

    def fits(self, model: ModelInfo) -> bool:
        """Whether a model is its base, on the Hub or in a folder, and is read at a mask on this machine."""
        if model.in_memory or model.served or model.method != "mask":
            return False
        if not model.local:
            return model.name.lower() == self.base.lower()
        weights = Path(model.name, "model.safetensors")
        if not weights.is_file() or weights.stat().st_size != self.base_size:
            return False
        with weights.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.base_sha256

    def alike_claims(self, claims: Iterable[str]) -> set[str]:
        """Give those of some claims that share most of their words with a claim that it was trained on."""
        known = [set(topic.split()) for topic in self.topics]
        words = {claim: set(topic_words(claim).split()) for claim in set(claims)}
        return {
            claim
            for claim, own in words.items()
            if own and any(len(own & one) >= _ALIKE * len(own | one) for one in known)
        }


def shipped_adapter(name: str) -> ShippedAdapter:
    if name not in {folder.name for folder in FOLDER.iterdir()}:
        raise InputError(f"The classifier needs the adapter {name!r}, which this release lacks. Upgrade connectives.")
    return _read(FOLDER / name)


@cache
def _read(folder: Path) -> ShippedAdapter:
    adapter = Adapter.of({name: (folder / name).read_bytes() for name in FILES})
    return ShippedAdapter(adapter, **json.loads((folder / RECORD_FILE).read_bytes()))


def topic_words(claim: str) -> str:
    """Hash the first letters of each word that tells a claim's topic. The claims themselves are not ours to ship."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words = set(re.findall(r"[a-z]{3,}", plain_motion(claim).lower())) - ENGLISH_STOP_WORDS - {*_MOTION_WORDS.split()}
    return " ".join(sorted({digest(word.removesuffix("s")[:6])[:5] for word in words}))
