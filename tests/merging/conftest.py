import pytest

from tests.merging.agenda import Agenda


@pytest.fixture
def agenda(project):
    with project.workspace.database() as db:
        yield Agenda(project, db)
