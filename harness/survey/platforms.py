"""What survey platforms put in an export besides the answers: Qualtrics, LimeSurvey and SurveyMonkey."""

import logging
import re
from collections import defaultdict

from connectives.harness.userdata.cells import name_key
from connectives.harness.userdata.reading import UserTable

log = logging.getLogger(__name__)

# Qualtrics' and LimeSurvey's, SurveyMonkey's, and LimeSurvey's with code and text or with the code alone.
ID_COLUMNS = ("Response ID", "Respondent ID", "id. Response ID", "id")
# Below the names, platforms put a row of question texts, of import ids or of answer types.
SUBHEADING = re.compile(r'.*___.*|\{"ImportId".*|Response')
# Columns about a question: the order in which Qualtrics showed it or its options, and LimeSurvey's timings.
ABOUT_A_QUESTION = re.compile(r"_DO(_|$)|^DO-(Q|BL|BR)-|Q\d+Time\b|^Question time:")
# The platform's own name for a question, before its text, as in "G01Q01. We had money."
OWN_NAME = re.compile(r"^[A-Za-z]\w*(\.|\d\W)\W*")

# Qualtrics' statuses that are nobody's real response, under their numbers.
_TRIALS = {
    "1": "Survey Preview",
    "2": "Survey Test",
    "8": "Spam",
    "9": "Survey Preview Spam",
    "12": "Imported Spam",
    "17": "Offline Survey Preview",
    "40": "EX Spam",
}
_TRIAL_NAMES = {name_key(name): name for name in _TRIALS.values()}
# The channel is the same word where the status is translated.
_TRIAL_CHANNELS = {"preview": _TRIALS["1"], "test": _TRIALS["2"]}


def qualtrics_subheadings(table: UserTable) -> int:
    """How many rows below the names belong to Qualtrics' header: the questions' texts, and in a CSV file their ids."""
    top = [cells[:2] for cells in table.columns.values()]
    for count in (2, 1):
        if any(cell.startswith('{"ImportId"') for cells in top for cell in cells[count - 1 : count]):
            return count
    return int(any(cells[0] == "Response ID" for cells in top))


def real_rows(table: UserTable, start: int = 0) -> list[int]:
    """The rows from `start` on, without those that Qualtrics marks as a preview, a test or spam."""
    nothing = [""] * len(table)
    statuses = table.optional("Status") or table.optional("Response Type") or nothing
    channels = table.optional("Distribution Channel") or nothing
    ids = table.optional("Response ID") or nothing
    rows, trials = [], defaultdict(list)
    for index in range(start, len(table)):
        # On another platform, a number under "Status" may mean anything.
        numbered = _TRIALS.get(statuses[index]) if ids[index].startswith("R_") else None
        if trial := numbered or _TRIAL_NAMES.get(name_key(statuses[index])) or _TRIAL_CHANNELS.get(channels[index]):
            trials[trial].append(index)
        else:
            rows.append(index)
    for trial, found in trials.items():
        log.warning(
            "%s: rows marked %r are left out: %d, from %s.", table.source, trial, len(found), table.row_name(found[0])
        )
    return rows
