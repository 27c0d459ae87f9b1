"""Readings of events, written straight to the store so that a test says exactly what each site states."""

import json

from psycopg.types.json import Jsonb

USUAL = {"start_date": "2099-03-05", "start_time": "20:00", "venue": "La Halle", "city": "Brive"}

STATE = """
    with site as (insert into sites (name) values (%(site)s) on conflict do nothing),
    run as (
        insert into runs (site, dataset, interval_start, interval_end, status, verdict)
        values (%(site)s, 'events', now(), now(), 'success', 'accepted') returning id
    ),
    fetched as (
        insert into fetches (
            run_id, purpose, method, url, final_url, request_key, status, headers, size, sha256, fetched_at,
            latency_ms, connector_version
        )
        select id, 'document', 'GET', '', '', '', 200, '{}', 0, '', %(seen)s, 0, 1
        from run returning id, run_id
    ),
    document as (
        insert into documents (site, key, url, format, state)
        values (%(site)s, %(key)s, %(url)s, 'html', 'extracted')
        on conflict (site, key) do update set gone_at = null returning id
    ),
    capture as (
        insert into captures (document_id, fetch_id, content_hash, content)
        select document.id, fetched.id, md5(%(records)s::text), '{}' from document, fetched returning *
    ),
    reading as (
        insert into readings (run_id, document_id, capture_id, fetch_id, recipe)
        select run_id, document_id, capture.id, fetch_id, '{}' from capture, fetched returning id, run_id
    ),
    recorded as (
        insert into records select reading.id, part, part, fields - 'part', %(evidence)s, %(flags)s
        from reading, jsonb_array_elements(%(records)s) with ordinality as sitting (fields, place),
            coalesce(fields ->> 'part', place::text) as part
    )
    select run_id from reading
"""


class Agenda:
    """A record is named by its key, whose first letter is its site."""

    def __init__(self, project, db):
        self.project, self.db = project, db
        db.execute("insert into datasets (name) values ('events')")

    def state(self, key, title, *sittings, seen="2099-01-01", url=None, defaulted=(), flags=(), **fields):
        """Return the run. A sitting's part is its place in the list, unless it names one."""
        records = [{"title": title, **USUAL, **fields, **sitting} for sitting in sittings or [{}]]
        values = {
            "site": key[0],
            "key": key,
            "url": url or f"https://{key[0]}.example/{key}",
            "seen": seen,
            "records": Jsonb(records),
            "evidence": Jsonb({name: {"from": "connector"} for name in defaulted}),
            "flags": Jsonb(flags),
        }
        return self._change(STATE, values).fetchone()["run_id"]

    def drop(self, *keys):
        self._change("update documents set gone_at = now() where key = any(%s)", [list(keys)])

    def undo(self, run):
        self._change("update runs set verdict = 'undone' where id = %s", [run])

    def _change(self, query, values):
        self.db.execute("update datasets set revision = revision + 1")
        return self.db.execute(query, values)

    def publish(self, *options):
        self.project.glaneur("publish", *options)
        return self.events()

    def events(self, *options):
        """Return the exported events by their keys, such as "a1 b1"."""
        lines = self.project.glaneur("export", "events", *options).stdout.splitlines()
        return {keys_of(event): event for event in map(json.loads, lines)}

    def messages(self):
        rows = self.db.execute(
            "with taken as (delete from outbox returning *) select * from taken order by id"
        )
        return [(row["topic"].removeprefix("events."), row["key"]) for row in rows]

    def review(self):
        return self.project.json("review")["review"]


def keys_of(event):
    return " ".join(sorted(source["key"] for source in event["sources"]))
