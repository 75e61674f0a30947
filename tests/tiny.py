"""Tiny, randomly initialised checkpoints with real tokenizers of each family, trained on the text below."""

import json
from functools import cache

import torch
import transformers

from connectives.harness.stance.recipes import LEXICON, RECIPES
from connectives.languages import LANGUAGES

WORDS = sorted({*LEXICON, *(word for template in RECIPES["best"].templates for word in template.connectives)})
ENGLISH = [
    "It rained all day, so we left early. In fact the river rose, but nobody was hurt as a result.",
    "Cities should ban cars. Clean air saves lives, and shops lose their customers.",
    "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 .,;:!?'\"()[]<>/-%$’_",
    *(f"we {word} go" for word in WORDS),
]
ARABIC = [
    f"الدنيا مطرت، {' '.join(LANGUAGES['arz'].options.values())} مشينا بدري.",
    "ا ب ت ث ج ح خ د ذ ر ز س ش ص ض ط ظ ع غ ف ق ك ل م ن ه و ي ى ة ء أ إ آ ؤ ئ ؟ ابتثجحخدذرزسشصضطظعغفقكلمنهويىةءأإآؤئ",
]
SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 64}


@cache
def _trained(arabic):
    text = (ENGLISH + ARABIC * arabic) * 3
    return transformers.RobertaTokenizer().train_new_from_iterator(text, 2000, show_progress=False)


def tokenizer(family, arabic=True):
    text = (ENGLISH + ARABIC * arabic) * 3
    if family == "sentencepiece":
        words = {f"▁{word.strip('.,،')}" for line in text for word in line.split()}
        pieces = sorted(words | set("▁".join(text)) - {" "})
        vocab = [(token, 0.0) for token in ("<s>", "<pad>", "</s>", "<unk>")]
        return transformers.XLMRobertaTokenizer(vocab=[*vocab, *((piece, -5.0) for piece in pieces), ("<mask>", 0.0)])
    if family == "wordpiece":
        pieces = sorted({word.strip(".,،") for line in text for word in line.split()} | set("".join(text)) - {" "})
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces, *(f"##{p}" for p in pieces if len(p) == 1)]
        return transformers.BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}, do_lower_case=False)
    if family == "t5":
        pieces = [piece for piece in tokenizer("sentencepiece", arabic).get_vocab() if piece[0] != "<" or piece == "<"]
        vocab = [(token, 0.0) for token in ("<pad>", "</s>", "<unk>")] + [(piece, -5.0) for piece in sorted(pieces)]
        return transformers.T5Tokenizer(vocab=[*vocab, ("<extra_id_1>", 0.0), ("<extra_id_0>", 0.0)], extra_ids=2)
    model = json.loads(_trained(arabic).backend_tokenizer.to_str())["model"]
    if family in ("gpt2", "gpt2-bos"):  # the first adds no token to a text
        merges = [tuple(pair) for pair in model["merges"]]
        return transformers.GPT2Tokenizer(model["vocab"], merges, add_bos_token=family == "gpt2-bos")
    mask = transformers.AddedToken("<mask>", lstrip=True, special=True)
    return transformers.RobertaTokenizer(model["vocab"], [tuple(pair) for pair in model["merges"]], mask_token=mask)


def save(folder, model_type="bert", family="wordpiece", *, arabic=True, seed=0, auto=None, **config):
    words = tokenizer(family, arabic)
    ids = {"pad_token_id": words.pad_token_id, "bos_token_id": words.cls_token_id, "eos_token_id": words.sep_token_id}
    if words.cls_token_id is None:
        ids |= {"bos_token_id": words.bos_token_id, "eos_token_id": words.eos_token_id}
    # Funnel's depth is its `block_sizes`.
    sizes = {name: size for name, size in SIZES.items() if (model_type, name) != ("funnel", "num_hidden_layers")}
    settings = transformers.AutoConfig.for_model(model_type, **{"vocab_size": len(words), **ids, **sizes, **config})
    torch.manual_seed(seed)
    model = (auto or transformers.AutoModelForMaskedLM).from_config(settings)
    # The usual initialisation is so small that the output would barely depend on the input.
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter) * 0.2)
    model.save_pretrained(folder)
    words.save_pretrained(folder)
    return str(folder)


def save_causal(folder, model_type="llama", family="gpt2", **config):
    heads = {"num_key_value_heads": 2, "head_dim": 8} if model_type not in ("gpt2", "gpt_neox", "falcon") else {}
    return save(folder, model_type, family, auto=transformers.AutoModelForCausalLM, **heads | config)


def save_t5(folder, model_type="t5", **config):
    sizes = {"d_kv": 8, "d_ff": 64, "decoder_start_token_id": 0}
    return save(folder, model_type, "t5", auto=transformers.AutoModelForSeq2SeqLM, **sizes | config)
