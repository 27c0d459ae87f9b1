"""Commands that start and stop the services."""

import click

COMMANDS: list[click.Command] = []
