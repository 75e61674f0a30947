"""The six classifiers that the stance paper compares, and the ranges that we search for each."""

from importlib.util import find_spec
from typing import Any

from connectives.dataset_scripts.errors import InputError

# Each range is (low, high, whether it is logarithmic). Whole numbers make a range of whole numbers.
SPACES: dict[str, dict[str, tuple[float, float, bool]]] = {
    "lightgbm": {
        "lambda_l1": (1e-8, 10.0, True),
        "lambda_l2": (1e-8, 10.0, True),
        "num_leaves": (2, 256, True),
        "feature_fraction": (0.4, 1.0, False),
        "bagging_fraction": (0.4, 1.0, False),
        "bagging_freq": (1, 7, False),
        "min_child_samples": (5, 100, False),
    },
    "svm": {"C": (0.01, 100.0, True), "gamma": (1e-4, 1.0, True)},
    "decision_tree": {"max_depth": (2, 32, True), "min_samples_leaf": (1, 100, True)},
    "random_forest": {"max_depth": (2, 32, True), "min_samples_leaf": (1, 50, True), "max_features": (0.05, 0.5, True)},
    "mlp": {
        "hidden_layer_sizes": (8, 256, True),
        "alpha": (1e-5, 10.0, True),
        "learning_rate_init": (1e-4, 1e-2, True),
    },
    "xgboost": {
        "max_depth": (2, 10, False),
        "learning_rate": (0.01, 0.5, True),
        "subsample": (0.4, 1.0, False),
        "colsample_bytree": (0.4, 1.0, False),
        "reg_lambda": (1e-3, 100.0, True),
    },
}


def check_installed(classifier: str) -> None:
    if classifier == "xgboost" and find_spec("xgboost") is None:
        raise InputError('XGBoost is an optional extra. In a clone of the project, run: pip install ".[xgboost]"')


def make_estimator(classifier: str, parameters: dict[str, Any], seed: int) -> Any:
    """Any of them but LightGBM, which is the recipes' own."""
    from sklearn import ensemble, neural_network, pipeline, preprocessing, svm, tree

    if classifier == "xgboost":
        from xgboost import XGBClassifier

        return XGBClassifier(**parameters, random_state=seed, n_jobs=1)
    estimator = {
        "svm": svm.SVC,
        "decision_tree": tree.DecisionTreeClassifier,
        "random_forest": ensemble.RandomForestClassifier,
        "mlp": neural_network.MLPClassifier,
    }[classifier](**parameters, random_state=seed)
    # Probabilities span many orders of magnitude, which an SVM or an MLP cannot use as they are.
    scaler = preprocessing.PowerTransformer() if classifier in ("svm", "mlp") else "passthrough"
    return pipeline.make_pipeline(scaler, estimator)
