"""Reads a manifest whose lines give the right answers for their pages."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from glaneur.datasets.definition import Dataset
from glaneur.errors import InputError
from glaneur.operations.evaluate.preview import Source, listed_source, manifest_lines


class Label(BaseModel):
    expected: dict[str, Any] | None = None
    kind: str | None = None


@dataclass(frozen=True)
class LabelledPage:
    source: Source
    expected: dict[str, list[Any]] | None
    """By field, the right value or None, then the others that will do. None if it should give no record."""


def read_labels(file: Path, dataset: Dataset) -> list[LabelledPage]:
    """Return the labelled pages. A wrong line raises, since a score over the others would mislead."""
    pages = []
    for place, line in manifest_lines(file):
        try:
            label = Label.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(": ".join([place, *map(str, problem["loc"][:1]), problem["msg"]])) from None
        if "expected" not in label.model_fields_set and label.kind != "other":
            raise InputError(
                f'{place}: add "expected", with the right values, or null if it gives no record.'
            )
        if label.kind != "listing":
            expected = _accepted_values(label.expected, dataset, place) if label.expected else None
            pages.append(LabelledPage(listed_source(line, place, file.parent), expected))
    if not pages:
        raise InputError(f"{file} labels only listings, which are not scored.")
    return pages


def _accepted_values(expected: dict[str, Any], dataset: Dataset, place: str) -> dict[str, list[Any]]:
    fields, accepted = dataset.schema.model_fields, {}
    for name in (name for name in expected if not name.startswith("alt_")):
        if name not in fields:
            raise InputError(f"{place}: {name!r} is not a field. Choose from: {', '.join(fields)}.")
        # "alt_times" serves any field with the word "time" in its name.
        lists = (expected.get(f"alt_{word}s") for word in (name, *name.split("_")))
        others: object = next(filter(None, lists), [])
        values = [expected[name], *(others if isinstance(others, list) else [others])]
        parse = TypeAdapter[Any](fields[name].rebuild_annotation()).validate_python
        try:
            accepted[name] = [None if one in (None, "") else to_jsonable_python(parse(one)) for one in values]
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"{place}: {name} is {problem['input']!r}. {problem['msg']}.") from None
    return accepted
