"""Gives the real command input at and past each stated limit, with its memory and CPU time capped.

usage: python benchmarks/limits.py
"""

import gzip
import io
import sys
import threading
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat
from pathlib import Path

import pypdf
from merging import scratch
from rows.bench import GLANEUR
from rows.timing import timed

from glaneur.local.services import ensure

MB = 1_000_000
CAPPED = ("prlimit", f"--data={2000 * MB}", "--cpu=120", "sh", "-c", 'exec "$0" "$@" 2>&1', GLANEUR)
HEAD = b"<html><main><h1>Concert</h1><p>Le 5 mars 2099 a 20h30</p>"
PAGING = """from glaneur import connector
@connector(version=1)
def endless(site):
    for page in site.pages("{url}/page/1", next="a[rel=next]"):
        yield from page.links("li a")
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


def cases(folder: Path, url: str) -> Iterator[tuple[str, list[str]]]:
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
    yield "An import of 201 MB", ["import", file("g.csv", bytes(201 * MB))]
    rows = "".join(f"Show,2099-03-05,s{number}\n" for number in range(501))
    yield "An import of 501 sources", ["import", file("h.csv", f"title,start,source\n{rows}".encode())]
    yield "Endless paging", ["run", "endless", "--until", "list"]
    yield "A connector that never loads", ["run", "stuck", "--until", "list"]
    yield "A body that drips", [*read, f"{url}/drip"]


def main() -> None:
    with scratch() as unset, ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        settings = ensure(unset, "postgres", "s3").model_copy(update={"requests_per_second": 1000})
        settings.connectors.mkdir()
        (settings.connectors / "endless.py").write_text(PAGING.format(url=url))
        (settings.connectors / "stuck.py").write_text("import time\ntime.sleep(1000)\n")
        crashed = False
        for name, arguments in cases(settings.home.parent, url):
            timing = timed([*CAPPED, *arguments], settings, allowed=range(-64, 256))
            said = timing.output.strip().rpartition("\n")[2]
            crashed |= not said or "Traceback" in timing.output
            figures = f"{timing.seconds:.1f} s, {timing.cpu_seconds:.1f} of CPU, {timing.megabytes:.0f} MB"
            print(f"{name}: {figures}\n    {said[-200:]}", flush=True)
        server.shutdown()
    sys.exit(crashed)


if __name__ == "__main__":
    main()
