"""Times the merge at scale, and scores it on labelled records. docs/benchmarks.md gives the method.

python benchmarks/merging.py scale [--records N]
python benchmarks/merging.py quality FOLDER     FOLDER holds records.jsonl; the export goes to standard output
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from glaneur.datasets import load_dataset
from glaneur.datasets.dbt import Project
from glaneur.local.inference.known import SMALLEST_MODEL
from glaneur.local.services import ensure, stop
from glaneur.pipeline import normalise
from glaneur.publish.commit import commit_items
from glaneur.settings import PREFIX, Settings
from glaneur.store.database import Db, one
from glaneur.store.workspace import Workspace

CHANGES = 2000
NODE_SECONDS = re.compile(r"\d+ of \d+ (?:OK|PASS) .*?(?:glaneur_dbt\.)?(\w+) \.* ?\[.* in ([\d.]+)s\]")

# An event has 1 to 4 records, and its words are drawn unevenly. One in 50 is on the festival's day.
INVENT = """
    create function pg_temp.draw(n int, salt int) returns float language sql
        return (hashint8extended(n, salt) & 1048575) / 1048576.0;
    create function pg_temp.word(n int, salt int, choices int) returns text language sql
        return initcap(translate(
            left(md5(floor(choices ^ pg_temp.draw(n, salt))::text), 7), '0123456789', 'ioulmnrsté'
        ));
    create temp table invented as
    with events as materialized (
        select n, n % 50 = 0 as at_festival, pg_temp.draw(n, 1) as luck,
            pg_temp.word(n, 2, 30000) || ' de la ' || pg_temp.word(n, 3, 30000) || ' '
                || pg_temp.word(n, 4, 3000000) as title,
            floor(pg_temp.draw(n, 5) * {venues})::int as venue,
            date '2099-01-01' + floor(pg_temp.draw(n, 6) * 365)::int as day,
            time '09:00' + floor(pg_temp.draw(n, 7) * 26) * interval '30 minutes' as starts
        from generate_series(1, {records} / 2) as n
    )
    select row_number() over (order by copy, n) as id, n as event,
        'site' || (venue + copy * 37) % 200 as site,
        jsonb_build_object(
            'title', case copy when 2 then 'Les Amis présentent : ' else '' end
                || case when at_festival then 'Fête de la musique : ' else '' end
                || case copy when 3 then upper(title) else title end,
            'start_date', on_day,
            'end_date', case when n % 97 = 1 and copy = 1 then on_day + 20 end,
            'start_time', case when copy < 4
                then to_char(starts - (copy / 3) * interval '30 minutes', 'HH24:MI') end,
            'timezone', 'Europe/Paris', 'status', 'scheduled', 'category', 'Concert', 'price_min', n % 30,
            'venue', case copy when 3 then 'Grande salle, ' else '' end || 'Théâtre '
                || translate(left(md5(venue::text), 8), '0123456789', 'ioulmnrste'),
            'city', case when at_festival then 'Brisanne' else 'Ville' || venue / 20 end,
            'description', repeat('Une soirée à ne pas manquer, ' || n || '. ', 8)
        ) as fields
    from events, generate_series(1, (array[1, 1, 1, 1, 2, 2, 2, 3, 3, 4])[n / 50 % 10 + 1]) as copy,
        lateral (select case when at_festival then date '2099-06-21' else day end as on_day) as dated;

    insert into datasets (name, revision) values ('events', 1);
    insert into sites (name) select distinct site from invented;
    insert into runs (site, dataset, interval_start, interval_end, status, verdict)
        select min(name), 'events', now(), now(), 'success', 'accepted' from sites;
    insert into fetches (
        run_id, purpose, method, url, final_url, request_key, status, headers, size, sha256, fetched_at,
        latency_ms, connector_version
    ) select 1, 'listing', 'GET', '', '', '', 200, '{{}}', 0, '', now(), 0, 1 from generate_series(1, 2);
    insert into documents (id, site, key, url, format, state) overriding system value
        select id, site, id, 'https://' || site || '.example/agenda/' || id, 'html', 'extracted' from invented
"""
READ = """
    with captured as (
        insert into captures (document_id, fetch_id, content_hash, content)
        select id, %(fetch)s, md5(fields::text), '{}' from invented where id %% %(every)s = 0 returning *
    ),
    read as (
        insert into readings (run_id, document_id, capture_id, fetch_id, recipe)
        select 1, document_id, id, fetch_id, '{}' from captured returning id, document_id
    )
    insert into records
    select read.id, '', '', fields, '{}' from read join invented on invented.id = document_id
