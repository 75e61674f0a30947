"""The `evaluate` module, and loading it from the installed package."""

import evaluate

from .connective_score.connective_score import ConnectiveScore


def load_metric(config: str = "stance") -> evaluate.Metric:
    """The metric for "stance", "preference" or "choice", with no need for the Hub or a checkout.

    >>> load_metric().compute(predictions=[1, 0], references=[1, 0])
    {'macro_f1': 1.0, 'accuracy': 1.0}
    """
    # In memory, so that runs at the same time share no cache file or lock.
    return ConnectiveScore(config_name=config, keep_in_memory=True)
