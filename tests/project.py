"""A user's folder with its own database and bucket, driven as a user would drive it."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from glaneur.cli import main
from glaneur.messages import worded
from glaneur.store.workspace import Workspace

GLANEUR = Path(sys.executable).with_name("glaneur")
SHARED = Path(__file__).parents[2] / "shared"
NOTICES = Path(__file__).parent / "datasets" / "notices"
PAGED = """\
for page in site.pages("{url}", next="a[rel=next]"):
    yield from page.links("li a", format="{format}")"""


class Project:
    def __init__(self, settings):
        self.settings = settings
        self.environment = settings.environment()
        self.workspace = Workspace.from_settings(settings)
        shutil.copytree(NOTICES, settings.datasets / "notices")

    def connector(self, name, body, options="version=1"):
        lines = "".join(f"    {line}\n" for line in body.splitlines())
        source = f"from glaneur import *\n\n@connector({options})\ndef {name}(site):\n{lines}"
        (self.settings.connectors / f"{name}.py").write_text(source)

    def event_site(self, name, url, options='version=1, timezone="Europe/Paris"'):
        self.connector(name, PAGED.format(url=url, format="html"), options)

    def notice_pages(self, name, url):
        self.connector(name, PAGED.format(url=url, format="json"), 'version=1, dataset="notices"')

    def notice_feed(self, name, url):
        body = f'yield from site.get("{url}").entries("/notices", key="id", format="json")'
        self.connector(name, body, 'version=1, dataset="notices"')

    def use_model(self, server, **more):
        self.environment |= {"GLANEUR_LLM_URL": server.url, "GLANEUR_LLM_MODEL": "scripted", **more}

    def glaneur(self, *arguments, status=0):
        result = CliRunner().invoke(main, arguments, env=self.environment, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.glaneur(*arguments, "--json", status=status).stdout)

    def run(self, *arguments, status=0):
        """Return the runs by site."""
        return {run["site"]: run for run in self.json("run", *arguments, status=status)["runs"]}

    def check(self, *arguments, status=0):
        """Run all but dbt and publishing."""
        return self.run("--until", "check", *arguments, status=status)

    def export(self, dataset):
        return [json.loads(line) for line in self.glaneur("export", dataset).stdout.splitlines()]

    def rows(self, query, *params):
        with self.workspace.database() as db:
            cursor = db.execute(query, params or None)
            return [tuple(map(in_english, row.values())) for row in cursor] if cursor.description else []

    def column(self, query, *params):
        return [row[0] for row in self.rows(query, *params)]

    def count(self, table):
        return self.column(f"select count(*) from {table}")[0]

    def states(self):
        return dict(self.rows("select state, count(*) from documents group by state"))

    def current(self, field):
        return sorted(self.column("select fields ->> %s from current_records", field))


def in_english(value):
    return (
        worded(value) if isinstance(value, dict) and value.keys() == {"code", "template", "values"} else value
    )


def shared_feed(name):
    file = SHARED / "data" / "feeds" / "events" / name
    if not file.exists():
        pytest.skip(f"The recorded feed {name} is not beside the project.")
    return file.read_bytes()
