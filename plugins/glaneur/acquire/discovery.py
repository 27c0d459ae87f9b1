"""Finds the connector files. Each is loaded alone, so that a broken one breaks only its own site."""

import re
import threading
import traceback
from concurrent.futures import Future
from pathlib import Path

from glaneur.acquire.connector import Connector
from glaneur.errors import ConnectorError, GlaneurError, first_line

MAX_LOAD_SECONDS = 5
SITE_NAME = re.compile(r"[\w-]{1,200}")


def site_names(folder: Path) -> list[str]:
    """A site is named after its file. A file whose name starts with _ or . is switched off."""
    return sorted(file.stem for file in folder.glob("[!_.]*.py"))


def connector_file(folder: Path, site: str) -> Path:
    return folder / f"{site}.py"


def load_connector(folder: Path, site: str) -> Connector:
    file = connector_file(folder, site)
    if not SITE_NAME.fullmatch(site):
        raise ConnectorError(f"{file}: rename it with only letters, digits, _ and -.")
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
            raise ConnectorError(describe_failure(error, file)) from error
    except TimeoutError:
        raise ConnectorError(
            f"{file} takes over {MAX_LOAD_SECONDS} s to load: work only in the function."
        ) from None
    found = [value for value in namespace.values() if isinstance(value, Connector)]
    if len(found) != 1:
        raise ConnectorError(
            f"{file} must hold one function under @connector(version=...), not {len(found)}."
        )
    return found[0]


def describe_failure(error: BaseException, file: Path) -> str:
    """Say in one line what went wrong, and at which line of the connector."""
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
    ]
    cause = first_line(error)
    if isinstance(error, SyntaxError) and error.filename == str(file):
        lines, cause = [error.lineno], error.msg
    place = f"{file}, line {lines[-1]}" if lines else file
    return (
        f"{place}: {cause}"
        if isinstance(error, GlaneurError)
        else f"{place}: {type(error).__name__}: {cause}"
    )
