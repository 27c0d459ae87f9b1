"""Measures Glaneur beside its peers. docs/benchmarks.md gives the method."""

import compileall
import json
import os
import platform
import time
import traceback
from dataclasses import asdict, astuple
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from rows.bench import Bench, Result
from rows.capture import capture
from rows.collect import collect, polite
from rows.commands import commands
from rows.many_sites import many_sites
from rows.merge import merge
from rows.night import night
from rows.reading import reading
from rows.scheduled import airflow, parse

from glaneur.bundled import PACKAGE
from glaneur.errors import first_line

TABLE = (collect, polite, capture, reading, night, airflow, merge, parse)
ROWS = {row.__name__: row for row in (*TABLE, commands, many_sites)}


@click.command()
@click.argument("shared", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
@click.option(
    "--size", type=click.FloatRange(0, min_open=True), default=1.0, help="0.1 is a tenth of the work."
)
@click.option(
    "--json", "report", type=click.Path(dir_okay=False, path_type=Path), help="Where to write every figure."
)
def main(shared: Path, rows: tuple[str, ...], size: float, report: Path | None) -> None:
    """Print the table in Markdown: the rows named, or all but `commands` and `many_sites`.

    SHARED holds data/ and score.py. The peers are installed from PyPI on the first run.
    Exits with 1 if a row could not be measured.
    """
    measured: dict[str, object] = {}
    machine = {"processor": platform.machine(), "cores": os.cpu_count(), "python": platform.python_version()}
    broken = False
    # As an installer does, and as is done for the peers.
    compileall.compile_dir(PACKAGE, quiet=1)
    click.echo("| Work | Glaneur | Peer | Target | Met |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        bench = Bench(shared, size, Path(folder))
        for name in rows or [row.__name__ for row in TABLE]:
            started, load, results = time.monotonic(), os.getloadavg()[0], []
            try:
                for result in ROWS[name](bench):
                    results.append(show(result))
            except Exception as error:
                traceback.print_exc()
                results.append(show(Result(name, f"Not measured: {first_line(error)}", "", "", met=False)))
                broken = True
            took = {"took_seconds": round(time.monotonic() - started), "load_before": round(load, 1)}
            measured[name] = took | {"results": results}
            if report:
                report.write_text(json.dumps({"machine": machine, "size": size, "rows": measured}, indent=1))
    raise SystemExit(broken)


def show(result: Result) -> dict[str, object]:
    verdict = "" if not result.target else "yes" if result.met else "**no**"
    click.echo(f"| {' | '.join(astuple(result)[:4])} | {verdict} |")
    return asdict(result)


if __name__ == "__main__":
    main()
