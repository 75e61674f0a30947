"""The error for everything that a user can put right."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and the command line prints it with no traceback.

    A message names an argument as `limit=` or `recipe="best"`, in backticks. The command line shows its flag instead.
    """


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest as a suggestion."""
    choices = list(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.")


def offline_error(what: str) -> InputError | None:
    """Give the error for something that the Hub's cache lacks in offline mode, or None if that mode is off."""
    from huggingface_hub import is_offline_mode

    if not is_offline_mode():
        return None
    return InputError(
        f"{what} is not on this machine, and HF_HUB_OFFLINE forbids a download. "
        "Check the spelling, or unset HF_HUB_OFFLINE for one run."
    )


def some_of(names: Sequence[str], most: int) -> str:
    """List the first few names for a message, and count the rest."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
