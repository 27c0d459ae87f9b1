"""A dataset's published items, in one of its formats."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from glaneur.datasets.definition import Dataset, Exporter
from glaneur.errors import InputError
from glaneur.pipeline.workspace import Workspace
from glaneur.publish.export import Item, published_items, write_csv, write_jsonl
from glaneur.store.database import Db


def columns_of(dataset: Dataset) -> tuple[str, ...]:
    return (*dataset.schema.model_fields, *dataset.derived_fields)


def exporters_of(dataset: Dataset) -> dict[str, Exporter]:
    return {"jsonl": write_jsonl, "csv": partial(write_csv, columns=columns_of(dataset)), **dataset.exporters}


def exporter_for(dataset: Dataset, format: str) -> Exporter:
    exporters = exporters_of(dataset)
    if format.lower() not in exporters:
        raise InputError(
            f"{dataset.name} cannot be exported as {format!r}. Choose from: {', '.join(exporters)}."
        )
    return exporters[format.lower()]


def selection(dataset: Dataset, wanted: Mapping[str, Sequence[Any]]) -> Callable[[Item], bool]:
    """An item must pass each filter, for any one of that filter's values."""
    filters = {"site": _listed_by, **dataset.filters}
    used = {name: values for name, values in wanted.items() if values}
    if unknown := used.keys() - filters.keys():
        known = ", ".join(f"--{name}" for name in filters)
        raise InputError(f"{dataset.name} cannot be filtered by --{min(unknown)}. It takes: {known}.")
    return lambda item: all(any(filters[name](item, one) for one in values) for name, values in used.items())


def items_of(db: Db, dataset: Dataset) -> Generator[Item, None, None]:
    return published_items(db, dataset.name, columns_of(dataset), dataset.order)


@contextmanager
def open_items(workspace: Workspace, dataset: Dataset) -> Iterator[Iterator[Item]]:
    with workspace.database() as db, closing(items_of(db, dataset)) as items:
        yield items


def _listed_by(item: Mapping[str, Any], site: str) -> bool:
    return any(source["site"] == site for source in item["sources"])
