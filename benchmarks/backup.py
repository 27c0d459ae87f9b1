"""Times backup and restore at two sizes. Run `python benchmarks/backup.py [PAGES]`.

The pages are collected and captured from loopback. The second size is ten times the first.
"""

import json
import sys

from merging import scratch
from rows.bench import GLANEUR, require
from rows.sites import invented_page, town
from rows.timing import timed

from glaneur.local.services import ensure

SITES = 5


def measure(pages: int) -> None:
    with town(SITES, pages // SITES, invented_page) as place, scratch() as empty:
        file = place.settings.home / "backup.tar.gz"
        timed([GLANEUR, "run", "--until", "capture"], place.settings)
        saved = timed([GLANEUR, "backup", file, "--json"], place.settings)
        restored = timed([GLANEUR, "restore", file, "--json"], ensure(empty, "postgres", "s3"))
        counts = [
            {name: json.loads(one.output)[name] for name in ("rows", "objects")} for one in (saved, restored)
        ]
        require(counts[0] == counts[1] and counts[0]["objects"] >= pages, f"Some are missing: {counts}")
        print(
            json.dumps({"pages": pages, **counts[0], "backup": saved.figures, "restore": restored.figures}),
            flush=True,
        )


if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else 1000
    measure(first)
    measure(10 * first)
