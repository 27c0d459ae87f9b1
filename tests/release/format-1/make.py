"""Make this folder's backup, and record what the release said of its data.

It uses the modules of release 0.1.0, so run it against a checkout of that release:

    git worktree add ../released f650aaf
    PYTHONPATH=../released/plugins:../released python tests/release/format-1/make.py

It needs Linux, and two minutes. Every site, event and person is invented. The events are in 2099, so
that they are still to come on whichever day the tests run.
"""

import gzip
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import glaneur
from glaneur.local.demo import sites as demo
from glaneur.local.demo.programme import PROGRAMMES
from glaneur.local.services import ensure, stop
from glaneur.pipeline import deciding
from glaneur.pipeline.workspace import prepare
from glaneur.settings import NO_TELEMETRY
from glaneur.store import actions, dump, triage
from tests.filings import documents as filings
from tests.mailbox import Mailbox
from tests.publish.receiver import SECRET, Receiver
from tests.scripted_model import ScriptedModel
from tests.services import isolated_settings

HERE = Path(__file__).resolve().parent
RELEASE = Path(glaneur.__file__).resolve().parents[2]
FIRST_DAY = date(2099, 3, 1)
# Below the range from which the system picks ports, since the tests serve the same sites on them again.
PORTS = {name: 24711 + n for n, name in enumerate((*PROGRAMMES, "club", "cinema", "county", "choir"))}
URLS = {name: f"http://127.0.0.1:{port}" for name, port in PORTS.items()}
CALENDAR = "/calendar/ical/x/private-9f2c41d07be35a68/basic.ics"
FILMS = ("Marée basse", "Les Toits", "Le Phare", "Hiver indien", "La Digue", "Minuit pile")
KEPT_COLUMNS = {
    "sites": "name",
    "runs": "id, site, status",
    "documents": "id, site, state, fetch_id, capture_id, discarded_by",
    "fetches": "id, run_id, status, size, sha256",
    "captures": "id, document_id, fetch_id, content_hash",
    "readings": "id, document_id, run_id, capture_id, recipe",
    "records": "reading_id, part, fields, evidence",
    "items": "id, dataset, merged_into, hidden_by",
    "item_records": "item_id, document_id, part",
    "item_versions": "item_id, version, fields, sources",
    "decisions": "id, dataset, kind, item_id, field, value, was, site, pattern, reason, decided_by, "
    "undone_at is not null as undone",
    "decision_records": "decision_id, document_id, part, apart",
    "outbox": "id, message_id, topic, key, delivered_at is not null as delivered",
    "incidents": "id, kind, site, closed_at is not null as closed, acknowledged_by",
    "deliveries": "message_id, delivered_at is not null as delivered",
    "actions": "id, done_by, kind, reason, document_ids",
}

AGENDA = """\
id;titre;date;heure;lieu;commune;tarif;catégorie
a1;Loto des écoles;07/03/2099;14h;Salle des fêtes;Brisanne;2 €;
a2;Conseil municipal;16/03/2099;19h;Mairie;Brisanne;gratuit;
a3;Don du sang;18/03/2099;9h;Salle des fêtes;Brisanne;gratuit;
a4;Collecte de sang;18/03/2099;9h;Salle des fêtes;Brisanne;gratuit;
a5;Aquarelles du fleuve;du 3 au 29 mars 2099;;Galerie du Puits;Brisanne;gratuit;exposition
a6;ANNULÉ - Bal du printemps;21/03/2099;21h;Salle des fêtes;Brisanne;5 €;
a7;Vente de matelas;22/03/2099;10h;Parking du stade;Brisanne;;
a8;Repas des aînés;23/03/2099;12h;Salle des fêtes;Brisanne;;
"""
OLD_SYSTEM = """\
id,title,start,time,venue,city
old-101,Le Dernier Train de nuit,2099-03-10,20:30,Théâtre des Glaneuses,Brisanne
old-102,Cello by Candlelight,2099-03-31,19:30,La Grange aux Sons,Brisanne
"""
TENDERS = [
    {"reference": "T-1", "buyer": "Brisanne", "deadline": "2099-04-01"},
    {"reference": "T-2", "buyer": "Val des Meules", "deadline": "2099-04-15"},
    {"reference": "T-3", "buyer": "Brisanne", "deadline": "2099-05-02"},
]


