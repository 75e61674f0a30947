"""The figures of Stodden et al. (2023). Each triple is in the order of `CORPORA`."""

CORPORA = ("argmin", "ibmcs", "perspectrum")
Triple = tuple[float, float, float]

RECIPE = "paper"
JOINED = "all seven"
MODELS = {
    "DistilBERT": "distilbert/distilbert-base-uncased",
    "BERT-base": "google-bert/bert-base-uncased",
    "BERT-large": "google-bert/bert-large-uncased",
    "RoBERTa-base": "FacebookAI/roberta-base",
    "RoBERTa-large": "FacebookAI/roberta-large",
    "XLM-R-base": "FacebookAI/xlm-roberta-base",
    "XLM-R-large": "FacebookAI/xlm-roberta-large",
}

# Test macro-F1 by model and connective set: Tables 2, 4 and 6.
MACRO_F1: dict[tuple[str, str], Triple] = {
    ("DistilBERT", "group1"): (0.5233, 0.5499, 0.6079),
    ("DistilBERT", "group2"): (0.5120, 0.5373, 0.5753),
    ("DistilBERT", "group3"): (0.5006, 0.5331, 0.5690),
    ("BERT-base", "group1"): (0.5718, 0.5500, 0.6442),
    ("BERT-base", "group2"): (0.5448, 0.5314, 0.5939),
    ("BERT-base", "group3"): (0.5213, 0.5316, 0.5593),
    ("BERT-large", "group1"): (0.6104, 0.5810, 0.6828),
    ("BERT-large", "group2"): (0.5705, 0.5898, 0.6366),
    ("BERT-large", "group3"): (0.5610, 0.5494, 0.6154),
    ("RoBERTa-base", "group1"): (0.6218, 0.5961, 0.6890),
    ("RoBERTa-base", "group2"): (0.6019, 0.5842, 0.6508),
    ("RoBERTa-base", "group3"): (0.5757, 0.5709, 0.6152),
    ("RoBERTa-large", "group1"): (0.7204, 0.7633, 0.8274),
    ("RoBERTa-large", "group2"): (0.7080, 0.7670, 0.8021),
    ("RoBERTa-large", "group3"): (0.6683, 0.7422, 0.7677),
    ("XLM-R-base", "group1"): (0.5830, 0.5456, 0.6130),
    ("XLM-R-base", "group2"): (0.5678, 0.5473, 0.5899),
    ("XLM-R-base", "group3"): (0.5455, 0.5530, 0.5608),
    ("XLM-R-large", "group1"): (0.6601, 0.7247, 0.7475),
    ("XLM-R-large", "group2"): (0.6171, 0.7082, 0.7287),
    ("XLM-R-large", "group3"): (0.6070, 0.6921, 0.7149),
    (JOINED, "group1"): (0.7467, 0.7885, 0.8314),
    (JOINED, "group2"): (0.7218, 0.7638, 0.8185),
    (JOINED, "group3"): (0.6861, 0.7449, 0.7897),
    (JOINED, "other"): (0.6792, 0.6676, 0.7539),
    (JOINED, "random"): (0.7286, 0.7710, 0.8286),
    (JOINED, "all"): (0.7423, 0.7850, 0.8456),
    (JOINED, "attack"): (0.7305, 0.7872, 0.8288),
    (JOINED, "support"): (0.7265, 0.7531, 0.8164),
    (JOINED, "both"): (0.7132, 0.7513, 0.8058),
}

# Fine-tuned models of 2021 (Schiller et al., and Hardalov et al. for MoLe), as Table 2 quotes them.
FINE_TUNED: dict[str, Triple] = {
    "BERT-SDL": (0.6167, 0.5347, 0.8012),
    "MT-DNN-SDL": (0.6019, 0.7066, 0.8480),
    "MT-DNN-MDL": (0.6174, 0.7772, 0.8374),
    "MoLe": (0.6373, 0.7938, 0.8527),
}
# That work splits argmin by topic, and the paper's own rows do not.
FINE_TUNED_CORPORA = ("argmin_cross_topic", "ibmcs", "perspectrum")

# Spearman's rho of RoBERTa-large's probabilities with stance, over all splits: Table 3.
SPEARMAN: dict[str, Triple] = {
    "although": (-0.24, -0.54, -0.53),
    "except": (-0.26, -0.49, -0.44),
    "instead": (-0.13, -0.36, -0.28),
    "nor": (-0.15, -0.23, -0.24),
    "or": (-0.04, -0.12, -0.10),
    "rather": (-0.14, -0.18, -0.22),
    "still": (-0.20, -0.27, -0.22),
    "though": (-0.22, -0.53, -0.52),
    "unless": (-0.20, -0.35, -0.36),
    "until": (-0.18, -0.34, -0.32),
    "while": (-0.11, -0.37, -0.21),
    "yet": (-0.29, -0.45, -0.41),
    "because": (0.04, 0.17, 0.08),
    "for": (0.07, 0.07, 0.13),
    "given": (0.02, 0.07, 0.04),
    "since": (0.07, 0.18, 0.06),
    "so": (0.08, 0.05, 0.03),
    "with": (0.00, -0.13, 0.01),
    "and": (0.09, -0.13, 0.09),
    "as": (0.06, 0.14, 0.12),
    "but": (-0.32, -0.54, -0.58),
    "if": (-0.01, -0.09, -0.08),
    "then": (-0.02, -0.21, -0.12),
    "when": (-0.02, -0.28, -0.13),
}


def published_macro_f1(task: str) -> dict[str, float]:
    """The rows of Table 2 that were measured on this task's test split, if any."""
    figures = {}
    if task in CORPORA:
        for (model, connectives), triple in MACRO_F1.items():
            if connectives == "group1" or (model, connectives) == (JOINED, "all"):
                count = 24 if connectives == "group1" else 36
                figures[f"{model}, {count} connectives (Stodden et al. 2023)"] = triple[CORPORA.index(task)]
    if task in FINE_TUNED_CORPORA:
        for model, triple in FINE_TUNED.items():
            figures[f"{model}, fine-tuned (2021)"] = triple[FINE_TUNED_CORPORA.index(task)]
    return figures
