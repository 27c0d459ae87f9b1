"""`glaneur digest`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict

import click

from glaneur.cli.terminal import json_option, note, print_json
from glaneur.cli.workspace import open_workspace


@click.command()
@click.option("--no-send", is_flag=True, help="Only print it. It is neither stored nor sent.")
@json_option
def digest(no_send: bool, as_json: bool) -> None:
    """Write the report of the last 24 hours, store it, and send it to the alert channels.

    Airflow does this at 08:00 in GLANEUR_TIMEZONE, in GLANEUR_LANGUAGE (en or fr). Exits with 1 if it
    reports an error, or if a channel did not take it.
    """
    from glaneur.monitor.digest.write import write_digest

    workspace = open_workspace()
    # It loads the connectors, and what they print must not end up in the JSON.
    with redirect_stdout(sys.stderr):
        written = write_digest(workspace, send=not no_send)
    if as_json:
        found = asdict(written)
        print_json(found.pop("digest") | found)
    else:
        click.echo(written.digest.body)
    if not no_send and not workspace.settings.alert_urls:
        note("It is stored, and was sent nowhere: GLANEUR_ALERT_URLS is not set.")
    for error in written.channel_errors:
        note(f"glaneur: It waits in the outbox for {error}")
    if written.digest.parts["errors"] or written.channel_errors:
        sys.exit(1)
