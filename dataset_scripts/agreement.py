"""Agreement among the participants who judged one item."""

from collections.abc import Sequence

from connectives.dataset_scripts.errors import InputError


def alpha(votes: Sequence[int]) -> float | None:
    """Krippendorff's alpha from the votes for each answer option, as Ruby et al. (2023) computed it.

    Each participant is a coder and each option a unit, coded 1 if chosen and 0 if not, so options with no votes must
    be listed too. Alpha is not accuracy: it is 1 also when everyone picks the same wrong option. It is `None` for
    fewer than two participants.

    >>> round(alpha([9, 1, 0, 0]), 2)
    0.74
    """
    if len(votes) < 2 or min(votes) < 0:
        raise InputError(f"Votes must be counts for every answer option, such as [9, 1, 0, 0], not {list(votes)}.")
    participants = sum(votes)
    if participants < 2:
        return None
    import krippendorff

    counts = [[participants - chosen, chosen] for chosen in votes]
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
