import ast
import json
from datetime import UTC, date, datetime, timedelta

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from glaneur.acquire.page import Page
from glaneur.authoring.survey.page_plans import own_plans
from glaneur.authoring.survey.plan import Call, Plan
from glaneur.capture.content import Raw
from glaneur.cli import main
from glaneur.datasets.events import DATASET
from tests.formats.calendars import calendar, event
from tests.project import shared_feed

NAMES = ["Hamlet revisité", "Quatuor du Nord", "Nuit des contes", "Bal de printemps", "Cirque en ville"]
MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("agenda", "infos", "equipe", "contact"))
CARD = '<article><h2><a href="{href}">{name}</a></h2><p>{n} mars 2031</p><a href=/tag/{n}>Art</a></article>'
TITLED = (
    '<article><a href="?category={n}">Art</a><h1><a href="{href}">{name}</a></h1>'
    '<time>March {n}, 2031</time><a href="{href}?format=ical">ICS</a></article>'
)
SLIDE = '<a class=slide href="{href}"><h3>{name}</h3>{n} mars 2031</a>'
SHOW = "<html lang=fr><body><h1>{name}</h1><p>Le {n} mars 2031 à 20h30</p></body></html>"
NEWS = "".join(
    f'<div class=post><h3><a href="/actualites/{n}">Mot du maire {name}</a></h3>{n} mai 2026</div>'
    for n, name in enumerate(NAMES * 2, 1)
)


def rows(form=CARD, href="/spectacle/{n}", first=1):
    return "".join(form.format(href=href.format(n=n), n=n, name=name) for n, name in enumerate(NAMES, first))


def site_page(main, head=""):
    return f"<html lang=fr><head>{head}</head><body><nav><ul>{MENU}</ul></nav><h1>Agenda</h1>{main}"


@pytest.fixture
def add(tmp_path, web):
    web.pages = {f"/spectacle/{n}": SHOW.format(n=n, name=name) for n, name in enumerate(NAMES * 2, 1)}

    def run(path="/saison", *options, status=0, **settings):
        environment = {"GLANEUR_CONNECTORS": str(tmp_path), "GLANEUR_REQUESTS_PER_SECOND": "1000", **settings}
        result = CliRunner().invoke(
            main,
            ["add", web.url + path, "--name", "salle", "--json", *options],
            env=environment,
            catch_exceptions=False,
        )
        assert result.exit_code == status, result.output
        if status:
            return result.stderr
        answer = json.loads(result.stdout)
        paths = [link.removeprefix(web.url) for link in answer["links"]]
        return answer | {"paths": paths, "source": (tmp_path / "salle.py").read_text()}

    return run


def links_of(main):
    page = Page(Raw(site_page(main).encode(), "https://salle.example/saison"), 0)
    take = next(own_plans(page, page.url, DATASET.vocabulary, date(2031, 1, 1))).take
    return [link.url for link in page.links(*take.arguments, **take.options)]


def shows(last=5):
    return [f"/spectacle/{n}" for n in range(1, last + 1)]


