"""Choose the comments for people to label: a random sample, and the close calls."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ..results.statistics import Matrix
from ..stance.comments import Comment
from .estimating import Flags, Numbers

_FOLDS = 5


def random_key(*parts: object) -> int:
    """A random number that depends on nothing but the parts."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest())


def draw_sample(comments: Sequence[Comment], size: int, seed: int, marked: Collection[int] = ()) -> Flags:
    """Draw `size` rows at random, spread evenly over the claims.

    Each row's key comes from its text. So sorting the file changes nothing, and a larger sample holds the smaller one.
    Of several copies of a comment, a copy that is `marked` from an earlier draw is drawn first.
    """
    copies: dict[Comment, dict[int, int]] = {}
    for row, comment in enumerate(comments):
        own = copies.setdefault(comment, {})
        own[row] = random_key(seed, comment.text, len(own))
    keys = dict[int, int]()
    for own in copies.values():
        first_to_last = sorted((row not in marked, key, row) for row, key in own.items())
        keys |= zip((row for *_, row in first_to_last), sorted(own.values()), strict=True)
    drawn, draw_order = Counter[str](), {}
    for row in sorted(keys, key=keys.__getitem__):
        drawn[claim := comments[row].claim] += 1
        draw_order[row] = drawn[claim], random_key(seed, claim)
    return np.isin(np.arange(len(comments)), sorted(draw_order, key=draw_order.__getitem__)[:size])


def pick_unsure(comments: Sequence[Comment], probabilities: Matrix, taken: Flags, count: int) -> Flags:
    """Pick the comments whose two likeliest labels are closest, but none that is `taken`, and no copy of one."""
    ranked = np.sort(probabilities, axis=1)
    seen, picked = {comments[row] for row in np.flatnonzero(taken).tolist()}, list[int]()
    for row in np.argsort(ranked[:, -1] - ranked[:, -2], kind="stable").tolist():
        if len(picked) < count and comments[row] not in seen:
            seen.add(comments[row])
            picked.append(row)
    return np.isin(np.arange(len(comments)), picked)


def draw_folds(comments: Sequence[Comment], seed: int) -> Numbers:
    """Give each row a fold for cross-fitting. Copies of a comment share theirs, so that none gives another away."""
    return np.array([random_key(seed, one.text.casefold()) % _FOLDS for one in comments])
