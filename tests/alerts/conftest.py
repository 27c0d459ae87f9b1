import pytest

from tests.alerts.platform import Platform


@pytest.fixture
def platform(project):
    with project.workspace.database() as db:
        yield Platform(project, db)
