import json

import pytest

from connectives.errors import InputError
from connectives.harness.mining import mine
from tests.mining.samples import MASKED, TEXTS, WORDS


def test_a_hub_dataset_is_mined_in_all_its_splits(hub):
    rows = {f"{split}.jsonl": json.dumps({"text": text}) for split, text in zip(("train", "test"), TEXTS, strict=True)}
    hub.add("dataset", "ada/stories", {name: row.encode() for name, row in rows.items()})
    items = mine("ada/stories", WORDS)
    assert list(items["masked"]) == MASKED
    assert list(items["source"]) == ["ada/stories/train:1", "ada/stories/test:1"]
    with pytest.raises(InputError, match="does not load as a dataset"):
        mine("ada/absent", WORDS)
