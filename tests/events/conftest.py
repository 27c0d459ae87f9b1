import pytest

from tests.scripted_model import ScriptedModel


@pytest.fixture
def server():
    with ScriptedModel() as scripted:
        yield scripted
