"""The reference for every shortcut: one text at a time, through the model's own forward pass."""

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoModelForSeq2SeqLM, AutoTokenizer


def written(connectives, left):
    return [word.capitalize() if left == "" or left.endswith(". ") else word for word in connectives]


def plain_scores(name, texts, connectives):
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForMaskedLM.from_pretrained(name).eval()
    scores = np.zeros((len(texts), len(connectives)))
    for row, text in enumerate(texts):
        left, right = text.split("[MASK]")
        for column, connective in enumerate(written(connectives, left)):
            before, after = tokenizer([left.rstrip(), left + connective], add_special_tokens=False)["input_ids"]
            tokens = after[len(before) :]
            inputs = tokenizer(left + connective + right, return_tensors="pt")
            masks = range(1 + len(before), 1 + len(after))  # after the one token that each of these adds first
            assert inputs["input_ids"][0, masks].tolist() == tokens
            inputs["input_ids"][0, masks] = tokenizer.mask_token_id
            for position, token in zip(masks, tokens, strict=True):
                with torch.no_grad():
                    scores[row, column] += model(**inputs).logits[0, position].log_softmax(-1)[token].item()
                inputs["input_ids"][0, position] = token
    return scores


def plain_causal_scores(name, texts, connectives, model=None):
    """The scores of `sentence` and of `next`, from the tokens of each whole sentence."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = model or AutoModelForCausalLM.from_pretrained(name, dtype="float32").eval()
    if getattr(model.config, "attn_logit_softcapping", None):  # transformers 5.17 applies it only then
        model.set_attn_implementation("eager")
    scores = np.zeros((2, len(texts), len(connectives)))
    for row, text in enumerate(texts):
        left, right = text.split("[MASK]")
        for column, connective in enumerate(written(connectives, left)):
            before, middle, ids = tokenizer([left.rstrip(), left + connective, left + connective + right])["input_ids"]
            if not before:
                before, middle, ids = ([tokenizer.bos_token_id, *some] for some in (before, middle, ids))
            with torch.no_grad():
                log_probs = model(torch.tensor([ids]), use_cache=False).logits[0, :-1].log_softmax(-1)
            each = log_probs[range(len(ids) - 1), ids[1:]].double()
            scores[:, row, column] = each[len(before) - 1 :].sum(), each[len(before) - 1 : len(middle) - 1].sum()
    return {"sentence": scores[0], "next": scores[1]}


def plain_infill_scores(name, texts, connectives):
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name).eval()
    scores = np.zeros((len(texts), len(connectives)))
    for row, text in enumerate(texts):
        left, _ = text.split("[MASK]")
        inputs = tokenizer(text.replace("[MASK]", "<extra_id_0>"), return_tensors="pt")
        for column, connective in enumerate(written(connectives, left)):
            labels = tokenizer(f"<extra_id_0> {connective}<extra_id_1>", add_special_tokens=False)["input_ids"]
            with torch.no_grad():
                log_probs = model(**inputs, labels=torch.tensor([labels])).logits[0].log_softmax(-1)
            scores[row, column] = log_probs[range(1, len(labels)), labels[1:]].sum()
    return scores


SHORT = "It rained [MASK] we"
LONG = "we left early " * 50 + "[MASK]" + " the river rose" * 50
TEXTS = [SHORT, LONG, "It rained all day, [MASK] we left early.", "[MASK] we left.", "We go. [MASK], it rained.", SHORT]

FAST = [
    ("bert", "wordpiece", {}),
    ("distilbert", "wordpiece", {"hidden_dim": 64}),
    ("roberta", "bpe", {}),
    ("xlm-roberta", "sentencepiece", {}),
    ("camembert", "sentencepiece", {}),
    ("modernbert", "bpe", {}),
    ("modernbert", "bpe", {"num_hidden_layers": 4, "local_attention": 8, "attention_bias": True, "mlp_bias": True}),
]
GENERAL = [
    ("bert", "wordpiece", {"hidden_act": "relu"}),
    ("electra", "wordpiece", {"embedding_size": 16}),
    ("albert", "sentencepiece", {"embedding_size": 16}),
    ("deberta-v2", "sentencepiece", {"relative_attention": True}),
    ("convbert", "wordpiece", {"embedding_size": 32}),
    ("fnet", "sentencepiece", {}),
    (
        "mobilebert",
        "wordpiece",
        {"embedding_size": 16, "intra_bottleneck_size": 16, "normalization_type": "layer_norm"},
    ),
]