def calendar(rehearsal="1900", with_picnic=True):
    def entry(uid, title, start, place, *more):
        when = f"DTSTART;TZID=Europe/Paris:{start}00"
        return [
            "BEGIN:VEVENT",
            f"UID:{uid}@club.example",
            f"SUMMARY:{title}",
            when,
            place,
            *more,
            "END:VEVENT",
        ]

    hall = "LOCATION:Salle des fêtes\\, 37990 Brisanne"
    barn = "LOCATION:La Grange aux Sons\\, 37990 Brisanne"
    entries = [
        *entry("chess", "Tournoi d'échecs", "20990308T1400", hall, "URL:https://club.example/echecs"),
        *entry("walk", "Marche des lavoirs", "20990315T0900", hall, "URL:https://club.example/marche"),
        *entry("rehearsal", "Répétition publique", f"20990312T{rehearsal}", hall),
        *entry("quiz", "Quiz du jeudi", "20990319T2000", hall),
        *entry("brass", "Cuivres vagabonds", "20990317T2100", barn),
        *entry("board", "Réunion du bureau", "20990320T1800", hall, "CLASS:PRIVATE"),
        *(entry("picnic", "Pique-nique du club", "20990314T1200", hall) if with_picnic else ()),
    ]
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Club//FR", *entries, "END:VCALENDAR", ""]
    return "\r\n".join(lines).encode()


def demo_pages(site, redesigned=False):
    """Return a demo site's files, with the year that the town hall's pages leave to be inferred."""
    files = demo.site_files(site, FIRST_DAY, redesigned)
    return {path: re.sub(rb"(<dd>Le [^,]+),", rb"\1 2099,", body) for path, body in files.items()}


def listing_of(paths):
    return f"<html><body><ul>{''.join(f'<li><a href={path}>Voir</a></li>' for path in paths)}</ul>".encode()


def cinema_pages(priced=True):
    pages = {
        f"/film/{day}": (
            f'<html lang="fr"><meta charset="utf-8"><main><h1>{title}</h1><p>Le {day} avril 2099 à 18h00</p>'
            f"<p>Lieu : Cinéma Le Rex, 37990 Brisanne</p>{'<p>Tarif : 7 €</p>' * priced}</main>"
        ).encode()
        for day, title in enumerate(FILMS, 1)
    }
    return pages | {"/": listing_of(pages)}


def choir_pages():
    """Return a page that names no town, which a model is asked about, and one that is no event."""
    page = '<html lang="fr"><meta charset="utf-8"><main><h1>{}</h1><p>{}</p></main>'
    pages = {
        "/veillee": page.format(
            "Veillée chantée", "Le 26 mars 2099 à 20h30, on chante Chez Margot."
        ).encode(),
        "/histoire": page.format("Notre histoire", "La chorale répète dans la bonne humeur.").encode(),
    }
    return pages | {"/": listing_of(pages)}


