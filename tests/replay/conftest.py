import pytest

from tests.replay.town import Town


@pytest.fixture
def town(project, web):
    return Town(project, web)
