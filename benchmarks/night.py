"""Times a first and a quiet night through the `glaneur` command, on loopback sites that need no model.

usage: python benchmarks/night.py [SITES [PAGES_PER_SITE]]
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from glaneur.local.demo.sites import server_of

GLANEUR = Path(sys.executable).with_name("glaneur")
CONNECTOR = """from glaneur import connector

@connector(version=1, timezone="Europe/Paris")
def venue(site):
    yield from site.get("http://127.0.0.1:{port}/").links("li a")
"""


def event_page(site: int, number: int) -> bytes:
    title, day = f"Spectacle {site}-{number}", datetime.now(UTC).date() + timedelta(days=30 + number % 300)
    place = {"@type": "Place", "name": f"Salle {site}", "address": {"addressLocality": "Brisanne"}}
    data = {
        "@type": "Event",
        "name": title,
        "startDate": f"{day}T20:30",
        "location": place,
        "offers": {"price": 9},
    }
    menu = "".join(f'<li><a href="/rubrique/{entry}">Rubrique {entry}</a></li>' for entry in range(150))
    text = "<p>Un texte de présentation assez long.</p>" * 20
    return (
        f'<html lang="fr"><head><title>{title}</title>'
        f'<script type="application/ld+json">{json.dumps(data)}</script></head>'
        f"<body><nav><ul>{menu}</ul></nav><main><h1>{title}</h1><p>Le {day:%d/%m/%Y} à 20h30</p>"
        f"<p>Lieu : Salle {site}, Brisanne</p><p>Tarif : 9 €</p>{text}"
    ).encode()


def serve(site: int, pages: int, connectors: Path) -> None:
    files = {f"/{number}": event_page(site, number) for number in range(pages)}
    files["/"] = "".join(f'<li><a href="{path}">Spectacle</a></li>' for path in files).encode()
    server = server_of(files, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    (connectors / f"venue_{site}.py").write_text(CONNECTOR.format(port=server.server_port))


def timed(label: str, *arguments: str) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([GLANEUR, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    print(
        f"{label:<28}{seconds:7.2f} s{usage.ru_maxrss / 1024:7.0f} MB{'  FAILED' if status else ''}",
        flush=True,
    )


def main(sites: int = 21, pages: int = 25) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in [name for name in os.environ if name.startswith("GLANEUR_") and name != "GLANEUR_CACHE"]:
            del os.environ[name]
        os.environ.update(
            GLANEUR_HOME=f"{folder}/home", GLANEUR_CONNECTORS=folder, GLANEUR_REQUESTS_PER_SECOND="1000"
        )
        for site in range(sites):
            serve(site, pages, Path(folder))
        print(f"{sites} sites of {pages} pages")
        try:
            timed("up --no-airflow", "up", "--no-airflow")
            timed("first night: to capture", "run", "--until", "capture")
            timed("first night: the rest", "run")
            timed("quiet night", "run")
            timed("status", "status")
            timed("export", "export", "events")
            timed("--help", "--help")
        finally:
            timed("down", "down")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
