"""Times invented Swedish rows from a file to the export. docs/benchmarks.md gives the method.

python benchmarks/filings.py [--rows N]
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
from merging import scratch

from glaneur.local.services import ensure

HEADER = (
    "Publiceringsdatum;Emittent;Anmälningsskyldig;Korrigering;Karaktär;Instrumentnamn;Transaktionsdatum;"
    "Volym;Volymsenhet;Pris;Valuta;Status;\r\n"
)


def invented(rows: int) -> Iterator[str]:
    """Each owner has about 40 rows, and one row in 25 corrects the price of the row before."""
    yield HEADER
    for row in range(rows):
        corrects, revised = row % 25 == 24, row % 25 == 23
        trade, at = row - corrects, datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=7 * row)
        owner, day = trade * 7 % max(rows // 40, 1), (at - timedelta(days=2, minutes=7 * corrects)).date()
        yield (
            f"{at:%Y-%m-%d %H:%M:%S};Bolag {owner // 8} AB;Person {owner};{'Ja' * corrects};"
            f"Förvärv;Aktie;{day};{trade % 997 + 1};Antal;{row % 89},5;SEK;"
            f"{'Reviderad' if revised else 'Aktuell'};\r\n"
        )


@click.command()
@click.option("--rows", default=10_000, show_default=True)
def main(rows: int) -> None:
    with scratch() as unset:
        environment = os.environ | ensure(unset, "postgres", "s3").environment()
        file = unset.home / "export.csv"
        file.write_bytes("".join(invented(rows)).encode("utf-16-le"))
        steps = {
            "read_and_check": ["import", str(file), "--dataset", "filings", "--until", "check"],
            "normalise_and_publish": ["publish"],
            "export": ["export", "filings"],
        }
        figures: dict[str, object] = {"rows": rows}
        for name, arguments in steps.items():
            started, cpu = time.perf_counter(), os.times().children_user
            command = [str(Path(sys.executable).with_name("glaneur")), *arguments]
            output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
            figures[name] = {
                "seconds": round(time.perf_counter() - started, 1),
                "cpu_seconds_without_postgres": round(os.times().children_user - cpu, 1),
            }
        lines = list(map(json.loads, output.splitlines()))
        figures |= {"current": len(lines), "linked": sum(bool(line["supersedes"]) for line in lines)}
        click.echo(json.dumps(figures))


if __name__ == "__main__":
    main()