@pytest.mark.parametrize(
    ("layout", "form", "href"),
    [
        ("{}", TITLED, "/whats-on/a{n}z"),
        ("{}", CARD, "/{n}-un-titre"),
        (NEWS + "<section>{}</section>", CARD, "/rdv/{n}"),
        (
            "<table>{}",
            '<tr><td>{n}/03/2031<td><a href="{href}">{name}</a><td><a href=/lieu/{n}>Salle</a>',
            "/index.php?id={n}",
        ),
        ("<div>{}</div>", '<h3><a href="{href}">{name}</a></h3><p>{n} mars</p>', "/p/{n}"),
        ("{}", '<h2>Lundi {n} mars</h2><ul><li>20h <a href="{href}">{name}</a></ul>', "/e/{n}"),
        (
            "{}",
            '<div><a href="{href}"><img></a>{name}, {n} mars <a href="https://t.example/{n}">Réserver</a></div>',
            "/e/{n}",
        ),
        ("{}", '<div class="css-1x{n}"><a href="{href}"><img><h3>{name}</h3></a></div>', "/spectacles/{n}"),
        (
            '<div class="menu menu_articles">{}</div>',
            '<p><a href="{href}">{name}</a> le {n} mars 2031, à la salle des fêtes du bourg</p>',
            "/spip.php?article{n}",
        ),
        (
            f"<section><h2>Actualités</h2>{rows(CARD.replace('h2', 'h3'), '/une-{n}') * 2}</section>"
            "<section id=sortir><h2>Sortir</h2>{}</section>",
            CARD.replace("h2", "h3"),
            "/titre-{n}",
        ),
        (
            "<div>{}<p><a href=/infos/venir><img>Venir au théâtre</a></p></div>",
            '<p><a href="{href}"><img>{name}, {n} mars</a></p>',
            "/piece/{n}",
        ),
        ("<main>{}</main>", '<figure><a href="{href}"><img alt="{name}"></a></figure>', "/{n}.html"),
        (
            "<ul>{}</ul>",
            '<li><a href="{href}"><h3>{name}</h3></a>{n} mars <a href="/troupe/{n}">La troupe</a></li>',
            "/piece/{n}",
        ),
        ("<ul class=nav>{}</ul>", '<li><a href="{href}">{n} mars : {name}</a>', "/e/{n}"),
        ("{}" + CARD.format(href="/e/{{{{id}}}}", name="", n=""), CARD, "/e/{n}"),
        (
            "{}" + rows('<p><a href="{href}"><img alt="Ami de {name}"></a></p>', "/amis/{n}"),
            '<a href="{href}"><h3>{name}</h3>{n} mars</a>',
            "/artiste/{n}",
        ),
        ("{}", '<div class=tuile data-href="{href}"><h3>{name}</h3>{n} mars</div>', "/e/{n}"),
        (
            "<table>{}",
            '<tr><td>{n}/03/2031<td><a href="{href}">{name}</a><td><a href="/?id=3&asso={n}">Le club</a>',
            "/index.php?id=2&evt={n}",
        ),
        ("{}" + rows(CARD.replace("2031", "2030"), "/magazine/{n}"), CARD, "/voir/{n}"),
        (
            f"<div id=now>{{}}</div><h2>Spectacles passés</h2><div>{rows(first=6)}</div>",
            CARD,
            "/spectacle/{n}",
        ),
        (
            f"<a href=#old>Archives</a><div id=now>{{}}</div><div id=old>{rows(first=6)}</div>",
            CARD,
            "/spectacle/{n}",
        ),
    ],
)
def test_the_documents_links_are_told_from_the_rest_in_any_layout(layout, form, href):
    found = links_of(layout.format(rows(form, href)))
    assert found == [f"https://salle.example{href.format(n=n)}" for n in range(1, 6)]


@pytest.mark.parametrize(
    ("onward", "second"),
    [
        ('<a href="/suite">Page suivante</a>', "/suite"),
        ('<a href="/suite">Résultats suivants</a>', "/suite"),
        ('<div class=pager><b class=current>1</b><a href="?page=2">2</a></div>', "/saison?page=2"),
        ('<a href="/saison/page/2"><img></a>', "/saison/page/2"),
        ('<a href="?start=5">2</a>', "/saison?start=5"),
        ('<b>1</b> <a href="?num=2">2</a>', "/saison?num=2"),
        (
            '<ul><li class=current>1<li><a href="?x%5BcurrentPage%5D=2">2</a></ul>',
            "/saison?x%5BcurrentPage%5D=2",
        ),
        ('<p class=pagination><strong>1</strong> <a href="/saison/2">2</a></p>', "/saison/2"),
        ('<a href="/saison/page/2">« Entrées précédentes</a>', "/saison/page/2"),
    ],
)
def test_the_paging_is_found_and_followed(add, web, onward, second):
    web.pages |= {"/saison": site_page(rows() + onward), second: site_page(rows(first=6))}
    assert add()["paths"] == shows(10)


@pytest.mark.parametrize(("last", "exit_code", "status"), [(2, 0, "success"), (3, 1, "partial")])
def test_a_repeated_page_ends_a_list_only_past_its_pager(
    add, web, project, tmp_path, last, exit_code, status
):
    pager = "".join(f'<a href="?page={n}">{n}</a>' for n in range(1, last + 1))
    web.pages |= {"/saison": site_page(rows() + pager), "/saison?page=2": site_page(rows(first=6) + pager)}
    add()
    (tmp_path / "salle.py").rename(project.settings.connectors / "salle.py")
    assert project.run("--until", "list", status=exit_code)["salle"]["status"] == status


