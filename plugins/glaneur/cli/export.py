"""`glaneur export`."""

import io
import sys

import click

from glaneur.cli.terminal import note


@click.command()
@click.argument("name", metavar="DATASET")
@click.option("--format", default="jsonl", show_default=True, help="jsonl or csv.")
def export(name: str, format: str) -> None:
    """Write a dataset's published items, past ones too, to standard output.

    \b
    Examples:
      glaneur export events > events.jsonl
      glaneur export events --format csv > events.csv
    """
    from glaneur.datasets import load_dataset
    from glaneur.local.services import ensure
    from glaneur.pipeline.exporting import exporter_for, open_items
    from glaneur.pipeline.workspace import Workspace
    from glaneur.settings import load_settings

    settings = load_settings()
    dataset = load_dataset(name, settings)
    write = exporter_for(dataset, format)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with open_items(Workspace.from_settings(ensure(settings, "postgres", say=note)), dataset) as items:
        write(items, sys.stdout)
    sys.stdout.flush()
