"""The other commands, at the usual size and at ten times that."""

from collections.abc import Iterator
from dataclasses import replace

from rows.bench import GLANEUR, Bench, Result, json_lines
from rows.night import PAGES, SITES
from rows.sites import invented_page, town
from rows.timing import Timing, timed

# With no alert channel, these may say that all is not well.
UNHEALTHY = ("status", "digest")


def commands(bench: Bench) -> Iterator[Result]:
    usual, large = timings(bench), timings(replace(bench, size=10 * bench.size))
    for name, small in usual.items():
        big = large[name]
        yield Result(
            f"`glaneur {name}`, {SITES * bench.scaled(PAGES):,} events then ten times as many",
            ", then ".join(f"{one.seconds:.1f} s in {one.megabytes:.0f} MB" for one in (small, big)),
            "",
            "at most 10× the time",
            big.seconds <= 10 * small.seconds,
            {"usual": small.figures, "ten_times": big.figures},
        )


def timings(bench: Bench) -> dict[str, Timing]:
    found, folder = {}, bench.folder()
    with town(SITES, bench.scaled(PAGES), invented_page) as place:

        def run(label: str, *more: str) -> str:
            arguments = label.partition(" (")[0].split()
            allowed = (0, 1) if arguments[0] in UNHEALTHY else (0,)
            found[label] = timed([GLANEUR, *arguments, *more], place.settings, allowed)
            return found[label].output

        run("run (first night)")
        run("run (quiet night)")
        export = run("export events")
        for label in (
            "export events --format ics",
            "status",
            "review",
            "digest --no-send",
            "audit",
            "maintain",
        ):
            run(label)
        run("explain", json_lines(export)[0]["id"])
        (folder / "theirs.jsonl").write_text(export, encoding="utf-8")
        run("compare", str(folder / "theirs.jsonl"))
        run("backup", str(folder))
    return found
