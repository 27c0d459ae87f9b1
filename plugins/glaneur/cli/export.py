"""`glaneur export`, and `glaneur show` for one item."""

import io
import json
import sys
from datetime import datetime

import click

from glaneur.cli.terminal import note
from glaneur.errors import InputError

DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.argument("name", metavar="DATASET")
@click.option(
    "--format", default="jsonl", show_default=True, help="jsonl or csv; for events, also ics or jsonld."
)
@click.option("--from", "first", type=DAY, metavar="DAY", help="Only what is on that day or later.")
@click.option("--to", "last", type=DAY, metavar="DAY", help="Only what is on that day or earlier.")
@click.option(
    "--date", "--on", "days", type=DAY, metavar="DAY", multiple=True, help="Only what is on that day."
)
@click.option(
    "--town", "--city", "towns", multiple=True, help="Only this town, whatever its case and accents."
)
@click.option("--site", "sites", multiple=True, help="Only what this site lists.")
@click.option("--category", "categories", multiple=True, help="Only this category.")
def export(
    name: str,
    format: str,
    first: datetime | None,
    last: datetime | None,
    days: tuple[datetime, ...],
    towns: tuple[str, ...],
    sites: tuple[str, ...],
    categories: tuple[str, ...],
) -> None:
    """Write a dataset's published items, past ones too, to standard output.

    Days are written 2027-03-05. Repeat a filter to take any of its values.

    \b
    Examples:
      glaneur export events > events.jsonl
      glaneur export events --format ics --town Tours --from 2027-03-01 > tours.ics
    """
    from glaneur.datasets import load_dataset
    from glaneur.local.services import ensure
    from glaneur.pipeline.exporting import exporter_for, open_items, selection
    from glaneur.pipeline.workspace import Workspace
    from glaneur.settings import load_settings

    if first and last and first > last:
        raise InputError(f"--from {first:%Y-%m-%d} is after --to {last:%Y-%m-%d}.")
    settings = load_settings()
    dataset = load_dataset(name, settings)
    write = exporter_for(dataset, format)
    dates = {"from": [first], "to": [last], "date": days}
    wanted = {option: [day.date() for day in values if day] for option, values in dates.items()}
    passes = selection(dataset, {**wanted, "town": towns, "site": sites, "category": categories})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with open_items(Workspace.from_settings(ensure(settings, "postgres", say=note)), dataset) as items:
        write(filter(passes, items), sys.stdout)
    sys.stdout.flush()


@click.command()
@click.argument("item_id", metavar="ID")
def show(item_id: str) -> None:
    """Print one item as JSON. An id that was merged away gives the item that took its place."""
    from glaneur.local.services import ensure
    from glaneur.pipeline.workspace import Workspace
    from glaneur.publish.export import shaped
    from glaneur.settings import load_settings
    from glaneur.store.items import find_item

    with Workspace.from_settings(ensure(load_settings(), "postgres", say=note)).database() as db:
        item = find_item(db, item_id)
    if item.hidden_by:
        note(f"Decision {item.hidden_by} keeps this item out of the exports.")
    click.echo(json.dumps(shaped(str(item.id), item.fields, item.sources), ensure_ascii=False, indent=2))
