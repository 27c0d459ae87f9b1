"""`glaneur explain`."""

import json
from typing import Any

import click

from glaneur.cli.terminal import cell, inert, json_option, print_json, print_table
from glaneur.cli.workspace import open_workspace


@click.command()
@click.argument("wanted", metavar="ID|URL")
@json_option
def explain(wanted: str, as_json: bool) -> None:
    """Show where each field of an item came from: its quote, the kept bytes, and the recipe.

    Give an item's id, or the address of a page. For a page that gave no item, it says why.
    """
    from glaneur.datasets import load_dataset
    from glaneur.operations import explain

    workspace = open_workspace()
    with workspace.database() as db:
        found = explain.explain(db, wanted.strip())
    if as_json:
        return print_json(found)
    for document in found["documents"]:
        reason = f": {document['reason']}" if document["reason"] else "."
        click.echo(inert(f"{document['site']} lists {document['url']}, which is {document['state']}{reason}"))
        for record in document["withheld"]:
            state = "waits" if record["state"] == "waits" else "is rejected"
            click.echo(inert(f"  Its record {record['id']} {state}: {'; '.join(record['flags'])}"))
    for item in found["items"]:
        print_item(item, list(load_dataset(item["dataset"], workspace.settings).schema.model_fields))
    return None


def print_item(item: dict[str, Any], order: list[str]) -> None:
    click.secho(f"\n{item['dataset']} {item['id']}, version {item['version']}", bold=True)
    rows = []
    for name in filter(item["fields"].__contains__, order):
        field = item["fields"][name]
        said = [(one["site"], one["from"], brief(one["quote"], 70)) for one in field["evidence"]] or [
            ("", "", "")
        ]
        rows += [(name, brief(field["value"], 40), *said[0]), *(("", "", *other) for other in said[1:])]
    print_table(("field", "value", "site", "from", "quote"), rows)
    for source in item["sources"]:
        click.echo(inert(f"{source['site']}: {source['url']} ({source['state']})"))
        click.echo(inert(f"  blob    {source['blob']} {source['locator'] or ''}".rstrip()))
        click.echo(f"  fetched {cell(source['fetched_at'])}")
        click.echo(inert(f"  recipe  {json.dumps(source['recipe'], ensure_ascii=False)}"))
        for flag in source["flags"]:
            click.echo(inert(f"  review  {flag}"))


def brief(value: object, width: int) -> str:
    text = " ".join(cell(value).split())
    return text if len(text) <= width else f"{text[: width - 1]}…"
