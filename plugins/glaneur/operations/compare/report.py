"""The comparison as one HTML page, which needs no network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from glaneur.errors import InputError


def write_report(found: Mapping[str, Any], file: Path) -> None:
    loader = FileSystemLoader(Path(__file__).parent)
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    try:
        with file.open("w", encoding="utf-8", errors="replace") as out:
            out.writelines(jinja.get_template("report.html").generate(found))
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Name another with --report.") from None
