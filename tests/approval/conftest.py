import pytest

from tests.approval.venue import Venue


@pytest.fixture
def venue(project, web):
    return Venue(project, web)
