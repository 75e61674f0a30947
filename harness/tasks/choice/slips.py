"""Notes on what would give a poor score for no fault of the model's."""

import re
from collections.abc import Iterator, Sequence

from connectives.dataset_scripts.masking import MASK
from connectives.dataset_scripts.sentences import is_unspaced
from connectives.harness.display.text import counted
from connectives.harness.results.store import Row
from connectives.harness.tasks.choice.people import word_key
from connectives.harness.userdata.cells import quoted

_ENDS_A_SENTENCE = re.compile(r"(^|[.!?][\"”’)]*)\s*$")
_INNER_WORD = re.compile(r"(?<=[\w,;] )[^\W\d_]+")
_NOUNS = 0.1  # German has a capital on about a quarter of the words inside a sentence, and English on far fewer.


def slips(items: Sequence[Row], options: Sequence[str]) -> Iterator[str]:
    gaps = [item["masked"].split(MASK) for item in items]
    left_in = sum(_begins(right, item["answer"]) for item, (_, right) in zip(items, gaps, strict=True))
    if 5 * left_in > len(items):
        yield f"In {counted(left_in, 'item')}, people's answer still stands after the gap. Take it out."
    opening = sum(bool(_ENDS_A_SENTENCE.search(left)) for left, _ in gaps) > len(gaps) / 2
    if odd := [word for word in options if (word[0].islower() if opening else word[0].isupper())]:
        better = ", ".join(f'"{word.capitalize() if opening else word.lower()}"' for word in options[:6])
        yield (
            f"Most gaps {'begin' if opening else 'lie inside'} a sentence, yet {quoted(odd[0])} is scored as written. "
            f"To change the case, pass `connectives=[{better}{', ...' * (len(options) > 6)}]`."
        )
    if several := [word for word in options if re.search("[|/]", word)]:
        yield f"{quoted(several[0])} is scored as one text. To score one word for it, rename it with `label=`."
    if elided := [word for word in options if word.endswith(("'", "’"))]:
        yield f"{quoted(elided[0])} is scored with the gap's own spaces, so it is not joined to the next word."


def _begins(text: str, answer: str | None) -> bool:
    if not answer or not word_key(text).startswith(word := word_key(answer)):
        return False
    return is_unspaced(word[-1]) or word_key(text)[len(word) :].startswith((" ", ",", "،"))


def lost_capitals(rows: Sequence[Row]) -> list[str]:
    """Where nouns have capitals, the lower-cased first words of Arg2 that the table never has in lower case."""
    texts = {row["masked"]: row["arg2"] for row in rows if row.get("arg2")}
    inner = [word for text in texts for word in _INNER_WORD.findall(text)]
    if sum(word.istitle() and len(word) > 1 for word in inner) <= _NOUNS * len(inner):
        return []
    firsts = ((arg2.split()[0], text.split(MASK)[1].lstrip()) for text, arg2 in texts.items())
    lowered = {word for word, right in firsts if not right.startswith(word) and right.lower().startswith(word.lower())}
    if not (unsure := sorted(lowered - {word.title() for word in inner if word.islower()})):
        return []
    shown = ", ".join(map(quoted, unsure[:8])) + ", ..." * (len(unsure) > 8)
    return [
        f"These first words of arg2 lost their capital: {shown}. "
        "If nouns or names are among them, write each arg2 as it stands after a connective, and set `keep_case=True`."
    ]
