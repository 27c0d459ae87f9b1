"""Gives the real command input at and past each stated limit, with its memory and CPU time capped.

usage: python benchmarks/limits.py [WORD] [--size 0.1]
"""

import argparse
import gzip
import io
import json
import sys
import threading
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat
from pathlib import Path

import pypdf
from merging import scratch
from rows.bench import GLANEUR
from rows.timing import timed

from glaneur.capture.ical import MAX_EVENTS
from glaneur.capture.rows import MAX_CELLS, MAX_ROWS
from glaneur.local.services import ensure
from glaneur.operations.imports import MAX_FILE_BYTES, MAX_SITES
from glaneur.pipeline.list import MAX_DOCUMENTS

MB = 1_000_000
CAPPED = ("prlimit", f"--data={2000 * MB}", "--cpu=180", "sh", "-c", 'exec "$0" "$@" 2>&1', GLANEUR)
HEAD = b"<html><main><h1>Concert</h1><p>Le 5 mars 2099 a 20h30</p>"
PAGING = """from glaneur import connector
@connector(version=1)
def endless(site):
    for page in site.pages("{url}/page/1", next="a[rel=next]"):
        yield from page.links("li a")
"""
LONG = """from glaneur import Link, connector
@connector(version=1)
def long(site):
    for number in range({documents}):
        yield Link(f"{url}/agenda/2099/spectacle-numero-{{number}}")
"""


