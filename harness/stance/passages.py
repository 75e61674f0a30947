"""What the signals read of a comment: its writer's own words, in plain letters, and a long comment in passages.

Saved classifiers rest on these rules, through the signals' versions.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from connectives.letters import plain_letters
from connectives.text import unescape
from .comments import Comment

# Sizes are in bytes of UTF-8, which follow a model's tokens in any script. An English word has about six.
LONGEST = 1000  # of a comment or a paragraph that is read whole
_PIECE = 500  # of the passages into which a longer paragraph is cut
_SHORTEST = 12  # A paragraph as short as "No." or "2)" goes with its neighbour.

_HTML_BREAK = re.compile(r"<br ?/?>|(</?p>)", re.IGNORECASE)
_QUOTE_TAG = re.compile(r"(\[/?quote(?:[= ][^\]\n]{0,200})?\]|</?blockquote\b[^>\n]{0,200}>)", re.IGNORECASE)
# Not ">50%", ">=", the faces ">_<" and ">:(", or Reddit's ">!spoiler!<".
_QUOTE_MARKS = re.compile(r"\s*(?:>(?![=!]|[_.]<|:-?[()]|[$€£]\d|\d[\d.,]*%) ?)+")
# Where a line break was deleted, became two spaces, or was written as a backslash and an n.
_LOST_BREAK = re.compile(
    r"(?<=[a-z\d)][.!?])(?=[A-Z>])|(?<=[.!?][\"”])(?=[A-Z>])|(?<=[.!?]) (?=>)|(?<=[^\s>]) {2,}|\\n"
)
_WROTE = r"(?:wrote|writes|said|schrieb[^:\n]{0,80}|a écrit ?|escribió|escreveu|ha scritto|كتب[^:\n]{0,80}):"
# Mail programs may wrap this line. What follows it is the earlier mail, marked or not.
_MAIL_ATTRIBUTION = re.compile(
    rf"^(?:(?:On|Am|Le|El|Em|Il|في) [^\n]{{0,60}}\d:\d\d[^\n]{{0,120}}\s{_WROTE}|[^\n]{{0,120}}@[\w.-]+>?\s{_WROTE}"
    r"|-{2,} ?(?:Original|Forwarded) [Mm]essage ?-{2,}|From: [^\n]+\n(?:Sent|Date): [^\n]+)[ \t]*$",
    re.MULTILINE,
)
# "As Orwell wrote:" and "I wrote:" bring in words that the writer stands by.
_ATTRIBUTION = re.compile(rf"(?!As |I |We )(?:[^\s.!?]+\.? ){{1,12}}?{_WROTE}")
_QUOTED_STRING = re.compile(r'\s*["“„«]([^"”“»]+)["”“»]')

_BLANK_LINE = re.compile(r"\n\s*\n")
_PARAGRAPH_END = re.compile(r"\n\s*\n|(?<=[.!?؟。！？])[ \t]*\n")  # Mail also breaks lines inside a sentence.
_SENTENCE_END = re.compile(r"(?<=[.!?؟…])\s+(?![a-z])|(?<=[.!?][\"”’)])\s+|(?<=[。！？।])")


def passages(comment: Comment) -> list[Comment]:
    """Give a comment's own words as one comment or, if they are long, as one for each passage.

    >>> [one.text for one in passages(Comment("Buses should be free.", "> Make them free!\\n\\nNo, 𝗻𝗲𝘃𝗲𝗿."))]
    ['No, never.']
    """
    reply = as_reply(comment)
    texts = list(_cut(reply.text)) if _size(reply.text) > LONGEST else [reply.text]
    return [replace(reply, text=" ".join(filter(None, map(str.strip, text.split("\n"))))) for text in texts]


def as_reply(comment: Comment) -> Comment:
    """Move what a comment quotes to its `parent`, and make all letters plain. A bare quotation stays the text."""
    text = plain_letters(unescape(comment.written or comment.text))
    text = _HTML_BREAK.sub(lambda tag: "\n\n" if tag[1] else "\n", "\n".join(text.splitlines()))
    text, quoted = _with_lost_breaks(text, comment.parent), list[str]()
    for split in (_split_tags, _split_mail, _split_lines):
        text, quotation = split(text)
        quoted.append(quotation.strip())
    own, quotation = text.strip(), "\n\n".join(filter(None, quoted))
    if not any(map(str.isalnum, own)) and quotation:
        own, quotation = f"{quotation} {own}".strip(), ""
    # The parent may hold the quotation already.
    is_known = " ".join(quotation.split()) in " ".join(comment.parent.split())
    parent = comment.parent if is_known else f"{comment.parent}\n\n{quotation}".strip()
    return Comment(plain_letters(comment.claim), own or comment.text, comment.is_target, parent)


def _with_lost_breaks(text: str, parent: str) -> str:
    """Put back the line breaks that an export took out of a comment that quotes with ">"."""
    lines = _LOST_BREAK.split(text)
    if "\n" in text.strip() or not any(map(_QUOTE_MARKS.match, lines)):
        return text
    if parent and len(lines) == 1:  # The quotation ends with the last of its sentences that the parent has.
        sentences, known = _SENTENCE_END.split(text), plain_letters(unescape(parent))
        quoted = list(takewhile(lambda sentence: sentence.strip("> ") in known, sentences))
        lines = [" ".join(quoted), " ".join(sentences[len(quoted) :])]
    return "\n".join(lines)


def _split_tags(text: str) -> tuple[str, str]:
    """Give the text outside `[quote]` and `<blockquote>`, which may nest, and the text inside."""
    first, *rest = _QUOTE_TAG.split(text)
    own, quoted, depth = [first], list[str](), 0
    for tag, part in zip(rest[::2], rest[1::2], strict=True):
        depth = max(0, depth + (-1 if tag[1] == "/" else 1))
        (quoted if depth else own).append(part)
    return "\n\n".join(own), "\n\n".join(quoted)


def _split_mail(text: str) -> tuple[str, str]:
    """Give a mail's own text, and the unmarked earlier mail below it."""
    if not (found := _MAIL_ATTRIBUTION.search(text)):
        return text, ""
    above, below = text[: found.start()], text[found.end() :].strip()
    if _QUOTE_MARKS.match(below):  # The reply may then also stand between or below the marked lines.
        return f"{above}\n\n{below}", ""
    if above.strip():
        return above, below
    quotation, *own = _BLANK_LINE.split(below)
    return "\n\n".join(own), quotation


