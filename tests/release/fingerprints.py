"""Fingerprints of what each versioned reader makes of the inputs in `corpus/`.

    python -m tests.release.fingerprints                    # record them, if the numbers allow it
    python -m tests.release.fingerprints events.html NAME   # print what one input gives

A reader is a format of a shipped dataset (`events.html`) or a shipped connector (`connector.amf`). Its inputs
are the lines of `corpus/READER.jsonl`, with the fields of `Input`. All of them are invented.
"""

import json
import os
import sys
from base64 import b64decode
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal
from unittest.mock import patch

from pydantic import BaseModel

from glaneur.capture.content import Raw
from glaneur.datasets import dataset_names, load_dataset
from glaneur.datasets.filings import connectors
from glaneur.errors import DocumentError
from glaneur.extract.model import Endpoint, Model
from glaneur.extract.reading import Context
from glaneur.settings import Settings
from tests.navigator import Navigator
from tests.scripted_model import ScriptedModel, exam_answer, nothing_quoted
from tests.web import WebSite

CORPUS = Path(__file__).with_name("corpus")
RECORD = Path(__file__).with_name("fingerprints.json")
COMMAND = "python -m tests.release.fingerprints"
EXAM_RESULTS = {"passed": {}, "failed": {}}
NO_CHOICES = Settings.model_construct(datasets=CORPUS)


class Input(BaseModel, extra="forbid"):
    name: str
    text: str = ""
    base64: str = ""
    url: str = "https://lagrange.example/brumes"
    content_type: str | None = None
    locators: list[str | None] = [None]
    """The entries to read, where the bytes are a feed."""
    fetched_at: datetime = datetime(2027, 1, 10, 3, tzinfo=UTC)
    timezone: str | None = None
    declared: dict = {}
    settings: dict = {}
    exam: Literal["passed", "failed"] = "failed"
    reply: dict = {}
    """What the model says of the page. By default, that it is relevant, and nothing more."""
    pages: dict = {}
    """For a connector, the site's answers by path."""


@cache
def datasets():
    return {name: load_dataset(name, NO_CHOICES) for name in dataset_names(NO_CHOICES)}


def versions():
    """Return each reader's numbers, as they go into a recipe."""
    formats = {
        f"{dataset.name}.{name}": dict(format.versions)
        for dataset in datasets().values()
        for name, format in dataset.formats.items()
    }
    return formats | {
        f"connector.{name}": {"connector": getattr(connectors, name)().version} for name in connectors.__all__
    }


def inputs(reader):
    file = CORPUS / f"{reader}.jsonl"
    found = list(map(Input.model_validate_json, file.read_bytes().splitlines())) if file.exists() else []
    by_name = {one.name: one for one in found}
    assert len(by_name) == len(found), f"Two inputs of {file.name} have one name."
    return by_name


def outputs(reader, given, server):
    """Return what a reader makes of an input, by the number that answers for each part."""
    kind, name = reader.split(".")
    if kind == "connector":
        return {"connector": _listing(name, given)}
    dataset = datasets()[kind]
    format, body = dataset.formats[name], b64decode(given.base64) or given.text.encode()
    settings = {**dataset.settings(NO_CHOICES), **given.settings}
    context = Context(given.fetched_at, given.timezone, given.declared, settings)
    server.answer, server.requests = lambda request: _answer(given, request), []
    captures, readings = [], []
    with Model(lambda: Endpoint(server.url, "scripted")) as model:
        model.results = EXAM_RESULTS[given.exam]
        for locator in given.locators:
            # That a document fails is an output. The words of its error are not.
            captures.append("failed")
            readings.append("failed")
            try:
                capture = format.capture(Raw(body, given.url, given.content_type, locator))
                captures[-1] = capture.model_dump(mode="json", exclude_defaults=True)
                records = format.read(capture, context, model).records
                readings[-1] = [_record(dataset, record) for record in records]
            except DocumentError:
                continue
    found = {"capture": captures, "checks": {"readings": readings, "shown to the model": server.pages}}
    if server.requests:
        request, exam = server.requests[-1], dataset.exam()
        asked = {key: value for key, value in request.items() if key != "messages"}
        found["prompt"] = asked | {"instructions": request["messages"][:-1], "exam": exam and exam.key}
    return found


def _answer(given, request):
    if (right := exam_answer(request)) and given.exam == "passed":
        return right
    said = {} if right else given.reply
    return {name: said.get(name, nothing) for name, nothing in nothing_quoted(request).items()}


def _record(dataset, record):
    fields = dataset.schema.model_validate(record.fields).model_dump(mode="json")
    return {
        "part": dataset.part(fields),
        "fields": {name: value for name, value in fields.items() if value is not None},
        "evidence": dict(record.evidence),
        "flagged": sorted(flag.partition(":")[0] for flag in record.flags),
    }


