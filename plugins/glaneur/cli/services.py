"""Commands that start and stop the services."""

import click

from glaneur.cli.terminal import note

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
port_option = click.option("--port", type=click.IntRange(1, 65535), default=8080, show_default=True)


@click.group()
def serve() -> None:
    """Run one server in the foreground, for a container or a process manager.

    `glaneur up` and docker-compose.yaml both run these.
    """


@serve.command()
@host_option
@port_option
def model(host: str, port: int) -> None:
    """Serve GLANEUR_LLM_MODEL to clients that hold GLANEUR_LLM_KEY."""
    from glaneur.errors import InputError
    from glaneur.local import model_server, weights
    from glaneur.settings import load_settings

    settings = load_settings()
    if settings.llm_key is None:
        raise InputError("Set GLANEUR_LLM_KEY: the model is not served without a key.")
    file, name = weights.model_file(settings, note), weights.chosen_model(settings)
    model_server.serve(file, name, settings.llm_key.get_secret_value(), host, port)


COMMANDS: list[click.Command] = [serve]
