"""What metrics and baselines are called in tables, in the order in which they are shown."""

METRICS = {
    "macro_f1": "macro-F1",
    "accuracy": "accuracy",
    "unseen_premise_macro_f1": "macro-F1, unseen premises",
    "preference_accuracy": "item",
    "pair_accuracy": "pair",
    "scenario_accuracy": "scenario",
    "shift_accuracy": "shift",
    "scenario_shift_accuracy": "scenario shift",
    "calibrated_accuracy": "calibrated",
    "so_rate": "rate of so",
    "four_way_accuracy": "four-way",
    "calibrated_four_way_accuracy": "calibrated four-way",
    "top3_connective_share": "connectives in top 3",
}
# These compare raw probabilities, and so favour the connective with fewer tokens.
RAW = ("preference_accuracy", "pair_accuracy", "scenario_accuracy", "macro_f1", "so_rate", "four_way_accuracy")

BASELINES = {
    "majority": "majority",
    "random": "random",
    "chance": "chance",
    "negation_rule": "negation rule",
    "context_only": "context only",
    "without_arg1": "without Arg1",
}
