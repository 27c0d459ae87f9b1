"""The files in a ZIP, within limits. Nothing is written to disk."""

import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO

from glaneur.errors import CaptureError, first_line
from glaneur.messages import Message

MOST_FILES = 2000
MOST_MEGABYTES = 100


def is_zip(body: bytes) -> bool:
    return body.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def members(body: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(BytesIO(body)) as archive:
            files = [
                one for one in archive.infolist() if not one.is_dir() and "__MACOSX/" not in one.filename
            ]
            _check(files)
            for file in sorted(files, key=lambda one: one.filename):
                with archive.open(file) as stream:
                    # With no size, it would unpack all that a lying header hides before cutting it.
                    yield file.filename, stream.read(file.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise CaptureError(
            Message("zip_damaged", "The ZIP is damaged: {cause}.", cause=first_line(error))
        ) from None


def _check(files: list[zipfile.ZipInfo]) -> None:
    if len(files) > MOST_FILES:
        raise CaptureError(
            Message(
                "zip_too_many_files",
                "The ZIP holds {count:,} files, and {limit:,} is the most that is read.",
                count=len(files),
                limit=MOST_FILES,
            )
        )
    if sum(file.file_size for file in files) > MOST_MEGABYTES * 10**6:
        raise CaptureError(
            Message(
                "zip_too_large",
                "The ZIP unpacks to more than {limit} MB, the most that is read.",
                limit=MOST_MEGABYTES,
            )
        )
    if any(file.flag_bits & 1 for file in files):
        raise CaptureError(Message("zip_locked", "The ZIP needs a password."))
    # The library puts no bound on what one block of the other methods unpacks to.
    if any(file.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for file in files):
        raise CaptureError(Message("zip_method", "The ZIP is packed by another method than Deflate."))