def _split_lines(text: str) -> tuple[str, str]:
    """Give the own lines, and the lines that are marked with ">" or brought in by "Ann wrote:"."""
    own, quoted, is_announced = [], [], False
    for number, line in enumerate(lines := text.strip().split("\n"), 1):
        if marks := _QUOTE_MARKS.match(line):
            quoted.append(line[marks.end() :])
            line, is_announced = "", False
        elif is_announced and line.strip():
            quoted.append(line)
            line, is_announced = "", not line.rstrip('"”’) ').endswith((".", "!", "?"))
        elif is_announced and quoted and quoted[-1]:
            is_announced = False
        elif attribution := _ATTRIBUTION.match(line):
            if not (rest := line[attribution.end() :]).strip():
                quoted.append("")
                line, is_announced = "", True
            elif string := _QUOTED_STRING.match(rest):
                quoted.append(string[1])
                line = rest[string.end() :]
            # After a first sentence, or in the last line, nothing shows where the quotation ends.
            elif number < len(lines) and not _SENTENCE_END.search(rest.strip()):
                quoted.append(rest)
                line = ""
        own.append(line)
    return "\n".join(own), "\n".join(quoted)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _cut(text: str) -> Iterator[str]:
    """Give each paragraph apart, since a view may stand in just one. Cut a long paragraph between its sentences."""
    paragraphs = [""]
    for paragraph in filter(None, map(str.strip, _PARAGRAPH_END.split(text))):
        if _size(paragraphs[-1]) < _SHORTEST:
            paragraphs[-1] = f"{paragraphs[-1]} {paragraph}".strip()
        else:
            paragraphs.append(paragraph)
    if len(paragraphs) > 1 and _size(paragraphs[-1]) < _SHORTEST:
        paragraphs[-2:] = [" ".join(paragraphs[-2:])]
    for paragraph in paragraphs:
        yield from _pieces(paragraph) if _size(paragraph) > LONGEST else [paragraph]


def _pieces(paragraph: str) -> Iterator[str]:
    piece = ""
    for sentence in filter(None, _SENTENCE_END.split(paragraph)):
        is_endless = _size(sentence) > LONGEST
        for part in textwrap.wrap(sentence, _PIECE * len(sentence) // _size(sentence)) if is_endless else [sentence]:
            if _size(piece) >= _SHORTEST and _size(piece + part) > _PIECE:
                yield piece
                piece = ""
            piece += f" {part}"
    yield piece
