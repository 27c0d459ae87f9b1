import pytest

from tests.web import listing

NUMBERED = """\
for page in site.numbered("{url}/{{page}}"):
    yield from page.links("{selector}")"""


@pytest.fixture
def town(project, web):
    web.pages = {"/1": listing("/a"), "/2": listing("/b")}
    return lambda selector, url=web.url: project.connector(
        "town", NUMBERED.format(url=url, selector=selector)
    )


def test_a_mended_connector_is_tried_on_the_kept_pages_alone(project, web, town):
    town("li a")
    project.run("--until", "list")
    web.asked()
    town("h2 a")
    assert "town.py, line 6: Expected links at 'h2 a'" in project.json("try", "town", status=1)["error"]
    town("ul a")
    assert project.json("try", "town")["links"] == [f"{web.url}/a", f"{web.url}/b"]
    assert (web.asked(), project.count("runs")) == ([], 1)


def test_a_page_that_was_never_kept_is_named_and_not_fetched(project, web, town):
    town("li a")
    assert "glaneur run town --until list" in project.glaneur("try", "town", status=2).stderr
    project.run("--until", "list")
    web.asked()
    town("li a", f"{web.url}/new")
    assert "/new/1 is not in the last kept listing" in project.glaneur("try", "town", status=1).stderr
    assert web.asked() == []
