"""Commands that start and stop the services."""

import click

from glaneur.cli.serve import serve
from glaneur.cli.terminal import json_option, note, print_json


@click.command()
@click.option("--no-airflow", is_flag=True, help="Start only PostgreSQL and the S3 server.")
@json_option
def up(no_airflow: bool, as_json: bool) -> None:
    """Start the services in the background, and print the backoffice's address and login.

    Airflow then collects each site every night. A service that is running, or that you have named in
    a setting, is left as it is. Run it again after a reboot or a change of settings.
    """
    from glaneur.local.airflow import access
    from glaneur.local.services import ensure
    from glaneur.settings import load_settings
    from glaneur.store.workspace import prepare

    settings = load_settings()
    # The user's own servers may refuse us, which is better learnt before Airflow starts on them.
    if no_airflow or settings.database_url or settings.s3_endpoint:
        prepare(ensure(settings, "postgres", "s3", say=note))
    else:
        prepare(ensure(settings, "airflow", say=note))
    airflow = None if no_airflow else access(ensure(settings, "airflow", say=note))
    if as_json:
        print_json({"airflow": airflow and airflow.url, "backoffice": airflow and airflow.backoffice})
    elif airflow:
        click.echo(f"Backoffice: {airflow.backoffice}\nAirflow:    {airflow.url}")
        click.echo(f"Username:   {airflow.username}\nPassword:   {airflow.password}")
    else:
        click.echo("PostgreSQL and the S3 server are ready.")


@click.command()
@json_option
def down(as_json: bool) -> None:
    """Stop the services that Glaneur started. All data is kept."""
    from glaneur.local.demo.settings import demo_settings
    from glaneur.local.services import stop
    from glaneur.settings import load_settings

    settings = load_settings()
    stopped = stop(settings) + [f"the demo's {name}" for name in stop(demo_settings(settings))]
    if as_json:
        print_json({"stopped": stopped})
    else:
        click.echo(f"Stopped {', '.join(stopped)}." if stopped else "Nothing was running.")


COMMANDS: list[click.Command] = [up, down, serve]
