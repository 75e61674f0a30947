"""How signals prepare a comment and its claim. Saved classifiers rest on these rules, through the signals' versions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from connectives.text import strip_final_punctuation, unescape, upper_first
from ..comments import Comment
from ..recipes import closed, detokenise, plain_motion

# Links, and the names with which a reply or a retweet opens.
_ADDRESSES = re.compile(r"^(?:\s*(?:RT\b:?(?=\s*@)|@\w+:?))+|https?://\S+")


def cleaned(comments: Sequence[Comment]) -> list[Comment]:
    """Take out of each comment what says nothing of its stance, unless that is all of the comment."""
    return [
        replace(one, text=" ".join(_ADDRESSES.sub(" ", unescape(one.text)).split()) or one.text) for one in comments
    ]


def plain_claim(comment: Comment) -> str:
    """Give a claim as a whole sentence, and a target without a final mark."""
    text = detokenise(unescape(comment.claim))
    return strip_final_punctuation(text) if comment.is_target else closed(upper_first(plain_motion(text)))
