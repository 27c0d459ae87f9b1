"""Downloads a large file whose size and hash are known, and takes up where an earlier try stopped.

Hugging Face's own client starts a file again after each interruption, and a shard weighs 5 GB.
"""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path

import httpx

from glaneur.errors import ServiceError
from glaneur.messages import Message

# A mirror may fetch the whole file before it sends its first byte.
TIMEOUT = httpx.Timeout(300, connect=15)
PAUSES = (1, 5)
"""The seconds between tries that bring nothing."""


def download(url: str, target: Path, size: int, sha256: str, progress: Callable[[int], None]) -> None:
    """Complete `target`, and delete it if its hash is wrong. `progress` is given the bytes that it holds."""
    pauses = list(PAUSES)
    while (before := size_of(target)) < size:
        try:
            _append(url, target, size, progress)
        except httpx.HTTPError as error:
            if size_of(target) > before:
                pauses = list(PAUSES)
            elif pauses and _may_pass(error):
                time.sleep(pauses.pop(0))
            else:
                raise
        else:
            break
    with target.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            target.unlink()
            raise ServiceError(Message("wrong_checksum", "the download does not have the pinned SHA-256"))


def size_of(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _append(url: str, target: Path, size: int, progress: Callable[[int], None]) -> None:
    headers = {"Accept-Encoding": "identity"}
    if start := size_of(target):
        headers["Range"] = f"bytes={start}-"
    trusted = httpx.create_ssl_context()
    trusted.load_default_certs()
    with httpx.stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=TIMEOUT, verify=trusted
    ) as response:
        resumed = response.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
        with target.open("ab" if resumed else "wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                if file.tell() > size:
                    return
                progress(file.tell())


def _may_pass(error: httpx.HTTPError) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == httpx.codes.TOO_MANY_REQUESTS
    return True