"""
CHANGE = """
    update invented set fields = fields || case id / %(every)s %% 3
        when 0 then jsonb_build_object('status', 'cancelled')
        when 1 then jsonb_build_object('start_date', (fields ->> 'start_date')::date - 1)
        else jsonb_build_object('title', fields ->> 'title' || ' (complet)') end
    where id %% %(every)s = 0
"""


@contextmanager
def scratch() -> Iterator[Settings]:
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # PostgreSQL runs as another user under root.
        for name in [name for name in os.environ if name.startswith(PREFIX) and name != f"{PREFIX}CACHE"]:
            del os.environ[name]
        os.environ[f"{PREFIX}LLM_MODEL"] = SMALLEST_MODEL
        home = Path(folder, "home")
        settings = Settings(_env_file=None, home=home, connectors=home / "none", datasets=home / "none")
        try:
            yield settings
        finally:
            stop(settings)


def sql_seconds(db: Db) -> float:
    """How long the server has spent running statements. Sessions report it with a delay."""
    for _ in range(2):
        time.sleep(1.1)
        row = one(db, "select active_time from pg_stat_database where datname = current_database()")
    return float(row["active_time"]) / 1000


def timed_build(db: Db, settings: Settings) -> dict[str, Any]:
    dataset = load_dataset("events", settings)
    project = Project.of(dataset, settings)
    log = project.folder / "dbt.log"
    before = len(log.read_text()) if log.exists() else 0
    db.execute("vacuum analyze")
    sql_before, started = sql_seconds(db), time.perf_counter()
    normalise.build(db, project)
    dbt_seconds, dbt_sql_seconds = time.perf_counter() - started, sql_seconds(db) - sql_before
    built = time.perf_counter()
    with db.transaction():
        changes = commit_items(db, dataset)
    nodes = {name: float(seconds) for name, seconds in NODE_SECONDS.findall(log.read_text()[before:])}
    return {
        "dbt_seconds": round(dbt_seconds, 1),
        "of_which_sql": round(dbt_sql_seconds, 1),
        "publish_seconds": round(time.perf_counter() - built, 1),
        "changes": changes,
        "slowest": dict(sorted(nodes.items(), key=lambda node: -node[1])[:6]),
        "load_average": round(os.getloadavg()[0], 1),
    }


@contextmanager
def invented(records: int) -> Iterator[tuple[Db, Settings]]:
    with scratch() as settings, Workspace.from_settings(ensure(settings, "postgres")).database() as db:
        db.execute(INVENT.format(records=records, venues=2000))
        db.execute(READ, {"fetch": 1, "every": 1})
        yield db, settings


def change(db: Db, records: int) -> int:
    """Make a night's changes, and return how many they are."""
    night = {"fetch": 2, "every": max(1, records // CHANGES)}
    db.execute(CHANGE, night)
    return db.execute(READ, night).rowcount


def measure(records: int, with_night: bool) -> dict[str, object]:
    with invented(records) as (db, settings):
        found = {**one(db, "select count(*) as records, count(distinct event) as events from invented")}
        found["full"] = timed_build(db, settings)
        if with_night:
            change(db, records)
            found["night"] = timed_build(db, settings)
    return found


@click.group()
def main() -> None:
    pass


@main.command()
@click.option("--records", default=200_000, show_default=True)
def scale(records: int) -> None:
    """Build a tenth of the records, then all of them, then a night's changes."""
    import dbt.cli.main  # noqa: F401  Else the first build alone would pay for it, and flatter the ratio.

    for size in (records // 10, records):
        click.echo(json.dumps(measure(size, with_night=size == records)))


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def quality(folder: Path) -> None:
    """Import, run and export, as a user would."""
    with scratch() as settings:
        glaneur = [sys.executable, "-m", "glaneur.cli"]
        for arguments in (("import", folder.absolute() / "records.jsonl"), ("run",), ("export", "events")):
            subprocess.run(
                [*glaneur, *map(str, arguments)],
                env=os.environ | settings.environment(),
                cwd=settings.home.parent,
                stdout=None if arguments[0] == "export" else sys.stderr,
                check=True,
            )


if __name__ == "__main__":
    main()
