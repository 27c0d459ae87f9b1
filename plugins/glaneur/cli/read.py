"""`glaneur read`: capture and extract, with no database and no S3."""

import click


@click.command()
def read() -> None:
    """Read pages."""