@pytest.mark.parametrize(
    ("address", "label"),
    [
        ("/m?mois={:%Y-%m}", "Mois suivant"),
        ("/m?mois={0.month}&an={0.year}", "Plus tard"),
        ("/m?du={:%Y-%m}-01", ""),
    ],
)
def test_a_link_to_next_month_makes_a_calendar_unless_the_list_is_whole(add, web, tmp_path, address, label):
    this = datetime.now(UTC).replace(day=1)
    coming = address.format(this + timedelta(days=31))
    web.pages["/saison"] = site_page(rows() + f'<a href="{coming}">{label}</a>')
    web.pages |= {address.format(this): web.pages["/saison"], coming: site_page(rows(first=6))}
    assert add()["paths"] == shows(10)
    (tmp_path / "salle.py").unlink()
    web.pages["/saison"] += rows(first=6)
    del web.pages[address.format(this)]
    assert add()["paths"] == shows(10)


@pytest.mark.parametrize(
    ("button", "second", "answer"),
    [
        ('<div data-next-page="/saison/2/"></div>', "/saison/2/", site_page(rows(first=6))),
        ('<button hx-get="/suite?offset=5">Voir plus</button>', "/suite?offset=5", rows(first=6)),
        ('<a href=# class=load-more data-url="/x?page=2">+</a>', "/x?page=2", {"a": {"b": rows(first=6)}}),
    ],
    ids=["page", "fragment", "json"],
)
def test_the_address_behind_load_more_is_called_with_no_browser(add, web, button, second, answer):
    web.pages |= {"/saison": site_page(rows() + button), second: answer}
    added = add()
    assert (added["paths"], "site.numbered" in added["source"]) == (shows(10), True)


@pytest.mark.parametrize(
    "more",
    [
        rows(SLIDE, first=11),
        rows(SLIDE, "/expositions/{n}"),
        rows(href="https://voisin.example/{n}"),
    ],
    ids=["featured", "another section", "at a partner's"],
)
def test_a_list_may_go_on_in_other_cards_or_at_other_addresses(more):
    assert len(links_of(rows() + rows(first=6) + more)) == 15


def test_a_list_of_one_is_taken_unless_the_page_has_a_date_of_its_own(add, web):
    card = CARD.format(href="/spectacle/1", n=1, name=NAMES[0])
    web.pages["/saison"] = site_page(f"<p>Le 9 mars 2031 à 20h</p><p>Ensuite :</p>{card}")
    assert "nothing was written" in add(status=1)
    web.pages["/saison"] = site_page(f"{card}<aside>{NEWS}</aside>")
    assert add()["paths"] == shows(1)


def test_a_list_is_found_in_a_frame_unless_the_page_is_that_of_one_show(add, web):
    frames = '<iframe src=/video/1></iframe><iframe src=about:blank data-src="/widget"></iframe>'
    web.pages |= {"/saison": site_page(frames), "/widget": rows()}
    web.pages["/spectacle/9"] = web.pages["/spectacle/9"].replace("</p>", f"</p>{frames}")
    assert "nothing was written" in add("/spectacle/9", status=1)
    assert (add()["paths"], "/video/1" in web.asked()) == (shows(), False)


@pytest.mark.parametrize("pointer", ['<iframe src="{}/a"></iframe>', '<a href="{}/a.ics">iCal</a>'])
def test_a_page_cannot_lead_to_another_private_address(add, web, other_web, pointer):
    web.pages["/saison"] = site_page(pointer.format(other_web.url))
    assert ("nothing was written" in add(status=1), other_web.requests) == (True, [])


def test_the_connector_is_short_previewed_and_ready_to_run(add, web, project, tmp_path):
    web.pages["/saison"] = site_page(rows())
    answer = add("/saison", "--timezone", "Europe/Paris")
    assert [one["record"]["title"] for one in answer["preview"]] == NAMES
    assert len(answer["source"].splitlines()) <= 20
    (tmp_path / "salle.py").rename(project.settings.connectors / "salle.py")
    assert project.run("--until", "list")["salle"]["counters"]["listed"] == 5