class Installation:
    """A user's folder, with the sites that it collects and the servers that it writes to."""

    def __init__(self, folder, stack):
        self.folder = folder
        unset = isolated_settings(folder / "home", requests_per_second=1000, timezone="Europe/Paris")
        stack.callback(stop, unset)
        self.settings = ensure(unset, "postgres", "s3")
        self.workspace = prepare(self.settings)
        self.mailbox, self.receiver = stack.enter_context(Mailbox()), Receiver()
        stack.callback(self.receiver.stop)
        self.environment = {
            **{name: os.environ[name] for name in ("PATH", "HOME")},
            **NO_TELEMETRY,
            **self.settings.environment(),
            "PYTHONPATH": str(RELEASE / "plugins"),
            # Errors name a connector by its whole path, and this one says nothing of the machine.
            "GLANEUR_CONNECTORS": "/proc/self/cwd/connectors",
            "LOGNAME": "editor",
            "GLANEUR_ALERT_URLS": self.mailbox.url,
            "GLANEUR_LLM_URL": stack.enter_context(ScriptedModel()).url,
            "GLANEUR_LLM_MODEL": "scripted",
        }
        self.pages = {site: demo_pages(site) for site in PROGRAMMES} | {
            "club": {CALENDAR: calendar()},
            "cinema": cinema_pages(),
            "county": {"/tenders.json": json.dumps({"tenders": TENDERS}).encode()},
            "choir": choir_pages(),
        }
        for site, port in PORTS.items():
            server = stack.enter_context(demo.server_of(self.pages[site], port))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)

    def glaneur(self, *arguments, status=0):
        print("glaneur", *arguments, flush=True)
        command = [sys.executable, "-m", "glaneur.cli", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def json(self, *arguments, status=0):
        return json.loads(self.glaneur(*arguments, "--json", status=status))

    def export(self, *arguments):
        return [json.loads(line) for line in self.glaneur("export", *arguments).splitlines()]

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def rows(self, query):
        with self.workspace.database() as db:
            return [
                row["row"] for row in db.execute(f"select to_jsonb(found) as row from ({query}) as found")
            ]


def write_user_files(user):
    simple = {"links": "li a"}
    for site, navigation in (demo.NAVIGATION | {"cinema": simple, "choir": simple}).items():
        template = demo.TEMPLATES.get_template("connector.py.jinja")
        user.write(f"connectors/{site}.py", template.render(site=site, url=f"{URLS[site]}/", **navigation))
    manual = (RELEASE / "docs" / "datasets.md").read_text()
    for path, source in re.findall(r"(?ms)^`plugins/(\S+)` [^\n]*\n\n```\w+\n(.*?)^```", manual):
        user.write(path, source.replace("https://county.example", URLS["county"]))
    user.write("datasets/events/aliases.csv", "field,alias,name\nvenue,Halle du marché,Halle aux grains\n")
    user.glaneur("add", URLS["club"] + CALENDAR, "--name", "club", "--timezone", "Europe/Paris")


def collect(user):
    user.glaneur("run", status=1)  # The library has a dead link.
    user.glaneur("import", user.write("agenda.csv", AGENDA), "--timezone", "Europe/Paris")
    first = filings.Filing(1, date(2026, 3, 3), (filings.Trade(date(2026, 3, 2)),))
    second = first.amended(2, date(2026, 3, 5), filings.Trade(date(2026, 3, 2), "150"), note="Fel volym")
    rows = filings.fi_rows(replace(first, status="Reviderad")) + filings.fi_rows(second)
    user.glaneur("import", "--dataset", "filings", user.write("insyn.csv", filings.fi_export(rows)))
    user.glaneur("import", "--dataset", "filings", user.write("form4.txt", filings.sec_submission(first)))
    user.glaneur("compare", user.write("old.csv", OLD_SYSTEM), "--adopt")
    hook = {"GLANEUR_WEBHOOK_URL": user.receiver.url, "GLANEUR_WEBHOOK_SECRET": SECRET}
    user.environment |= hook
    user.glaneur("publish")
    # With no webhook, all later messages stay in the outbox.
    for name in hook:
        del user.environment[name]
    user.pages["club"][CALENDAR] = calendar(rehearsal="1930", with_picnic=False)
    for _ in range(3):
        user.glaneur("run", "club")


def decide(user):
    ids = {item["title"]: item["id"] for item in user.export("events")}
    tenders = {item["reference"]: item["id"] for item in user.export("tenders")}
    user.glaneur("merge", ids["Don du sang"], ids["Collecte de sang"], "--reason", "One blood drive")
    user.glaneur("split", ids["Le Loup myope"], "library", "--reason", "The library has its own sitting")
    user.glaneur("correct", ids["Le Dernier Train de nuit"], "start_time", "20:45", "--reason", "By phone")
    user.glaneur("correct", tenders["T-2"], "buyer", "Val-des-Meules")
    user.glaneur("discard", ids["Vente de matelas"], "--reason", "An advertisement")
    user.glaneur("exclude", "events", "--title", "^conseil municipal", "--reason", "Not an outing")
    user.glaneur("exclude", "events", "--site", "choir", "--reason", "For members only")
    user.glaneur("correct", ids["Loto des écoles"], "venue", "Gymnase")
    user.glaneur("undo", user.json("decisions")["decisions"][-1]["id"])
    # Only the backoffice keeps two items apart, or discards a document. These are the calls of its pages.
    with user.workspace.database() as db:
        pair = (ids["Troc de graines et de boutures"], ids["Boutures et lectures"])
        deciding.keep_apart(db, user.settings, pair, "Two stalls", "editor")
        (document,) = db.execute("select id from documents where site = 'agenda' and key = 'a8'")
        discarded = triage.discard(db, [document["id"]], "By invitation", "editor")
        actions.add_action(db, "editor", "discard_documents", None, "By invitation", discarded)
    user.glaneur("publish")
    user.glaneur("forget", f"{URLS['theatre']}/events/inventaire", "--yes", "--reason", "The company asked")


def replay(user):
    file = user.settings.connectors / "barn.py"
    file.write_text(file.read_text().replace("version=1", 'version=2, audience="Tout public"'))
    user.glaneur("replay", "--from", "capture", "--site", "barn")


def break_sites(user):
    home = user.pages["mairie"].pop("/")
    user.glaneur("run", "mairie", status=1)
    user.pages["mairie"]["/"] = home
    user.glaneur("run", "mairie")
    user.pages["cinema"].update(cinema_pages(priced=False))
    user.glaneur("run", "cinema", "--revisit", status=1)
    user.glaneur("alerts", "ack", "cinema")
    del user.pages["club"][CALENDAR]
    for _ in range(2):
        user.glaneur("run", "club", status=1)
    user.glaneur("digest", status=1)
    user.mailbox.stop()
    user.pages["library"].update(demo_pages("library", redesigned=True))
    user.glaneur("run", "library", status=1)
    user.glaneur("digest", status=1)


def what_it_says(user):
    """Return the release's own account of its data, by the name of the file that keeps it."""
    exports = [
        (dataset, *options)
        for dataset in ("events", "filings", "tenders")
        for options in ((), ("--all",), ("--all", "--history"))
    ]
    commands = {
        "decisions": user.json("decisions"),
        "alerts": user.json("alerts"),
        "alerts --history": user.json("alerts", "--history"),
        "replay --show 1": user.json("replay", "--show", 1),
    }
    with user.workspace.database() as db:
        tables = dump.tables(db)
    return {
        "exports": {" ".join(arguments): user.export(*arguments) for arguments in exports},
        "commands": commands,
        "rows": {
            query: user.rows(query)
            for query in (f"select {columns} from {table}" for table, columns in KEPT_COLUMNS.items())
        },
        "counts": {table: user.rows(f"select count(*) from {table}")[0]["count"] for table in tables},
        "blobs": sorted(
            row["sha256"]
            for row in user.rows("select distinct sha256 from fetches where not is_marked('blob', sha256)")
        ),
        "migrations": {
            file.name: sha256(file.read_bytes()).hexdigest()
            for file in sorted((RELEASE / "plugins/glaneur/store/migrations/versions").glob("*.py"))
        },
    }


def keep(user):
    said = what_it_says(user)
    user.glaneur("backup", "backup.tar.gz")
    backup = (user.folder / "backup.tar.gz").read_bytes()
    texts = {name: json.dumps(value, indent=1, ensure_ascii=False) + "\n" for name, value in said.items()}
    everything = gzip.decompress(backup) + "".join(texts.values()).encode()
    for private in (RELEASE, HERE, user.folder, Path.home(), sys.prefix):
        found = re.findall(f".{{0,80}}{re.escape(str(private))}.{{0,80}}".encode(), everything)
        assert not found, f"A path of this machine would be published: {found}"
    assert not re.search(rf"[\s@/\"]{re.escape(socket.gethostname())}[\s:/\">]".encode(), everything)
    (HERE / "backup.tar.gz").write_bytes(backup)
    for name, text in texts.items():
        (HERE / f"{name}.json").write_text(text, encoding="utf-8")
    shutil.rmtree(HERE / "folder", ignore_errors=True)
    for name in ("connectors", "datasets"):
        shutil.copytree(
            user.folder / name, HERE / "folder" / name, ignore=shutil.ignore_patterns("__pycache__")
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder, ExitStack() as stack:
        user = Installation(Path(folder), stack)
        for step in (write_user_files, collect, decide, replay, break_sites, keep):
            step(user)
