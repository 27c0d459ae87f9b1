import hypothesis
import pytest

from tests.project import Project
from tests.web import WebSite

pytest_plugins = ["tests.services"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def web():
    with WebSite() as site:
        yield site


@pytest.fixture
def other_web():
    with WebSite() as site:
        yield site


@pytest.fixture
def project(settings):
    return Project(settings)
