from collections import Counter

from connectives import load_corpus
from connectives.dataset_scripts.corpora import CONFIGS


def test_arc_has_its_neutral_comments_and_no_claim_in_two_splits(corpora):
    splits = load_corpus("arc", corpora)
    assert {name: len(rows) for name, rows in splits.items()} == {"train": 3044, "validation": 439, "test": 965}
    assert Counter(label for rows in splits.values() for label in rows["label"]) == {0: 1774, 1: 1591, 2: 1083}
    claims = [set(rows["claim"]) for rows in splits.values()]
    assert sum(map(len, claims)) == len(set().union(*claims)) == 186
    assert not CONFIGS["arc"].redistributable
