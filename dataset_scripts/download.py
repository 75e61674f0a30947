"""Download a corpus's pinned upstream files."""

import hashlib
import logging
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes
from connectives.dataset_scripts.paths import cache_root
from connectives.dataset_scripts.sources import MAX_FILE_BYTES, Copy

GITHUB = "https://raw.githubusercontent.com"
_CONNECTIONS = 8
_REMEDY = "Try again, or fetch the files yourself and name them with `source=`."

log = logging.getLogger(__name__)


class DownloadError(InputError):
    """A file did not arrive whole."""


@dataclass(frozen=True)
class Upstream:
    """A folder of a GitHub repository or Hub dataset, at one commit."""

    repository: str
    commit: str
    sha256: dict[str, str | None]
    """By path. `None` where the builder verifies the content instead of the bytes."""
    folder: str = ""
    on_hub: bool = False

    @property
    def url(self) -> str:
        from huggingface_hub import constants

        base = (
            f"{constants.ENDPOINT}/datasets/{self.repository}/resolve" if self.on_hub else f"{GITHUB}/{self.repository}"
        )
        return f"{base}/{self.commit}/{self.folder}"

    @property
    def cache(self) -> Path:
        return cache_root() / "downloads" / self.commit

    def fetch(self) -> Copy:
        """The files, from the cache where they are there and intact."""
        if missing := sum(not (self.cache / name).exists() for name in self.sha256):
            log.info("Downloading %d %s from %s", missing, "file" if missing == 1 else "files", self.url)
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            return Copy(self.url, dict(zip(self.sha256, pool.map(self._file, self.sha256), strict=True)))

    def forget(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def _file(self, name: str) -> bytes:
        path = self.cache / name
        if path.exists() and self._is_intact(name, content := path.read_bytes()):
            return content
        content = _get(self.url + name)
        if not self._is_intact(name, content):
            raise DownloadError(f"The download of {self.url}{name} does not have the pinned SHA-256. {_REMEDY}")
        write_bytes(path, content)
        return content

    def _is_intact(self, name: str, content: bytes) -> bool:
        return self.sha256[name] in (None, hashlib.sha256(content).hexdigest())


def _get(url: str) -> bytes:
    from huggingface_hub import get_session
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    content = bytearray()
    try:
        with get_session().stream("GET", url, follow_redirects=True, timeout=30) as response:
            if not response.is_success:
                raise DownloadError(f"Could not download {url} (HTTP {response.status_code}). {_REMEDY}")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise DownloadError(f"{url} sent more than {MAX_FILE_BYTES:,} bytes. {_REMEDY}")
    except (httpx.HTTPError, OSError) as error:
        raise DownloadError(f"Could not download {url} ({error}). {_REMEDY}") from error
    return bytes(content)
