import pytest

from tests.navigator import Navigator, shown

EXPECTED = [("Loto des écoles", "2027-03-05", "20:30"), ("Vide-grenier", "2027-03-12", "09:00")]
SHOWS = [("Loto des écoles", "vendredi 5 mars 2027", "20h30"), ("Vide-grenier", "12 mars 2027", "9h")]


def agenda(form, shows=SHOWS):
    items = "".join(form.format(name=name, day=day, hour=hour) for name, day, hour in shows)
    return f"<html lang=fr><body><h1>Agenda</h1>{'<table>' * form.startswith('<tr')}{items}</body></html>"


@pytest.mark.parametrize(
    "form",
    [
        "<div class=e><h3>{name}</h3><p>Le {day} à {hour}</p></div>",
        "<div class=e><h3>{day}</h3><p>{name}</p><p>{hour}</p></div>",
        "<tr class=e><td>{day}</td><td>{hour}</td><td>{name}</td></tr>",
        "<p class=e>{day}, {hour} : {name}</p>",
        "<h2>{day}</h2><ul><li class=e>{hour} <b>{name}</b></li></ul>",
    ],
)
def test_each_item_of_a_list_is_read_on_its_own(web, form):
    web.pages["/"] = agenda(form)
    run = Navigator(lambda site: site.get(f"{web.url}/").items(".e", under="h2"), declared={"city": "Tours"})
    assert shown(run.records(), "title", "start_date", "start_time") == EXPECTED
    assert {one["city"] for one in run.records()} == {"Tours"}


def test_items_may_come_as_html_inside_json(web):
    web.pages["/"] = {"html": agenda("<div class=e><h3>{name}</h3>{day} à {hour}</div>")}
    run = Navigator(lambda site: site.get(f"{web.url}/", html="/html").items(".e"))
    assert shown(run.records(), "title", "start_date", "start_time") == EXPECTED


def test_an_item_keeps_its_document_when_it_moves_or_is_corrected(project, web):
    project.connector("mairie", f'yield from site.get("{web.url}/").items("li")')
    form = "<li><h3>{name}</h3>{day} à {hour}</li>"
    web.pages["/"] = agenda(form)
    project.run("--until", "capture")
    web.pages["/"] = agenda(form, [("Bal", "1 mars 2027", "21h"), (*SHOWS[1][:2], "10h"), SHOWS[0]])
    assert project.run("--until", "capture")["mairie"]["counters"]["new"] == 1
    assert project.rows("select count(*), count(distinct document_id) as documents from captures") == [(4, 3)]
