"""Repeat what the Hub may accept the next time, and explain what it will not."""

import json
import logging
import random
from collections.abc import Callable
from time import sleep
from typing import TypeVar

from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx, parse_ratelimit_headers  # type: ignore[attr-defined]

from connectives.dataset_scripts.errors import InputError

ATTEMPTS = 5
# In every round of a race one push wins, so this many at once all get through.
RACE_ATTEMPTS = 30
LONGEST_WAIT = 300
TOKENS_PAGE = "https://huggingface.co/settings/tokens"

_RACE = (409, 412)
_BUSY = (408, 429, 500, 502, 503, 504)

log = logging.getLogger(__name__)
T = TypeVar("T")


def persist(subject: str, action: Callable[[], T]) -> T:
    """Run `action`, which must be safe to repeat: a commit may have landed although its answer was lost."""
    failures = races = 0
    while True:
        try:
            return action()
        except InputError:
            raise
        except OfflineModeIsEnabled as error:
            raise InputError(f"{subject}: the Hub cannot be reached in offline mode. Unset HF_HUB_OFFLINE.") from error
        except (httpx.HTTPError, LocalEntryNotFoundError, ValueError) as error:
            # The client wraps the errors of downloads and of a card's validation.
            cause = error if isinstance(error, httpx.HTTPError) else error.__cause__ or error
            if isinstance(cause, HfHubHTTPError):
                status = cause.response.status_code
                problem, remedy = _explain(cause)
                wait = _requested_wait(cause)
            elif isinstance(cause, httpx.TransportError | json.JSONDecodeError):
                status, wait = 503, 0
                problem, remedy = f"the connection to the Hub failed ({type(cause).__name__})", "Check the network."
            else:
                raise InputError(f"{subject}: {error}") from error
            if status in _RACE:
                races += 1
                wait = random.uniform(0, min(races, 10))
            else:
                failures += 1
                wait = max(wait, 2 ** (failures - 1))
            if status not in _RACE + _BUSY or failures == ATTEMPTS or races == RACE_ATTEMPTS or wait > LONGEST_WAIT:
                raise InputError(f"{subject}: {problem}. {remedy}") from error
            log.warning("%s: %s. Trying again in %.0f s.", subject, problem, wait)
            sleep(wait)


def _requested_wait(error: HfHubHTTPError) -> float:
    headers = error.response.headers
    if (limit := parse_ratelimit_headers(headers)) is not None and limit.remaining == 0:
        return limit.reset_in_seconds + 1
    return int(seconds) if (seconds := headers.get("Retry-After", "")).isdecimal() else 0


def _explain(error: HfHubHTTPError) -> tuple[str, str]:
    status = error.response.status_code
    said = f"{status}: {' '.join(error.server_message.split()).rstrip('.')}" if error.server_message else str(status)
    if status == 401:
        return "the Hub rejected the token (401)", "Run `hf auth login`, or correct HF_TOKEN, which takes precedence."
    if status == 403:
        return f"the Hub denied access ({said})", f"Check that your token may write there, at {TOKENS_PAGE}."
    if status == 429:
        wait = _requested_wait(error)
        return "the Hub's rate limit is reached (429)", f"Wait {wait:.0f} s." if wait else "Wait a few minutes."
    if status in _RACE:
        return f"another push got there first ({status})", "Wait until the others have finished."
    if status in _BUSY:
        return f"the Hub is not available ({status})", "Wait a few minutes."
    return f"the Hub refused the request ({said})", "Check the name, and the repository on the Hub."
