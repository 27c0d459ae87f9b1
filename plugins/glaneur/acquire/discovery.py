"""Finds the connector files. Each is loaded alone, so that a broken one breaks only its own site."""

import re
import threading
import traceback
from concurrent.futures import Future
from pathlib import Path

from glaneur.acquire.addresses import without_paths
from glaneur.acquire.connector import Connector
from glaneur.errors import ConnectorError, GlaneurError, cause_of, message_of
from glaneur.messages import Message

MAX_LOAD_SECONDS = 5
SITE_NAME = re.compile(r"[\w-]{1,200}")


def site_names(folder: Path) -> list[str]:
    """Return the names of the sites in a folder of connectors.

    A site is named after its file. A file whose name starts with _ or . is switched off.
    """
    return sorted(file.stem for file in folder.glob("[!_.]*.py"))


def connector_file(folder: Path, site: str) -> Path:
    return folder / f"{site}.py"


def load_connector(folder: Path, site: str) -> Connector:
    file = connector_file(folder, site)
    if not SITE_NAME.fullmatch(site):
        raise ConnectorError(
            Message(
                "invalid_connector_name", "{file}: rename it with only letters, digits, _ and -.", file=file
            )
        )
    namespace: dict[str, object] = {"__name__": "glaneur.acquire", "__file__": str(file)}
    loaded: Future[BaseException | None] = Future()

    def execute() -> None:
        try:
            exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), namespace)
            loaded.set_result(None)
        except BaseException as error:
            loaded.set_result(error)

    # In a thread that can be left behind, since a file that never returns must not hold up the others.
    threading.Thread(target=execute, daemon=True).start()
    try:
        if error := loaded.result(MAX_LOAD_SECONDS):
            # Nothing says yet whether an address in it is a feed's, with a key in its path.
            raise ConnectorError(describe_failure(error, file).edited(without_paths)) from error
    except TimeoutError:
        raise ConnectorError(
            Message(
                "connector_slow_to_load",
                "{file} takes over {limit} s to load: work only in the function.",
                file=file,
                limit=MAX_LOAD_SECONDS,
            )
        ) from None
    found = [value for value in namespace.values() if isinstance(value, Connector)]
    if len(found) != 1:
        raise ConnectorError(
            Message(
                "connector_count",
                "{file} must hold one function under @connector(version=...), not {count}.",
                file=file,
                count=len(found),
            )
        )
    return found[0]


def loadable_connector(folder: Path, site: str) -> Connector | None:
    """Return the site's connector, or None if it does not load."""
    try:
        return load_connector(folder, site)
    except ConnectorError:
        return None


def describe_failure(error: BaseException, file: Path) -> Message:
    """Say in one line what went wrong, and at which line of the connector."""
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
    ]
    cause = cause_of(error) if isinstance(error, GlaneurError) else message_of(error)
    if isinstance(error, SyntaxError) and error.filename == str(file):
        lines = [error.lineno]
        cause = Message("exception", "{kind}: {text}", kind=type(error).__name__, text=error.msg)
    if lines:
        return Message("in_connector", "{file}, line {line}: {cause}", file=file, line=lines[-1], cause=cause)
    return Message("in_connector_file", "{file}: {cause}", file=file, cause=cause)
