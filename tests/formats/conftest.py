from dataclasses import replace

import pytest

from glaneur.datasets.events import DATASET
from glaneur.datasets.importing import Conventions
from glaneur.extract.reading import Context
from glaneur.operations.imports import read_file
from glaneur.settings import Settings
from tests.navigator import NOW


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """Return a function from a file's content to its records and the messages about it, by line."""
    file = tmp_path_factory.mktemp("imported") / "agenda"
    settings = Settings(_env_file=None, connectors=file.parent)

    def read(content, timezone=None, **conventions):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        work = read_file(file, settings, DATASET, "agenda", timezone, Conventions(**conventions))
        records = []
        for entry in work.contents.entries["agenda"]:
            reader = DATASET.formats[entry.format]
            raw = replace(work.raw, content_type=work.contents.content_type, locator=entry.locator)
            reading = reader.read(reader.capture(raw), Context(NOW, timezone), None)
            records += [
                DATASET.schema.model_validate(one.fields).model_dump(mode="json") for one in reading.records
            ]
        return records, {
            work.contents.where(problem.line): str(problem.message) for problem in work.contents.problems
        }

    return read
