"""Filings: managers' transactions in their company's shares."""

from collections.abc import Callable
from functools import partial
from typing import Any

from glaneur.bundled import bundled
from glaneur.capture.content import Capture, Raw
from glaneur.capture.words import squeeze
from glaneur.datasets.definition import Dataset, Format
from glaneur.datasets.filings.lifecycle import part, public_at, retire, revisit
from glaneur.datasets.filings.schema import Transaction
from glaneur.datasets.importing import Contents, Conventions
from glaneur.extract.model import Model
from glaneur.extract.reading import Context, Fields, Reading

VERSIONS = {"capture": 3, "prompt": 1, "checks": 2}


# These three import their work, since most commands load this dataset and read no filing.
def _capture(raw: Raw, expected: str | None = None) -> Capture:
    from glaneur.datasets.filings.formats import capture

    return capture(raw, expected)


def _read(capture: Capture, context: Context, model: Model) -> Reading:
    from glaneur.datasets.filings.formats import read

    return read(capture, context, model)


def _import(raw: Raw, context: Context, conventions: Conventions) -> Contents:
    from glaneur.datasets.filings.importer import contents_of

    return contents_of(raw)


def _issued_by(line: Fields, wanted: str) -> bool:
    codes = [line[name].lstrip("0") for name in ("isin", "instrument_isin", "lei", "cik") if line[name]]
    return wanted.upper().lstrip("0") in codes or _names(line["issuer"], wanted)


def _owned_by(line: Fields, wanted: str) -> bool:
    return any(
        _names(f"{owner['name']} {owner['associated_with'] or ''}", wanted)
        or (owner["cik"] and owner["cik"] == wanted.zfill(10))
        for owner in line["owners"]
    )


def _names(name: str, wanted: str) -> bool:
    """Return whether a name holds all the wanted words, in any order: the SEC puts the surname first."""
    return set(map(squeeze, wanted.split())) <= set(map(squeeze, name.split()))


FILTERS: dict[str, Callable[[Fields, Any], bool]] = {
    "from": lambda line, day: line["date"] >= day.isoformat(),
    "to": lambda line, day: line["date"] <= day.isoformat(),
    "date": lambda line, day: line["date"] == day.isoformat(),
    "issuer": _issued_by,
    "owner": _owned_by,
}
DATASET = Dataset(
    name="filings",
    schema=Transaction,
    formats={
        **dict.fromkeys(("html", "xml", "csv", "pdf", "zip", "text"), Format(_capture, _read, VERSIONS)),
        **{name: Format(partial(_capture, expected=name), _read, VERSIONS) for name in ("amf", "sec", "fi")},
    },
    part=part,
    suite=bundled("expectations") / "filings.json",
    models=bundled("dbt_project") / "filings",
    derived_fields=("supersedes", "superseded_by", "superseded_at", "flags"),
    order=("date", "issuer", "filing", "line"),
    summary=("issuer", "date", "person", "nature", "quantity", "price", "currency", "status"),
    filters=FILTERS,
    in_force={"status": "current"},
    public_at=public_at,
    cancelled={"status": "cancelled"},
    revisit=revisit,
    retire=retire,
    importer=_import,
)
