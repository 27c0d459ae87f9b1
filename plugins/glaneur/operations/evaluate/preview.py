"""Captures and reads files or addresses, with no database and no S3."""

import mimetypes
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ValidationError

from glaneur.capture.content import Raw
from glaneur.capture.poster import Load, with_poster_if_any
from glaneur.datasets.definition import Dataset, Format
from glaneur.errors import CaptureError, GlaneurError, InputError
from glaneur.extract.approval import needs_approval
from glaneur.extract.model import Model
from glaneur.extract.reading import Context, Record
from glaneur.messages import Message
from glaneur.settings import Settings

DEEPEST_PICTURE = 10


@dataclass(frozen=True)
class Source:
    id: str | int
    load: Callable[[], tuple[Raw, datetime]]
    """Returns the bytes, and when they were fetched."""
    load_poster: Load


class ManifestId(BaseModel):
    id: str | int | None = None


class ManifestEntry(ManifestId):
    file: str | None = None
    url: str | None = None
    fetched_at: datetime | None = None


def named_source(name: str, settings: Settings) -> Source:
    if name.lower().startswith(("http://", "https://")):
        return Source(name, lambda: _download(name, settings), partial(_download_poster, name, settings))
    return Source(name, lambda: _open(Path(name), None, None), partial(_open_poster, Path(name)))


def manifest_sources(manifest: Path) -> list[Source]:
    return [listed_source(line, place, manifest.parent) for place, line in manifest_lines(manifest)]


def manifest_lines(manifest: Path) -> Iterator[tuple[str, str]]:
    """Yield each line that is not blank, after its place in the file."""
    try:
        lines = manifest.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise InputError(f"{manifest} is not UTF-8 text. A manifest is JSON Lines, saved as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {manifest}: {error.strerror}.") from None
    if not any(line.strip() for line in lines):
        raise InputError(f"{manifest} is empty.")
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"{manifest.name}:{number}", line


def preview(
    source: Source, dataset: Dataset, choices: Mapping[str, Any], model: Model, extract: bool, approve: str
) -> tuple[dict[str, Any], int]:
    """Return one source's result, and the exit status that it calls for."""
    result: dict[str, Any] = {
        "id": source.id,
        "capture": None,
        "records": [],
        "discarded": None,
        "error": None,
    }
    before, status = model.usage, 0
    try:
        raw, fetched_at = source.load()
        reader = _format(dataset, raw)
        capture = with_poster_if_any(reader.capture(raw), source.load_poster)
        result["capture"] = capture.model_dump()
        if extract:
            reading = reader.read(capture, Context(fetched_at, settings=choices), model)
            result["records"] = [_shown(record, approve) for record in reading.records]
            result["discarded"] = reading.discarded
    except GlaneurError as error:
        result["error"], status = str(error), error.exit_status
    return result | {"model": asdict(model.usage - before)}, status


def _shown(record: Record, approve: str) -> dict[str, Any]:
    waits, flags = needs_approval(record, approve)
    return {**record.fields, "evidence": record.evidence, "flags": flags, "waits": waits is not None}


def listed_source(line: str, place: str, folder: Path) -> Source:
    """Return the source that a manifest's line names. A wrong line gives one that fails to load."""
    try:
        entry = ManifestEntry.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"] == ("fetched_at",):
            problem["msg"] = f"write {problem['input']!r} as YYYY-MM-DD, with or without a time"
        return _unreadable(
            _id_of(line) or place, ": ".join([place, *map(str, problem["loc"][:1]), problem["msg"]])
        )
    name = entry.id if entry.id is not None else entry.file or place
    if not (file := entry.file):
        return _unreadable(name, f'{place}: "file" must name a saved page, relative to the manifest')
    return Source(
        name, lambda: _open(folder / file, entry.url, entry.fetched_at), partial(_open_poster, folder / file)
    )


def _id_of(line: str) -> str | int | None:
    try:
        return ManifestId.model_validate_json(line).id
    except ValidationError:
        return None


def _unreadable(name: str | int, message: str) -> Source:
    def fail(*_: str) -> NoReturn:
        raise InputError(f"{message}.")

    return Source(name, fail, fail)


def _open(path: Path, url: str | None, fetched_at: datetime | None) -> tuple[Raw, datetime]:
    try:
        body = path.read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    moment = fetched_at or datetime.now(UTC)
    raw = Raw(body, url or path.absolute().as_uri(), mimetypes.guess_type(path)[0])
    return raw, moment.replace(tzinfo=moment.tzinfo or UTC)


def _open_poster(page: Path, address: str) -> bytes:
    """Return the picture under a saved page's folder whose path is the longest end of its address."""
    parts, folder = unquote(urlsplit(address).path).split("/")[-DEEPEST_PICTURE:], page.parent.resolve()
    for start in range(len(parts)):
        with suppress(OSError, ValueError, RuntimeError):
            file = folder.joinpath(*parts[start:]).resolve()
            if file.is_relative_to(folder) and file.is_file():
                return file.read_bytes()
    raise CaptureError(Message("poster_not_saved", "Its poster is not saved beside it."))


def _download_poster(page: str, settings: Settings, address: str) -> bytes:
    from glaneur.acquire.transport import Transport

    with Transport(settings, named=[page]) as transport:
        return transport.get(address).require_ok().body


def _download(url: str, settings: Settings) -> tuple[Raw, datetime]:
    from glaneur.acquire.transport import Transport

    with Transport(settings, named=[url]) as transport:
        response = transport.get(url)
    response.require_ok()
    return Raw(response.body, response.url, response.content_type), response.fetched_at


def _format(dataset: Dataset, raw: Raw) -> Format:
    """Return the format that the media type names, else that of web pages, else the dataset's first."""
    subtype = (raw.content_type or "").partition(";")[0].rpartition("/")[2]
    return dataset.formats.get(subtype) or dataset.formats.get("html") or next(iter(dataset.formats.values()))
