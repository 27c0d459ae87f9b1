import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.acquire.feeds import parse_feed, parse_sitemap
from glaneur.capture.content import Raw
from glaneur.errors import ConnectorError, MissingError, NothingFoundError
from tests.navigator import Navigator
from tests.project import shared_feed

ATOM = '<feed xmlns="http://www.w3.org/2005/Atom">{}<entry><title>One</title><link href="{}"/></entry></feed>'


def sitemap(*paths, root="urlset", item="url"):
    items = "".join(f"<{item}><loc> {path} </loc></{item}>" for path in paths)
    return (
        f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'
    )


def rss(*paths):
    items = "".join(f"<item><title>Rock & roll</title><link>{path}</link></item>" for path in paths)
    return f'<rss version="2.0"><channel>{items}</channel></rss>'


def test_an_index_is_read_through_its_chosen_packed_and_looping_sitemaps(web):
    web.pages = {
        "/map.xml": sitemap("/map.xml", "/map-1.xml.gz", "/posts.xml", root="sitemapindex", item="sitemap"),
        "/map-1.xml.gz": gzip.compress(sitemap("/event/a", "/about").encode()),
    }
    run = Navigator(lambda site: site.sitemap(f"{web.url}/map.xml", match="/event/", sitemaps="map"))
    assert run.paths == ["/event/a"]
    assert web.asked() == ["/map.xml", "/map-1.xml.gz"]


def test_a_missing_sitemap_leaves_the_others_and_a_partial_listing(web):
    web.pages = {
        "/sitemap_index.xml": shared_feed("sitemap/yoast_index.xml"),
        "/tribe_events-sitemap.xml": shared_feed("sitemap/yoast_tribe_events.xml"),
    }
    run = Navigator(lambda site: site.sitemap(f"{web.url}/sitemap_index.xml", match="/event/"))
    assert len(run.things) == web.pages["/tribe_events-sitemap.xml"].count(b"<loc>/event/") > 0
    assert all(link.content_hash for link in run.things)
    assert type(run.error) is MissingError


def test_a_plain_sitemap_gives_every_address():
    body = shared_feed("sitemap/sitemaps_org.xml")
    assert len(parse_sitemap(Raw(body, "https://a.example/")).links) == body.count(b"<loc>")


def test_a_sitemap_with_no_match_finds_nothing(web):
    web.pages["/map.xml"] = sitemap("/about")
    assert (
        type(Navigator(lambda site: site.sitemap(f"{web.url}/map.xml", match="event")).error)
        is NothingFoundError
    )


def test_a_sitemap_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(ConnectorError, match="50 MB"):
        parse_sitemap(Raw(gzip.compress(bytes(53_000_000), 1), "https://a.example/"))


@pytest.mark.parametrize(
    ("parse", "body"),
    [(parse_sitemap, "<urlset><url><loc>/a&x;</loc></url></urlset>"), (parse_feed, rss("/a&x;"))],
)
def test_xml_cannot_read_a_local_file(tmp_path, parse, body):
    (tmp_path / "file").write_text("private")
    declaration = (
        f'<?xml version="1.0"?>\n<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "file").as_uri()}">]>\n'
    )
    [link] = parse(Raw((declaration + body).encode(), "https://a.example/")).links
    assert "private" not in link.url


def test_a_real_rss_feed_gives_each_items_link():
    body = shared_feed("rss/hacc_events.xml")
    links = parse_feed(Raw(body, "https://a.example/")).links
    assert len(links) == body.count(b"<item>")
    assert all("/event/" in link.url for link in links)


def test_atom_is_followed_through_its_next_pages(web):
    web.pages = {
        "/feed": ATOM.format('<link rel="next" href="/more"/>', "/a"),
        "/more": ATOM.format("", "/b"),
    }
    assert Navigator(lambda site: site.feed(f"{web.url}/feed")).paths == ["/a", "/b"]


def test_sloppy_rss_is_read_through_its_numbered_pages(web):
    web.pages = {"/feed/1": rss("/event/a", "/news"), "/feed/2": rss("/event/b")}
    run = Navigator(lambda site: site.feed(web.url + "/feed/{page}", match="event"))
    assert run.paths == ["/event/a", "/event/b"]


@pytest.mark.parametrize(
    ("body", "message"), [("<html><p>Hello", "Expected an RSS"), (rss("/a")[:-12], "cut short")]
)
def test_what_is_not_a_whole_feed_fails_loudly(web, body, message):
    web.pages["/feed"] = body
    assert message in str(Navigator(lambda site: site.feed(f"{web.url}/feed")).error)


@given(
    st.sampled_from([sitemap("/a"), rss("/a"), ATOM.format("", "/a")]),
    st.integers(0, 150),
    st.binary(max_size=6),
)
def test_damaged_xml_gives_usable_links_or_a_clear_error(text, at, noise):
    body = text.encode()[:at] + noise + text.encode()[at + 1 :]
    for parse in (parse_sitemap, parse_feed):
        with suppress(ConnectorError):
            assert all(link.url.startswith("http") for link in parse(Raw(body, "https://a.example/")).links)
