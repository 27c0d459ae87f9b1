import pytest

from tests.web import listing


@pytest.fixture
def town(project, web):
    """A site of three notices, each on its own page."""
    web.pages["/"] = listing("/1", "/2", "/3")
    web.pages |= {f"/{number}": {"reference": f"N{number}", "subject": "Roads"} for number in (1, 2, 3)}
    project.notice_pages("town", web.url)
    return project
