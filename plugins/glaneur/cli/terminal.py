"""How commands speak: results on standard output, progress and notes on standard error."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, default=str))


def note(message: str) -> None:
    click.echo(inert(message), err=True)


def inert(text: str) -> str:
    """Drop control characters, so that text from a site cannot drive the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function of (label, done, total). A bar goes when it is full, and none shows in a pipe."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    label_column = TextColumn("{task.description}", markup=False)
    columns = (label_column, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bars: dict[str, TaskID] = {}
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as progress:

        def report(label: str, done: int, total: int) -> None:
            if label not in bars:
                bars[label] = progress.add_task(label)
            progress.update(bars[label], completed=done, total=total, visible=done < total)

        yield report