@pytest.mark.parametrize(
    ("layout", "form"),
    [
        ("{}", "<div class=rdv><h3>{name}</h3><p>Le {n} mars 2031 à 20h</p></div>"),
        ("<div>{}</div>", "<h3>{name}</h3><p><b>Le {n} mars 2031 à 20h</b></p><p>Entrée libre</p>"),
        ("{}", "<h2>{n} mars 2031</h2><ul><li class=rdv>20h : <b>{name}</b></li></ul>"),
        ("<table><tr><th>Date<th>Quoi</tr>{}</table>", "<tr><td>{n} mars 2031<td>{name}</tr>"),
    ],
    ids=["cards", "headings", "days", "table"],
)
def test_a_list_whose_items_have_no_page_is_read_in_place(add, web, layout, form):
    web.pages["/saison"] = site_page(layout.format(rows(form)))
    assert [(one["record"]["title"], one["record"]["start_date"]) for one in add()["preview"]] == [
        (name, f"2031-03-0{n}") for n, name in enumerate(NAMES, 1)
    ]


@pytest.mark.parametrize(
    ("titles", "preferred"), [(NAMES, True), (NAMES[:1], False), (["Bac jaune"] * 9, False)]
)
def test_a_calendar_is_preferred_if_it_holds_what_the_page_lists(add, web, titles, preferred):
    web.pages["/saison"] = site_page(rows() + f'<a href="{web.url.replace("http", "webcal")}/a.ics">iCal</a>')
    web.pages["/a.ics"] = calendar(*(event(UID=n, SUMMARY=title) for n, title in enumerate(titles)))
    assert ("icalendar(site" in add()["source"]) is preferred


def test_the_events_calendar_is_preferred_where_its_interface_answers(add, web):
    web.pages["/saison"] = site_page(f"<div class=tribe-events>{rows()}</div>")
    web.pages["/wp-json/tribe/events/v1/events"] = shared_feed("tribe/cecdetroit.json")
    answer = add()
    assert ("the_events_calendar(site" in answer["source"], answer["found"]) == (True, 20)


def test_a_feed_of_the_sites_news_is_not_taken_for_its_list(add, web):
    items = "".join(f"<item><link>/spectacle/{n}</link></item>" for n in (8, 9))
    web.pages["/feed"] = f'<rss version="2.0"><channel>{items}</channel></rss>'
    web.pages["/saison"] = site_page(rows(), '<link rel=alternate type="application/rss+xml" href=/feed>')
    assert add()["paths"] == shows()


def test_the_address_may_be_a_sitemap(add, web):
    places = "".join(f"<url><loc>{path}</loc></url>" for path in ("/contact", "/spectacle/", *shows()))
    web.pages["/map.xml"] = f"<urlset>{places}</urlset>"
    assert add("/map.xml")["paths"] == shows()


def test_the_address_may_be_a_dataset_of_opendatasoft(add, web):
    records = json.loads(shared_feed("opendatasoft/openagenda_records.json")) | {"total_count": 40}
    web.pages["/api/explore/v2.1/catalog/datasets/agenda/records"] = records
    answer = add("/explore/dataset/agenda/table/?refine.location_city=Paris")
    assert (answer["found"], "location_city:Paris" in answer["source"]) == (40, True)


def test_the_address_may_be_an_agenda_whose_key_stays_out_of_the_file(add, web):
    web.pages["/v2/agendas/7/events"] = shared_feed("openagenda/events_test_agenda.json")
    assert "GLANEUR_SECRET_OPENAGENDA" in add("/v2/agendas/7/events", status=1)
    answer = add("/v2/agendas/7/events", GLANEUR_SECRET_OPENAGENDA="k3y-of-mine")
    assert (answer["found"], "k3y" in answer["source"]) == (1, False)


def test_a_page_that_scripts_fill_in_is_rendered_and_its_button_clicked(add, web):
    script = f"""list.innerHTML = {json.dumps(rows())};
        more.onclick = () => {{ list.innerHTML += {json.dumps(rows(first=6))}; more.remove() }}"""
    web.pages["/saison"] = site_page(
        f"<div id=list></div><button id=more>Voir plus</button><script>{script}</script>"
    )
    answer = add()
    assert (answer["paths"], 'click="#more"' in answer["source"]) == (shows(10), True)


