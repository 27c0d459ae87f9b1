"""The stored results of the checks, as the Data Docs show them."""

from collections.abc import Iterable, Mapping
from typing import Any

from psycopg.types.json import Jsonb

from glaneur.store.database import Db

RECENT_CHECKS = 60
CHECKED = """
    select id, site, kind, connector_version, started_at, tally.* from runs, lateral (
        select count(*) filter (where success) as passed,
            count(*) filter (where not success and not critical) as warned,
            count(*) filter (where not success and critical) as failed
        from check_results where run_id = runs.id
    ) as tally
    where site = {site} and kind <> 'replay' and passed + warned + failed > 0
    order by id desc limit {most}
"""


def recent_checks(db: Db, site: str) -> list[dict[str, Any]]:
    return db.execute(CHECKED.format(site="%s", most=RECENT_CHECKS), (site,)).fetchall()


def last_checks(db: Db) -> list[dict[str, Any]]:
    """Return each site's last checked run, failures first."""
    last = CHECKED.format(site="sites.name", most=1)
    query = f"select last.* from sites, lateral ({last}) as last order by failed = 0, warned = 0, site"
    return db.execute(query).fetchall()


def results_of(db: Db, run_id: int) -> list[dict[str, Any]]:
    query = "select * from check_results where run_id = %s order by success, not critical, id"
    return db.execute(query, (run_id,)).fetchall()


def drop_values(db: Db, site: str) -> int:
    """Keep the figures, and drop every list and text that was found. Return how many results there are."""
    query = """
        update check_results set details = jsonb_set(
            details || jsonb_build_object('error', '{}'::jsonb, 'found', (
                select coalesce(jsonb_object_agg(key, value), '{}') from jsonb_each(details -> 'found')
                where jsonb_typeof(value) = 'number'
            )),
            '{expected, value_set}', '[]', create_if_missing => false
        )
        where run_id in (select id from runs where site = %s)
    """
    return db.execute(query, (site,)).rowcount


def add_results(
    db: Db, run_id: int, results: Iterable[tuple[str, str, bool, bool, Mapping[str, Any]]]
) -> None:
    """Keep each one's suite, expectation, success, whether it is critical, and its details."""
    db.cursor().executemany(
        "insert into check_results (run_id, suite, expectation, success, critical, details) "
        "values (%s, %s, %s, %s, %s, %s)",
        [(run_id, *result[:4], Jsonb(result[4])) for result in results],
    )


def delete_of_replay(db: Db, replay: int) -> None:
    db.execute("delete from check_results using runs where runs.id = run_id and replay_id = %s", (replay,))
