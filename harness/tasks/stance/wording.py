"""How a recipe rewrites a claim or a premise before it goes into a template."""

import re
from collections.abc import Callable, Iterable, Sequence

from connectives.dataset_scripts.casing import Casing
from connectives.dataset_scripts.masking import lower_first, strip_final_punctuation

_MOTIONS = [
    (re.compile(rf"^(?:{pattern})\s+(?=\S)", re.IGNORECASE), plain)
    for pattern, plain in (
        (r"this house believes(?: that(?=\s))?(?!\s+in\s)|THBT", ""),
        (r"this house would|THW", "We should "),
        (r"this house believes in|this house supports", "We should support "),
        (r"this house opposes", "We should oppose "),
        (r"this house prefers", "We should prefer "),
        (r"this house regrets", "We should regret "),
    )
]
_SENTENCE_SIGN = re.compile(
    r"[.!?][\"'”’]?$|n['’]t\b|^(?:we|I|THW|THBT|this house)\b"
    r"|\b(?:is|are|was|were|be|has|have|had|do|does|did|should|must|can|cannot|could|will|would|shall|may|might|ought|needs?)\b",
    re.IGNORECASE,
)
TARGETS_WARNING = (
    "The claims look like bare noun phrases, which are then worded as if they were sentences. "
    "If they are, name their column target."
)
CLAIMS_WARNING = (
    'The targets look like sentences, which are then worded as in "I am in favor of we should ban cars". '
    "If they are, name their column claim."
)

_DETOKENISE = [
    (re.compile(pattern), joined)
    for pattern, joined in (
        (r"-LRB-", "("),
        (r"-RRB-", ")"),
        (r"``\s*|\s*''", '"'),
        (r" ([,.;:!?%)\]”])(?!\w)", r"\1"),
        (r"([(\[“]) ", r"\1"),
        (r"\$ (?=\d)", "$"),
        (r" (n['’]t|['’](?:s|re|ve|ll|d|m))\b", r"\1"),
    )
]


class Target(str):
    """A noun phrase in the place of a claim."""


def look_like_targets(claims: Iterable[str]) -> bool:
    """Whether most of the distinct claims have neither a sentence's end nor a verb such as "is" or "should"."""
    bare = [not _SENTENCE_SIGN.search(claim.strip()) for claim in set(claims) if not isinstance(claim, Target)]
    return 3 * sum(bare) >= 2 * len(bare) > 0


def wording_warnings(claims: Iterable[str]) -> list[str]:
    """Whether claims seem to be targets, or targets claims. A short target may be a name, such as "Theresa May"."""
    given = list(claims)
    targets = {claim.strip() for claim in given if isinstance(claim, Target)}
    sentences = sum(len(target.split()) > 2 and bool(_SENTENCE_SIGN.search(target.rstrip("."))) for target in targets)
    return [TARGETS_WARNING] * look_like_targets(given) + [CLAIMS_WARNING] * (3 * sentences >= 2 * len(targets) > 0)


def plain_motion(text: str) -> str:
    """A debate motion as a statement: "This house would X" becomes "We should X"."""
    for motion, plain in _MOTIONS:
        if found := motion.match(text.strip()):
            return plain + text.strip()[found.end() :]
    return text


def detokenise(text: str) -> str:
    """Undo Penn Treebank tokenisation: `it is n't , they say .` becomes `it isn't, they say.`"""
    text = " ".join(text.split())
    for pattern, joined in _DETOKENISE:
        text = pattern.sub(joined, text)
    return text


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def closed(text: str) -> str:
    """End with a full stop, unless the text already ends a sentence."""
    return text if text.rstrip("\"'”’)").endswith((".", "!", "?", "؟")) else strip_final_punctuation(text) + "."


def paper_first(text: str) -> str:
    """As the authors' code did: where a space follows the final mark, it is the space that goes."""
    return (text[:-1] if text.rstrip().endswith(tuple(".,!?:;-")) else text).strip()


def paper_second(text: str) -> str:
    """As the authors' code did: "A cloned child" becomes "acloned child"."""
    if text == text.capitalize():
        text = text[:1] + text[1:].lstrip()
    return text.lower().strip()


# Saved classifiers name these steps, so a step never changes: a better one gets a new name.
STEPS: dict[str, Callable[[str], str]] = {
    "strip": str.strip,
    "plain_motion": plain_motion,
    "detokenise": detokenise,
    "upper_first": upper_first,
    "lower_first": lower_first,
    "open": strip_final_punctuation,
    "closed": closed,
    "paper_first": paper_first,
    "paper_second": paper_second,
    "spaced_stop": lambda text: text.removesuffix(".") + " .",
}
INSIDE = "inside"  # as "lower_first", except for a word that the pair itself writes with a capital


def rewrite(text: str, steps: Sequence[str], casing: Casing) -> str:
    for step in steps:
        text = casing.inside(text) if step == INSIDE else STEPS[step](text)
    return text