@pytest.mark.parametrize(
    "button",
    [
        "<a href=# id=more>Plus de spectacles</a>",
        "<p class=pager><button id=more>Page suivante</button></p>",
        "<div class=infinite-scroll></div>",
        "<div id=more>Afficher plus</div>",
    ],
)
def test_more_that_only_a_browser_could_bring_is_reported(web, tmp_path, button):
    web.pages["/saison"] = site_page(rows() + button)
    environment = {"GLANEUR_CONNECTORS": str(tmp_path), "GLANEUR_CHROMIUM": str(tmp_path / "none")}
    environment |= {"GLANEUR_REQUESTS_PER_SECOND": "1000"}
    result = CliRunner().invoke(main, ["add", f"{web.url}/saison"], env=environment)
    assert (result.exit_code, "may show more in a browser" in result.stderr) == (0, True)


def test_one_show_above_the_whole_programme_is_no_list(add, web):
    web.pages["/hamlet-par-la-troupe"] = SHOW.format(n=1, name="Hamlet").replace("</p>", f"</p>{rows()}")
    assert "reads as one of the events" in add("/hamlet-par-la-troupe", status=1)


def test_dated_minutes_are_no_list(add, web):
    web.pages["/conseil"] = f"<h1>Le conseil</h1><ul>{rows('<li>{n} mars 2031 : vote sur {name}</li>')}</ul>"
    assert "nothing was written" in add("/conseil", status=1)


@pytest.mark.parametrize(
    "page",
    [
        site_page("<p>Bienvenue.</p>"),
        site_page(NEWS).replace("Agenda", "Le journal"),
        SHOW.format(n=1, name="Hamlet").replace(
            "</p>", f"</p><p>{'Une pièce. ' * 90}</p><aside>{rows()}</aside>"
        ),
    ],
    ids=["no list", "news", "one show"],
)
def test_when_unsure_it_says_so_and_writes_nothing(add, web, tmp_path, page):
    web.pages["/saison"] = page
    assert "nothing was written" in add(status=1)
    assert not list(tmp_path.glob("*.py"))


def test_a_connector_is_never_overwritten(add, web, tmp_path):
    (tmp_path / "salle.py").write_text("mine")
    assert "exists already" in add(status=2)
    assert ((tmp_path / "salle.py").read_text(), web.asked()) == ("mine", [])


def test_a_page_that_robots_txt_bars_is_not_looked_at(add, web):
    web.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    assert "robots.txt" in add(status=1)
    assert web.asked() == []


@given(st.text(), st.sampled_from(["class", "9 rue", "icalendar", "théâtre-2"]))
def test_a_sites_text_is_only_ever_a_literal(text, name):
    source = Plan("a feed", Call("icalendar", (text,)), imports=("icalendar",)).source(name, {})
    [statement] = ast.parse(source).body[-1].body
    assert [ast.literal_eval(one) for one in statement.value.value.args] == [text]


@pytest.mark.parametrize("linked", [False, True])
def test_a_calendars_secret_address_is_only_in_the_connectors_code(web, tmp_path, linked):
    path = "/calendar/ical/x/private-9f2c41/basic.ics"
    web.pages[path] = calendar(*(event(UID=n, SUMMARY=title) for n, title in enumerate(NAMES)))
    web.pages["/saison"] = site_page(f'<a href="{path}">iCal</a>')
    result = CliRunner().invoke(
        main,
        ["add", web.url + ("/saison" if linked else path), "--json"],
        env={"GLANEUR_CONNECTORS": str(tmp_path), "GLANEUR_REQUESTS_PER_SECOND": "1000"},
    )
    assert "9f2c41" not in result.output
    answer = json.loads(result.stdout)
    assert (answer["site"], answer["found"]) == ("site_127_0_0_1", len(NAMES))
    source = (tmp_path / "site_127_0_0_1.py").read_text()
    assert ast.get_docstring(ast.parse(source)) == "Assumes an iCalendar feed."
    assert [line.strip() for line in source.splitlines() if "9f2c41" in line] == [
        f'yield from icalendar(site, "{web.url}{path}")'
    ]


def test_a_relative_link_in_an_entry_with_no_page_is_resolved_against_the_feeds_host(add, web):
    web.pages["/private-9f2c41/basic.ics"] = calendar(event(IMAGE="/affiche.jpg"))
    (preview,) = add("/private-9f2c41/basic.ics")["preview"]
    assert preview["record"]["image"] == f"{web.url}/affiche.jpg"
