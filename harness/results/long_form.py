"""Scores as a row for each item and connective, as regression in R or Python wants them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from scipy.stats import rankdata


def long_form(
    connectives: Sequence[str], scores: NDArray[np.float64], tokens: NDArray[np.int64]
) -> dict[str, Sequence[Any]]:
    """`scores` and `tokens` have a row for each item. Items count from 1, and equal scores share the better rank."""
    columns = {
        "item": np.arange(1, len(scores) + 1).repeat(len(connectives)),
        "connective": np.array(list(connectives) * len(scores), object),
        "log_probability": scores,
        "surprisal_bits": -scores / np.log(2),
        "renormalised_probability": softmax(scores, axis=1),
        "rank": rankdata(-scores, "min", axis=1).astype(np.int64),
        "tokens": tokens,
    }
    return {name: values.ravel().tolist() for name, values in columns.items()}
