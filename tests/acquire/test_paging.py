import json
from urllib.parse import parse_qs

import pytest

from glaneur.errors import ConnectorError, DoubtfulPageError, MissingError, NothingFoundError
from tests.navigator import Navigator
from tests.web import Reply, listing

BLOCKED = "<html><body><h1>Just a moment</h1><p>Checking your browser</p>" + "<br>" * 20


def links_of(pages):
    return Navigator(lambda site: (link for page in pages(site) for link in page.links("li a")))


def followed(web):
    return links_of(lambda site: site.pages(f"{web.url}/1", next="a[rel=next]"))


def numbered(web, **options):
    return links_of(lambda site: site.numbered(web.url + "/{page}", **options))


def months(web):
    return links_of(lambda site: site.months(web.url + "/{year}/{month:02}", ahead=3))


def test_next_links_end_at_a_page_that_points_to_itself(web):
    web.pages = {"/1": listing("a", next="/2"), "/2": listing("b", next="/2")}
    assert followed(web).paths == ["/a", "/b"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (listing("b", next="/1"), "loops"),
        (listing("a", next="/3"), "stops advancing"),
        (Reply(status=404), "404"),
        ("", "blank"),
        (BLOCKED, "block"),
    ],
)
def test_next_links_that_go_wrong_keep_what_came_before(web, second, message):
    web.pages = {"/1": listing("a", next="/2"), "/2": second}
    run = followed(web)
    assert run.paths_so_far[0] == "/a"
    assert message in str(run.error)


def test_next_links_through_empty_months_come_to_an_end(web):
    web.pages = {f"/{n}": listing(*{1: "a", 3: "b"}.get(n, ""), next=f"/{n + 1}") for n in range(1, 30)}
    assert followed(web).paths == ["/a", "/b"]
    assert web.asked()[-1] == "/7"


def test_paging_without_end_stops_at_the_limit(web, monkeypatch):
    monkeypatch.setattr("glaneur.acquire.site.MAX_PAGES", 5)
    web.pages = {f"/{n}": listing(f"e{n}", next=f"/{n + 1}") for n in range(1, 9)}
    assert "limit of 5 pages" in str(followed(web).error)


@pytest.mark.parametrize("end", [Reply(status=404), listing(), "", "0"])
def test_numbered_pages_end_quietly_at_a_missing_or_empty_one(web, end):
    web.pages = {"/1": listing("a"), "/2": listing("a", "b"), "/3": end}
    assert numbered(web).paths == ["/a", "/b"]


@pytest.mark.parametrize(
    ("pages", "error"),
    [
        ({}, MissingError),
        ({"/1": listing()}, NothingFoundError),
        ({"/1": listing("a"), "/2": listing("a")}, ConnectorError),
        ({"/1": listing("a"), "/2": BLOCKED}, DoubtfulPageError),
    ],
)
def test_numbered_pages_that_go_wrong_say_how(web, pages, error):
    web.pages = pages
    assert type(numbered(web).error) is error


def test_a_sign_of_more_spares_the_request_past_the_end(web):
    web.pages = {"/0": listing("a", next="#"), "/20": listing("b"), "/40": listing("b")}
    assert numbered(web, start=0, step=20, more="a[rel=next]").paths == ["/a", "/b"]


def test_load_more_by_form_resolves_links_against_the_page_with_the_button(web):
    more = {"2": '<li><a href="b">B</a></li>'}
    web.pages = {"/saison/": listing("a"), "POST /ajax": lambda body: more.get(parse_qs(body)["p"][0], "0")}
    options = {"first": f"{web.url}/saison/", "start": 2, "data": {"action": "more", "p": "{page}"}}
    run = links_of(lambda site: site.numbered(f"{web.url}/ajax", **options))
    assert run.paths == ["/saison/a", "/saison/b"]
    assert web.posted[0] == ("application/x-www-form-urlencoded", "action=more&p=2")


def test_load_more_may_wrap_its_html_in_json(web):
    web.pages = {"/1": {"data": {"html": '<li><a href="/é">É</a></li>'}}, "/2": {"data": {"html": None}}}
    assert numbered(web, html="/data/html").paths == ["/é"]
    web.pages["/1"] = {"error": "renamed"}
    assert "Expected HTML at '/data/html'" in str(numbered(web, html="/data/html").error)


def test_json_is_posted_with_its_page_as_a_number(web):
    web.pages["POST /api"] = lambda body: {
        "hits": [{"id": 7, "path": "/e/7"}] * (json.loads(body)["page"] == 1)
    }
    run = Navigator(
        lambda site: (
            link
            for page in site.numbered(f"{web.url}/api", json={"page": "{page}", "query": "{ all }"})
            for link in page.json_links("/hits", url="path", key="id")
        )
    )
    assert (run.paths, run.things[0].key) == (["/e/7"], "7")
    assert web.posted[0] == ("application/json", '{"page": 1, "query": "{ all }"}')


@pytest.mark.parametrize("next", ["/next", lambda page: page.json["next"] and {"after": "x"}])
def test_json_leads_on_by_address_or_by_cursor(web, next):
    web.pages = {
        "/api": {"hits": [{"url": "/a"}], "next": "/api?after=x"},
        "/api?after=x": {"hits": [{"url": "/b"}], "next": None},
    }
    run = Navigator(
        lambda site: (
            link
            for page in site.pages(f"{web.url}/api", next=next)
            for link in page.json_links("/hits", url="url")
        )
    )
    assert run.paths == ["/a", "/b"]


def test_months_go_on_past_empty_and_missing_ones(web):
    web.pages = {
        "/2027/01": listing(),
        "/2027/03": listing("a"),
        "/2027/04": listing("a", "b"),
        "/2027/05": listing("c"),
    }
    assert months(web).paths == ["/2027/a", "/2027/b"]


def test_a_calendar_that_ignores_the_month_or_holds_nothing_is_noticed(web):
    web.pages = {f"/2027/0{month}": listing("a") for month in range(1, 5)}
    assert "does not advance" in str(months(web).error)
    web.pages = dict.fromkeys(web.pages, listing())
    assert type(months(web).error) is NothingFoundError


def test_months_fill_in_their_first_and_last_days(web):
    web.pages["/cal"] = listing()
    links_of(
        lambda site: site.months(f"{web.url}/cal", ahead=1, params={"a": "{first}", "z": "{last:%d.%m}"})
    )
    assert web.asked() == ["/cal?a=2027-01-01&z=31.01", "/cal?a=2027-02-01&z=28.02"]


@pytest.mark.parametrize(
    ("url", "options", "message"),
    [
        ("/1", {}, "Put {page}"),
        ("/{page}{x}", {}, "cannot be filled"),
        ("/{page}", {"post": 1}, "not an option"),
    ],
)
def test_a_misused_part_says_what_it_needs(web, url, options, message):
    assert message in str(links_of(lambda site: site.numbered(web.url + url, **options)).error)


def test_paging_that_stops_advancing_makes_the_run_partial(project, web):
    web.pages = {"/1": listing("a", next="/2"), "/2": listing("a", next="/3")}
    project.notice_pages("town", f"{web.url}/1")
    run = project.run("--until", "list", status=1)["town"]
    assert (run["status"], run["counters"]["listed"]) == ("partial", 1)
    assert project.column("select coverage from listings") == ["partial"]
