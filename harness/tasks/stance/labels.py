"""The usual spellings of the stance labels."""

from connectives.harness.userdata.labels import NEUTRALS, Spellings

NEUTRAL = 2

# -1 is not among them: it means "attack" in some corpora, and "unlabelled" in others.
STANCE = Spellings(
    (
        ("attack", "con", "0", "against", "attacks", "contra", "oppose", "disagree", "argument_against", "false", "no"),
        ("support", "pro", "1", "for", "supports", "favor", "favour", "agree", "argument_for", "true", "yes"),
        NEUTRALS,
    )
)


def stance_label(value: object) -> int:
    """0 for attack, 1 for support and 2 for neutral, from any usual spelling.

    >>> stance_label("Pro"), stance_label("against"), stance_label(1.0)
    (1, 0, 1)
    """
    return STANCE.of(value)
