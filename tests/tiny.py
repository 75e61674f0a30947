"""Tiny, randomly initialised checkpoints with real tokenizers of each family, trained on the text below."""

import json

import torch
import transformers

from connectives.dataset_scripts.languages import LANGUAGES
from connectives.harness.tasks.stance.lexicon import LEXICON
from connectives.harness.tasks.stance.recipes import RECIPES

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
    trained = transformers.RobertaTokenizer().train_new_from_iterator(text, 2000, show_progress=False)
    model = json.loads(trained.backend_tokenizer.to_str())["model"]
    mask = transformers.AddedToken("<mask>", lstrip=True, special=True)
    return transformers.RobertaTokenizer(model["vocab"], [tuple(pair) for pair in model["merges"]], mask_token=mask)


def save(folder, model_type="bert", family="wordpiece", *, arabic=True, seed=0, auto=None, **config):
    words = tokenizer(family, arabic)
    ids = {"pad_token_id": words.pad_token_id, "bos_token_id": words.cls_token_id, "eos_token_id": words.sep_token_id}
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
