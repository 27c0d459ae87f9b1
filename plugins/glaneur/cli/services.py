"""Commands that start and stop the services."""

import click

from glaneur.cli.terminal import json_option, note, print_json

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
port_option = click.option("--port", type=click.IntRange(1, 65535), default=8080, show_default=True)
api_option = click.option(
    "--api-url", default="http://127.0.0.1:8080", show_default=True, help="Where the API server is."
)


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
    from glaneur.pipeline.workspace import prepare
    from glaneur.settings import load_settings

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
    from glaneur.local.demo.home import demo_settings
    from glaneur.local.services import stop
    from glaneur.settings import load_settings

    settings = load_settings()
    stopped = stop(settings) + [f"the demo's {name}" for name in stop(demo_settings(settings))]
    if as_json:
        print_json({"stopped": stopped})
    else:
        click.echo(f"Stopped {', '.join(stopped)}." if stopped else "Nothing was running.")


@click.group()
def serve() -> None:
    """Run one server in the foreground, for a container or a process manager.

    `glaneur up` and docker-compose.yaml both run these.
    """


@serve.command("prepare")
@click.option(
    "--model-slots",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="How many tasks may ask the model at once.",
)
def prepare_all(model_slots: int) -> None:
    """Make the tables, the bucket and Airflow's login, then exit. Run it before the others."""
    from glaneur.local.airflow_setup import set_up
    from glaneur.pipeline.workspace import prepare
    from glaneur.settings import load_settings

    settings = load_settings()
    prepare(settings)
    set_up(settings, model_slots, note)


@serve.command()
@host_option
@port_option
def api_server(host: str, port: int) -> None:
    """Airflow's web interface and API."""
    from glaneur.local.ports import require_free

    require_free(host, port)
    _become_airflow("api-server", f"--host={host}", f"--port={port}")


@serve.command()
@api_option
def scheduler(api_url: str) -> None:
    """Airflow's scheduler, which also runs the tasks."""
    # Its log server would listen on every interface, and the API server reads the same folder anyway.
    _become_airflow("scheduler", "--skip-serve-logs", api_url=api_url)


@serve.command()
@api_option
def dag_processor(api_url: str) -> None:
    """Airflow's DAG processor, which notices new connectors."""
    _become_airflow("dag-processor", api_url=api_url)


@serve.command()
@host_option
@port_option
def model(host: str, port: int) -> None:
    """Serve GLANEUR_LLM_MODEL to clients that hold GLANEUR_LLM_KEY."""
    from glaneur.errors import InputError
    from glaneur.local import model_server, ports, weights
    from glaneur.settings import load_settings

    settings = load_settings()
    if settings.llm_key is None:
        raise InputError("Set GLANEUR_LLM_KEY: the model is not served without a key.")
    ports.require_free(host, port)
    file, name = weights.model_file(settings, note), weights.chosen_model(settings)
    model_server.serve(file, name, settings.llm_key.get_secret_value(), host, port)


@serve.command()
@click.argument("component", type=click.Choice(["api-server", "scheduler", "dag-processor", "model"]))
@click.option("--url", default="http://127.0.0.1:8080", show_default=True, help="Airflow's, or the model's.")
def check(component: str, url: str) -> None:
    """Exit with 0 if a component is healthy, and with 1 if not."""
    from glaneur.errors import ServiceError
    from glaneur.local.health import get, healthy_components

    url = url.rstrip("/")
    if not (get(f"{url}/health") if component == "model" else component in healthy_components(url)):
        raise ServiceError(f"{url} does not report a healthy {component}.")


def _become_airflow(component: str, *flags: str, api_url: str | None = None) -> None:
    from glaneur.local.airflow_config import airflow_command
    from glaneur.local.process import become
    from glaneur.settings import load_settings

    become(airflow_command(load_settings(), component, component, *flags, api_url=api_url))


COMMANDS: list[click.Command] = [up, down, serve]