def drip() -> Iterator[bytes]:
    while True:
        time.sleep(5)
        yield b" "


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        _, name, *rest = self.path.split("/")
        number = int(rest[0]) if rest else 0
        page = f'<ul><li><a href="/show/{number}">Show</a></ul><a rel=next href="/page/{number + 1}">Next</a>'
        answers: dict[str, Callable[[], tuple[int, dict[str, str], Iterable[bytes]]]] = {
            "robots.txt": lambda: (200, {}, [b"User-agent: *\n", b"Disallow: /private\n" * 200_000]),
            "endless": lambda: (200, {}, repeat(b"x" * 65536)),
            "bomb": lambda: (200, {"Content-Encoding": "gzip"}, [gzip.compress(bytes(400 * MB), 1)]),
            "loop": lambda: (302, {"Location": f"/loop/{number + 1}"}, []),
            "drip": lambda: (200, {}, drip()),
            "page": lambda: (200, {}, [page.encode()]),
        }
        status, headers, body = answers[name]()
        self.send_response(status)
        for header in {"Content-Type": "text/html", **headers}.items():
            self.send_header(*header)
        self.end_headers()
        with suppress(OSError):
            self.wfile.writelines(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def zipped(members: Iterable[bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, member in enumerate(members):
            archive.writestr(f"{number}.xml", member)
    return packed.getvalue()


def pdf(pages: int) -> bytes:
    writer = pypdf.PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(600, 800)
    writer.write(written := io.BytesIO())
    return written.getvalue()


def show(number: int) -> dict[str, str]:
    """It has as many values as a row may have, in a file at both limits."""
    return {
        "id": str(number),
        "source": f"s{number % MAX_SITES}",
        "title": f"Concert {number}",
        "start": f"{date(2090, 1, 1) + timedelta(number % 3000)}T20:30",
        "venue": f"Salle {number % 700}",
        "city": "Tours",
        "price": "12",
        "category": "jazz",
        "url": f"https://agenda.example/{number}",
    }


def csv_row(number: int) -> str:
    return ",".join(show(number).values()) + ",@\n"


def json_row(number: int) -> str:
    return json.dumps(dict(list(show(number).items())[2:7]) | {"description": "@"}) + "\n"


def calendar_event(number: int) -> str:
    one = show(number)
    return (
        f"BEGIN:VEVENT\nUID:{number}\nSUMMARY:{one['title']}\nLOCATION:{one['venue']}\n"
        f"DTSTART:{one['start'].replace('-', '').replace(':', '')}00\nDESCRIPTION:@\nEND:VEVENT\n"
    )


def padded(row: Callable[[int], str], rows: int, size: float) -> bytes:
    """Fill the rows up to the limit on bytes. One emoji makes Python keep four bytes for each letter."""
    width = MAX_FILE_BYTES // rows - 1
    written = (row(number).encode() for number in range(int(rows * size)))
    words = ("🎵" + " de la musique" * width).encode()
    return b"".join(one.replace(b"@", words[: width - len(one) + 1]) for one in written)


def cases(folder: Path, url: str, size: float) -> Iterator[tuple[str, list[str]]]:
    def file(name: str, body: bytes) -> str:
        (folder / name).write_bytes(body)
        return name

    read, filings = ["read", "--until", "capture"], ["read", "--dataset", "filings"]
    yield "An endless body, behind a robots.txt of 4 MB", [*read, f"{url}/endless"]
    yield "A body of 400 MB once unpacked", [*read, f"{url}/bomb"]
    yield "Endless redirects", [*read, f"{url}/loop/1"]
    yield "An address of 3,000 bytes", [*read, f"{url}/page/1/{'x' * 3000}"]
    yield (
        "A page of 19 MB, in paragraphs",
        [*read, file("a.html", HEAD + b"<p>%s</p>" % (b"mot " * 50) * 91_000)],
    )
    yield "A page of 19 MB, in 2 million elements", [*read, file("b.html", HEAD + b"<p>ab</p>" * 2_100_000)]
    yield "A page of 499,000 elements", [*read, file("i.html", HEAD + b"<p>ab</p>" * 499_000)]
    yield "A page 100,000 elements deep", [*read, file("c.html", HEAD + b"<div>" * 100_000)]
    yield "A PDF of 5,000 pages", [*read, file("d.pdf", pdf(5000))]
    yield "A ZIP of 2,001 files", [*filings, file("e.zip", zipped([b"<a/>"] * 2001))]
    yield "A ZIP of 400 MB once unpacked", [*filings, file("f.zip", zipped([bytes(400 * MB)]))]
    yield "An import of 101 MB", ["import", file("g.csv", bytes(101 * MB))]
    rows = "".join(f"Show,2099-03-05,s{number}\n" for number in range(501))
    yield "An import of 501 sources", ["import", file("h.csv", f"title,start,source\n{rows}".encode())]
    short = b"title,start\n" + b"Show,2099-03-05\n" * 6_000_000
    yield "An import of 6 million rows", ["import", file("j.csv", short)]
    yield "An import of 500,001 rows", ["import", file("k.csv", short[: 12 + 16 * (MAX_ROWS + 1)])]
    wide = b"title,start" + b",more" * 200 + b"\n" + (b"Show,2099-03-05" + b",ab" * 200 + b"\n") * 150_000
    yield f"An import of over {MAX_CELLS:,} values", ["import", file("l.csv", wide)]
    yield "An import of open quotes", ["import", file("m.csv", short[:28] + b'a","\n' * 400_000)]
    load, header = ["import", "--until", "list"], f"{','.join(show(0))},description\n".encode()
    table = file("n.csv", header + padded(csv_row, MAX_ROWS, size))
    yield "The largest import, as CSV", [*load, table, "--site", "table"]
    yield "The largest import, for 500 sites", [*load, table]
    yield "The largest import, as JSON Lines", [*load, file("o.jsonl", padded(json_row, MAX_ROWS, size))]
    calendar = b"BEGIN:VCALENDAR\n%sEND:VCALENDAR\n" % padded(calendar_event, MAX_EVENTS, size)
    yield "The largest import, as iCalendar", [*load, file("p.ics", calendar)]
    yield "The largest listing", ["run", "long", "--until", "list"]
    yield "The largest listing, a second time", ["run", "long", "--until", "list"]
    yield "Endless paging", ["run", "endless", "--until", "list"]
    yield "A connector that never loads", ["run", "stuck", "--until", "list"]
    yield "A body that drips", [*read, f"{url}/drip"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="run only the cases whose name holds it")
    parser.add_argument("--size", type=float, default=1, help="scales the largest imports and listing")
    options = parser.parse_args()
    with scratch() as unset, ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        settings = ensure(unset, "postgres", "s3").model_copy(update={"requests_per_second": 1000})
        settings.connectors.mkdir()
        (settings.connectors / "endless.py").write_text(PAGING.format(url=url))
        (settings.connectors / "stuck.py").write_text("import time\ntime.sleep(1000)\n")
        long = LONG.format(url=url, documents=int(MAX_DOCUMENTS * options.size))
        (settings.connectors / "long.py").write_text(long)
        crashed = False
        for name, arguments in cases(settings.home.parent, url, options.size):
            if options.word not in name:
                continue
            timing = timed([*CAPPED, *arguments], settings, allowed=range(-64, 256))
            said = timing.output.strip().rpartition("\n")[2]
            crashed |= not said or any(sign in timing.output for sign in ("Traceback", "MemoryError"))
            figures = f"{timing.seconds:.1f} s, {timing.cpu_seconds:.1f} of CPU, {timing.megabytes:.0f} MB"
            print(
                f"{name}: {figures}; Postgres {timing.services['postgres']:.1f} s\n    {said[-200:]}",
                flush=True,
            )
        server.shutdown()
    sys.exit(crashed)


if __name__ == "__main__":
    main()
