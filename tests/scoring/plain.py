"""The reference for every shortcut: one text at a time, through the model's own forward pass."""

import numpy as np
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer


def plain_scores(name, texts, connectives):
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForMaskedLM.from_pretrained(name).eval()
    scores = np.zeros((len(texts), len(connectives)))
    for row, text in enumerate(texts):
        for column, connective in enumerate(connectives):
            left = text.split("[MASK]")[0]
            before, after = tokenizer([left.rstrip(), left + connective], add_special_tokens=False)["input_ids"]
            tokens = after[len(before) :]
            inputs = tokenizer(text.replace("[MASK]", tokenizer.mask_token * len(tokens)), return_tensors="pt")
            masks = (inputs["input_ids"][0] == tokenizer.mask_token_id).nonzero().flatten().tolist()
            for position, token in zip(masks, tokens, strict=True):
                with torch.no_grad():
                    scores[row, column] += model(**inputs).logits[0, position].log_softmax(-1)[token].item()
                inputs["input_ids"][0, position] = token
    return scores
