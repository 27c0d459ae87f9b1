"""A dataset's published items, in one of its formats."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from glaneur.datasets.definition import Dataset, Exporter
from glaneur.errors import InputError
from glaneur.pipeline.workspace import Workspace
from glaneur.publish.export import Item, published_items, write_csv, write_jsonl


def columns_of(dataset: Dataset) -> tuple[str, ...]:
    return (*dataset.schema.model_fields, *dataset.derived_fields)


def exporter_for(dataset: Dataset, format: str) -> Exporter:
    exporters: dict[str, Exporter] = {
        "jsonl": write_jsonl,
        "csv": partial(write_csv, columns=columns_of(dataset)),
        **dataset.exporters,
    }
    if format.lower() not in exporters:
        raise InputError(
            f"{dataset.name} cannot be exported as {format!r}. Choose from: {', '.join(exporters)}."
        )
    return exporters[format.lower()]


@contextmanager
def open_items(workspace: Workspace, dataset: Dataset) -> Iterator[Iterator[Item]]:
    with (
        workspace.database() as db,
        closing(published_items(db, dataset.name, columns_of(dataset), dataset.order)) as items,
    ):
        yield items
