"""Runs a connector's function against real servers, and reads what it finds, with no database."""

from datetime import UTC, datetime

from glaneur.acquire.connector import Connector
from glaneur.acquire.site import Interval
from glaneur.authoring.trial import Trial
from glaneur.datasets.events import DATASET
from glaneur.errors import GlaneurError
from glaneur.settings import Settings

NOW = datetime(2027, 1, 15, 12, tzinfo=UTC)


class Navigator:
    def __init__(self, navigate, now=NOW, settings=None, **options):
        self.things, self.error = [], None
        connector = Connector(navigate, 1, **options)
        settings = Settings(_env_file=None, requests_per_second=1000, **settings or {})
        with Trial.live(settings, connector, Interval(now, now)) as self.trial:
            try:
                self.things.extend(self.trial.walk(connector))
            except GlaneurError as error:
                self.error = error
        self.connector = connector

    @property
    def paths(self):
        """Return the distinct paths found by a listing that went well."""
        assert self.error is None, self.error
        return self.paths_so_far

    @property
    def paths_so_far(self):
        return list(dict.fromkeys("/" + thing.url.split("/", 3)[3] for thing in self.things))

    def records(self):
        readings = (self.trial.read(thing, self.connector, DATASET) for thing in self.things)
        found = [record for reading in readings for record in reading.records]
        for record in found:
            stated = {name for name, value in record.fields.items() if value is not None} - {"status"}
            assert stated <= record.evidence.keys()
            DATASET.schema.model_validate(record.fields)
        return [record.fields for record in found]


def shown(records, *names):
    return [tuple(record[name] for name in names) for record in records]