def _listing(name, given):
    with WebSite() as web, patch.dict(os.environ, GLANEUR_CONTACT="Tests tests@glaneur.example"):
        web.pages.update(given.pages)
        shipped = getattr(connectors, name)(web.url)
        run = Navigator(shipped.navigate, given.fetched_at, timezone=shipped.timezone, by_date=True)
    assert run.paths, f"connector.{name} finds nothing in {given.name}."
    names = ("key", "format", "locator", "declared")
    return [
        {"path": thing.url.removeprefix(web.url), **{name: getattr(thing, name, None) for name in names}}
        for thing in run.things
    ]


def measure():
    """Return each reader's numbers, and the fingerprints of each of its inputs and their outputs."""

    def hashes(reader, given):
        parts = {"input": given.model_dump(mode="json", exclude_defaults=True)}
        return {
            part: sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]
            for part, value in (parts | outputs(reader, given, server)).items()
        }

    with ScriptedModel() as server:
        return {
            reader: {
                "versions": numbers,
                "inputs": {name: hashes(reader, given) for name, given in inputs(reader).items()},
            }
            for reader, numbers in sorted(versions().items())
        }


def objections(reader, recorded, measured) -> Iterator[str]:
    """Yield what forbids recording a reader's new fingerprints, each with its remedy."""
    before, now = recorded["versions"], measured["versions"]
    for number in before:
        if now.get(number, 0) < before[number]:
            yield f"{reader}: `{number}` was {before[number]}. A number never goes down or away: put it back."
    raised = {number for number in now if now[number] > before.get(number, 0)}
    changed: dict[str, list[str]] = {}
    for name, old in recorded["inputs"].items():
        new = measured["inputs"].get(name, {})
        if new.get("input") != old["input"]:
            if not raised:
                yield (
                    f"{reader}: the input {name} was edited or removed, which could hide a change. "
                    "Put it back and add a new one, or raise one of the reader's numbers."
                )
        elif number := _answerable(old, new, now):
            changed.setdefault(number, []).append(name)
    for number, names in changed.items():
        if number not in raised:
            yield (
                f"{reader}: the output has changed for {len(names)} of its inputs, such as {names[0]}, and "
                f"`{number}` is still {now.get(number)}, so `glaneur replay --stale` would pass over it.\n"
                f"  To see how, run `{COMMAND} {reader} {names[0]}` with and without your change.\n"
                f"  If you meant it, raise `{number}` {_place(reader)}, then run `{COMMAND}`."
            )


def _answerable(old, new, numbers):
    """Return the number for the first part that differs, since the later parts follow from it."""
    if old.get("capture") != new.get("capture"):
        return "capture"
    # Whether the model is asked at all is for the checks to answer.
    if "prompt" in old and "prompt" in new and old["prompt"] != new["prompt"]:
        return "prompt" if "prompt" in numbers else "checks"
    return next((number for number in ("checks", "connector") if old.get(number) != new.get(number)), None)


def _place(reader):
    kind, name = reader.split(".")
    if kind == "connector":
        return "(its `version`) in plugins/glaneur/datasets/filings/connectors/"
    return f"in the `versions` of the format {name!r}, in plugins/glaneur/datasets/{kind}/"


def unguarded(measured) -> Iterator[str]:
    """Yield each number whose part of the output no input exercises."""

    def owner(reader):
        """Formats that share one mapping of versions are raised together."""
        kind, name = reader.split(".")
        return id(datasets()[kind].formats[name].versions) if kind in datasets() else reader

    exercised = {
        (owner(reader), part)
        for reader, found in measured.items()
        for parts in found["inputs"].values()
        for part in parts
    }
    for reader, found in measured.items():
        if not found["inputs"]:
            yield f"{reader} has no inputs. Write some in tests/release/corpus/{reader}.jsonl."
            continue
        for number in found["versions"]:
            if (owner(reader), number) not in exercised:
                yield (
                    f"{reader}: nothing guards `{number}`. Add an input that exercises it to "
                    f"tests/release/corpus/{reader}.jsonl, and have `outputs` return that part by that name."
                )


def refresh(measured, file=RECORD):
    """Record the fingerprints. Exit with the reasons instead, if a number has to be raised first."""
    recorded = json.loads(file.read_bytes())
    refusals = list(unguarded(measured))
    for reader in sorted(recorded.keys() & measured.keys()):
        refusals += objections(reader, recorded[reader], measured[reader])
    if refusals:
        raise SystemExit("\n".join([*refusals, "Nothing was recorded."]))
    # One input a line, so that a diff shows which ones changed.
    readers = (
        f' "{reader}": {{"versions": {json.dumps(found["versions"])}, "inputs": {{\n'
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(parts)}" for name, parts in found["inputs"].items())
        + "\n }}"
        for reader, found in measured.items()
    )
    file.write_text("{\n" + ",\n".join(readers) + "\n}\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            refresh(measure())
        case [reader, name] if name in inputs(reader):
            with ScriptedModel() as scripted:
                print(
                    json.dumps(outputs(reader, inputs(reader)[name], scripted), indent=1, ensure_ascii=False)
                )
        case _:
            raise SystemExit(__doc__)
