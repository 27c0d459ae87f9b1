"""Merging: the F1 on real records, then the time of a night's changes among many invented ones."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import merging

from glaneur.settings import Settings
from glaneur.store.database import Db
from rows.bench import Bench, Json, Result, json_lines
from rows.timing import timed

THRESHOLDS = ("0.9", "0.5", "0.99", "0.1", "0.7", "0.999")
INVENTED = """
    select id::text, event as cluster, fields ->> 'title' as title, fields ->> 'start_date' as day,
        fields ->> 'start_time' as time, fields ->> 'venue' as venue, fields ->> 'city' as city
    from invented
"""


def merge(bench: Bench) -> Iterator[Result]:
    folder = bench.shared / "data" / "duplicates"
    labels, records = (json_lines((folder / f"{name}.jsonl").read_text()) for name in ("labels", "records"))
    records = [one | {"day": one["start"][:10], "time": one["start"][11:16] or None} for one in records]
    with merging.scratch() as settings:
        export = timed([sys.executable, merging.__file__, "quality", folder], settings).output
        _, peer = splink(bench, settings, records, labels, bench.folder(), THRESHOLDS)
    ours = bench.scorer["score_duplicates"](labels, json_lines(export))
    yield compared(f"Merge {len(records)} real records", ours, peer)
    yield from at_scale(bench, bench.scaled(200_000, least=2000))


def at_scale(bench: Bench, size: int) -> Iterator[Result]:
    import dbt.cli.main  # noqa: F401  Neither side's imports are timed.

    model = bench.folder()
    with merging.invented(size) as (db, settings):
        full, records = merging.timed_build(db, settings), db.execute(INVENTED).fetchall()
        ours = bench.scorer["score_duplicates"](records, published(db))
        trained, peer = splink(bench, settings, records, records, model, THRESHOLDS[:3])
        changed = merging.change(db, size)
        night, records = merging.timed_build(db, settings), db.execute(INVENTED).fetchall()
        rerun, _ = splink(bench, settings, records, records, model, THRESHOLDS[:1])
    first, later = (build["dbt_seconds"] + build["publish_seconds"] for build in (full, night))
    ours, peer = ours | {"seconds": first, "build": full}, peer | {"seconds": trained}
    yield compared(f"Merge {len(records):,} invented records", ours, peer)
    yield Result(
        f"Merge a night's {changed:,} changes among them",
        f"{later:.1f} s ({later / rerun:.1f}× its time)",
        f"Splink, rerun with its trained model: {rerun:.1f} s",
        "half the time",
        later <= rerun / 2,
        {"glaneur": night, "splink": {"seconds": rerun}},
    )


def compared(work: str, ours: Json, peer: Json) -> Result:
    def described(scores: Json) -> str:
        return f"F1 {scores['f1']:.3f}" + (f", {scores['seconds']:.1f} s" if "seconds" in scores else "")

    figures = {"glaneur": ours, "splink": peer}
    return Result(
        work, described(ours), f"Splink: {described(peer)}", "higher F1", ours["f1"] > peer["f1"], figures
    )


def published(db: Db) -> list[Json]:
    return db.execute("select sources from published_items").fetchall()


def splink(
    bench: Bench,
    settings: Settings,
    records: list[Json],
    labels: list[Json],
    folder: Path,
    thresholds: tuple[str, ...],
) -> tuple[float, Json]:
    """Return its seconds, and its scores at the threshold that suits these labels best."""
    output = timed(bench.peer("splink_merging", bench.write(records), folder, *thresholds), settings).output
    scores = []
    for threshold in thresholds:
        with (folder / f"{threshold}.jsonl").open() as lines:
            clusters = [{"sources": [{"key": key} for key in json.loads(line)["ids"]]} for line in lines]
        scores.append(bench.scorer["score_duplicates"](labels, clusters) | {"threshold": threshold})
    return round(float(output.split()[-1]), 2), max(scores, key=lambda score: score["f1"])
