"""The languages that are built in, and their connectives. A new language is a new row."""

import re
from dataclasses import dataclass, field

from connectives.dataset_scripts import arabic
from connectives.dataset_scripts.masking import is_arabic


@dataclass(frozen=True)
class Language:
    options: dict[str, str]
    """The four answers that the participants of Ruby et al. had, by relation."""
    connectives: str
    """The words that count as connectives among a model's top predictions."""
    negation: str
    """A regular expression for a negating word."""
    dummy: tuple[str, str]
    """The empty Arg1 and Arg2 of the control in which a model gets the context alone."""
    spellings: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By relation, how else users write its connective."""

    @property
    def in_arabic_script(self) -> bool:
        return is_arabic(self.options["causal"])

    def is_connective(self, word: str) -> bool:
        # Arabic writes "and" and "so" as the first letter of the next word.
        return not {word.lower(), re.sub("^[وف]", "", word)}.isdisjoint(self.connectives.split())

    def negations(self, text: str) -> int:
        return len(re.findall(rf"\b(?:{self.negation})\b", arabic.normalise(text), re.IGNORECASE))


LANGUAGES = {
    "en": Language(
        options={"causal": "so", "concessive": "but", "temporal": "when", "expansion": "in fact"},
        connectives=(
            "after also although and as because before besides but consequently else except for hence however if "
            "indeed instead meanwhile moreover nevertheless nor once or otherwise plus since so still then therefore "
            "though thus till unless until when whenever where whereas while whilst yet"
        ),
        negation=r"not|no|never|nobody|nothing|none|neither|nor|nowhere|cannot|without|\w+n['’]t",
        dummy=("Something happened.", "Something else happened."),
    ),
    "arz": Language(
        options={"causal": "عشان كده", "concessive": "لكن", "temporal": "ساعتها", "expansion": "بالفعل"},
        connectives=(
            "و ف ثم أو او أم بل بس لكن ولكن لكنه لكنها لكني لكنني عشان علشان لأن لان لأنه لانه لأنها لأني لاني لذلك "
            "ولذلك لذا لهذا بالتالي وبالتالي إذ إذا اذا إذن لو ولو لما ولما عندما حين حيث بينما حتى رغم إلا الا "
            "كما أما يعني بعدين وبعدين بعدها ساعتها بالفعل فعلا كمان وكمان أيضا"
        ),
        # ما...ش is one negation, written as one word or two. The exceptions only look like it.
        negation=(
            r"و?(?:ما \w+ش|م(?!(?:شمش|عاش|دهش|نعش|فتش|فرش|نكوش|غشوش|نقوش|وحش|راكش)\b)\w*ش"
            r"|لا|عمر\w* ما|بدون|من غير)"
        ),
        dummy=("حصلت حاجة.", "حصلت حاجة تانية."),
        spellings={"causal": ("علشان كده", "عشان كدة", "علشان كدة"), "concessive": ("بس",)},
    ),
}


def words_for(relation: str) -> list[str]:
    """The relation's connective in every language and spelling."""
    return [word for one in LANGUAGES.values() for word in (one.options[relation], *one.spellings.get(relation, ()))]


def language_by_script(text: str) -> str:
    """The first language that is written in the script of this text."""
    return next(name for name, language in LANGUAGES.items() if language.in_arabic_script == is_arabic(text))
