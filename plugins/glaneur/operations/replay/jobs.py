"""One worker's jobs in a replay, one for each site. Only a replay from `fetch` can send a request."""

import hashlib
import threading
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from glaneur.acquire.addresses import comparable
from glaneur.acquire.browser import Browser, Chromium
from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import connector_file
from glaneur.acquire.request import Request
from glaneur.acquire.transport import Transport
from glaneur.datasets import load_dataset
from glaneur.datasets.definition import Dataset
from glaneur.errors import ConnectorError, FetchError
from glaneur.messages import Message
from glaneur.pipeline.job import Job
from glaneur.pipeline.job.opening import imported_connector, load_site
from glaneur.progress import Progress
from glaneur.settings import Settings
from glaneur.store.claims import Worker
from glaneur.store.database import Db
from glaneur.store.entries import last_import, last_listing_fetches
from glaneur.store.hosts import SharedHosts
from glaneur.store.replays import Replay
from glaneur.store.runs.of_replays import run_of
from glaneur.store.sites import named_origins, site_state
from glaneur.store.workspace import Workspace

LAST_RECIPE = """
    select dataset, recipe from live_readings join runs on runs.id = run_id
    where site = %s order by live_readings.id desc limit 1
"""


class Offline(Transport):
    def send(self, request: Request) -> NoReturn:
        raise FetchError(Message("replay_offline", "A replay sends no request unless it starts from fetch."))


class Jobs(ExitStack):
    def __init__(self, workspace: Workspace, db: Db, replay: Replay, progress: Progress) -> None:
        super().__init__()
        self.workspace, self.db, self.replay, self.progress = workspace, db, replay, progress
        self.worker, self.began = Worker(db), datetime.now(UTC)
        self._offline = self.enter_context(Offline(workspace.settings))
        self._chromium = self.enter_context(Chromium(workspace.settings))
        self._jobs: dict[str, Job | Message] = {}
        self._listings: dict[str, set[str]] = {}
        self._opening = threading.Lock()

    def of(self, site: str) -> Job:
        """Return the site's job. Raise ConnectorError if its connector does not load."""
        with self._opening:
            if site not in self._jobs:
                try:
                    self._jobs[site] = self._open(site)
                except ConnectorError as error:
                    self._jobs[site] = error.message
        if isinstance(job := self._jobs[site], Message):
            raise ConnectorError(job)
        return job

    def listings(self, site: str) -> set[str]:
        """Return the addresses of its listing, to which a page that has been taken down may redirect."""
        if site not in self._listings:
            fetches = last_listing_fetches(self.db, site)
            self._listings[site] = {comparable(one.final_url) for one in fetches}
        return self._listings[site]

    def has_connector(self, site: str) -> bool:
        return connector_file(self.workspace.settings.connectors, site).exists()

    def why_not_asked(self, site: str) -> Message | None:
        """Say why a site must get no request, even from a replay that downloads."""
        state = site_state(self.db, site)
        if state.paused_at:
            return Message(
                "paused", "The site is paused. `glaneur resume {site}` lets it be asked again.", site=site
            )
        return None if self.has_connector(site) else Message("retired", "The site has no connector any more.")

    def _open(self, site: str) -> Job:
        db, settings = self.db, self.workspace.settings
        connector, dataset = load_site(settings, site) if self.has_connector(site) else self._stand_in(site)
        run = run_of(db, self.replay.id, site)
        run.describe(dataset.name, connector.version)
        transport: Transport = self._offline
        if self.replay.stage == "fetch":
            transport = self.enter_context(
                Transport(
                    settings, named_origins(db, site), SharedHosts(db), connector, self.workspace.reveal
                )
            )
        browser = Browser(self._chromium, transport.send, connector.timezone)
        return Job(
            self.workspace, run, self.worker, connector, dataset, transport, browser.render, self.progress
        )

    def _stand_in(self, site: str) -> tuple[Connector, Dataset]:
        """Return a connector for an imported or retired site, with which it is read as it last was."""
        if headers := last_import(self.db, site):
            connector = imported_connector(headers)
        elif last := self.db.execute(LAST_RECIPE, (site,)).fetchone():
            recipe = last["recipe"]
            connector = Connector(
                lambda site: (),
                recipe["connector"],
                last["dataset"],
                recipe["timezone"],
                declared=recipe["declared"],
            )
        else:
            raise ConnectorError(
                Message(
                    "never_read",
                    "{site} has no connector, and none of its documents was ever read.",
                    site=site,
                )
            )
        return connector, load_dataset(connector.dataset, self.workspace.settings)


def fingerprint(settings: Settings, model_name: str | None) -> str:
    """Name the code and settings that read, so that one replay never holds the work of two versions."""
    package = Path(__file__).parents[2]
    folders = [package / name for name in ("capture", "extract", "datasets")]
    files = [
        file for folder in (*folders, settings.datasets, settings.connectors) for file in folder.rglob("*")
    ]
    files = sorted(file for file in files if file.suffix in (".py", ".toml"))
    digest = hashlib.sha256(repr((model_name, settings.territory)).encode())
    for file in (*files, settings.categories):
        if file and file.is_file():
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
