"""`glaneur review` and `glaneur decisions`: what waits for a person, and what people have decided."""

from collections import Counter

import click

from glaneur.cli.terminal import json_option, print_json, print_table
from glaneur.cli.workspace import open_workspace

WORDING = {
    "disagreement": "{claims}",
    "source_changed": "corrected to {value} when the sources said {was}; they now say {now}",
    "parted": "was one with {other} until their sources stopped agreeing",
    "flag": "{reason}",
    "refused": "{topic}: {error}",
}
# One flag can be on a whole site's items, and would bury the rest.
SHOWN_PER_FLAG = 3


@click.command()
@click.argument("name", metavar="[DATASET]", default="events")
@click.option("--past", is_flag=True, help="Include the items that are over.")
@json_option
def review(name: str, past: bool, as_json: bool) -> None:
    """List disagreements between sources, overtaken corrections, doubtful values and refused webhooks.

    Settle one with `glaneur correct`, `merge`, `split` or `discard`.
    """
    from glaneur.datasets import load_dataset
    from glaneur.operations.review import questions

    workspace = open_workspace()
    with workspace.database() as db:
        found = list(questions(db, load_dataset(name, workspace.settings), past))
    if as_json:
        print_json({"review": [question._asdict() for question in found]})
        return
    rows = []
    flags: Counter[str] = Counter()
    for kind, item_id, item, field, details in found:
        if flag := details.get("flag"):
            flags[flag] += 1
            if flags[flag] > SHOWN_PER_FLAG:
                continue
        claims = ", ".join(f"{claim['site']} says {claim['value']}" for claim in details.get("claims", ()))
        worded = {"claims": claims, "reason": (flag or "").removeprefix(f"{field}: ")}
        rows.append((item_id, item, field, WORDING[kind].format_map(details | worded)))
    print_table(("id", "item", "field", "why"), rows)
    for flag, count in flags.items():
        if count > SHOWN_PER_FLAG:
            click.echo(f"And {count - SHOWN_PER_FLAG} more, which --json lists, with {flag}.")
    if not rows:
        click.echo("Nothing to review.")


@click.command()
@json_option
def decisions(as_json: bool) -> None:
    """List the decisions in force, with who took each, why, and how many items it hides."""
    from glaneur.store.decisions import decisions_in_force

    with open_workspace().database() as db:
        found = decisions_in_force(db)
    if as_json:
        print_json({"decisions": found})
    elif found:
        print_table(list(found[0]), [row.values() for row in found])
    else:
        click.echo("No decision is in force.")
