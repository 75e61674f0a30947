"""English as people write it, from tokens with spaces between them. Only spaces are removed."""

import re

_CLITIC = re.compile(r" (?=(?:n['’]t|['’](?:s|m|d|ll|re|ve))\b)", re.IGNORECASE)
_CONTRACTION = re.compile(
    r"\b(gon|wan|got|out|lem|gim|can) ((?<=n )na|(?<=t )ta|(?<=m )me|(?<=can )not)\b", re.IGNORECASE
)
_SPACE = re.compile(r""" (?=[,.;:!?%)\]}”’…]+["']*(?: |$))|(?<=[(\[{“‘$£€]) """)
_JOINER = re.compile(r"(?<=\w) ([-/]) (?=\w)")


def detokenise(text: str) -> str:
    """
    >>> detokenise('She said , " it is n\\'t a one - off ( yet ) . "')
    'She said, "it isn\\'t a one-off (yet)."'
    """
    text = _CONTRACTION.sub(r"\1\2", _CLITIC.sub("", text))
    return _SPACE.sub("", _JOINER.sub(r"\1", _attach_quotes(text)))


def _attach_quotes(text: str) -> str:
    """A straight quotation mark opens and closes in turn, unless its neighbours show which it does."""
    tokens, pieces = ["(", *text.split(" "), "."], []
    is_open = {'"': False, "'": False}
    glued = True
    for previous, token, following in zip(tokens, tokens[1:], tokens[2:], strict=False):
        opens = closes = False
        if token in is_open:
            possessive = token == "'" and previous.endswith("s")
            ending = following in ",.;:)" or (previous in ".!?" and following[:1].islower())
            closes = previous not in "(:" and (is_open[token] or ending or possessive)
            opens = is_open[token] = not closes
        pieces.append(token if glued or closes else f" {token}")
        glued = opens
    return "".join(pieces)
