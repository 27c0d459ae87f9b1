"""A place or a time that only the site around a page gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture.content import Capture, Raw
from glaneur.capture.html import capture_html
from glaneur.datasets.events.entries import Entry, Reply
from glaneur.datasets.events.exam import FIELDS, SEEN, exam
from glaneur.datasets.events.reader import read_with
from glaneur.datasets.events.shown import with_its_place
from glaneur.extract.page_text import PageText
from glaneur.extract.ranking import DECIDES, LEADS
from tests.events.pages import page, values
from tests.events.sites import SITES, menu

DAY = "samedi 6 mars 2027"
THEATRE = '<meta property="og:site_name" content="Théâtre du Gué">'


def text_of(html, url="https://gue.example/brumes"):
    return PageText(capture_html(Raw(html.encode(), url)), SEEN)


def entry(venue=None, town=None, time="20h30", title="Brumes", day="6 mars"):
    return Entry(title, [{"date": day, "time": time}], venue, town, None, [])


def read(text, *entries, weight=DECIDES):
    weights = dict.fromkeys(("kind", *FIELDS), weight) if entries else {}
    reading = read_with(text, Reply(1, entries) if entries else Reply(), weights)
    quotes = (one for record in reading.records for one in record.evidence.values())
    assert all(one["quote"] in text.capture.whole for one in quotes if one["from"] == "text")
    return reading


def flagged(reading):
    return [one.partition(":")[0] for record in reading.records for one in record.flags]


@pytest.mark.parametrize("name", SITES)
def test_a_model_is_shown_the_place_and_time_and_its_answer_is_kept(name):
    url, html, venue, town = SITES[name]
    text = text_of(html, url)
    shown, time = with_its_place(text, text.capture).shown, "20h30" if "20h30" in html else "20:30"
    assert all(words in shown for words in (time, venue, town or ""))
    reading = read(text, entry(venue, town, time))
    assert values(reading, "start_time", "venue", "city") == [("20:30", venue, town)]
    assert not flagged(reading)


@pytest.mark.parametrize("name", SITES)
def test_code_alone_finds_the_same_town(name):
    url, html, _venue, town = SITES[name]
    assert values(read(text_of(html, url)), "start_time", "city") == [("20:30", town)]


@pytest.mark.parametrize(
    "footer",
    [
        "<p>12 rue Haute, Vouvray</p>",
        "<p>12 rue Haute</p><p>Vouvray</p>",
        "<div>37210</div><div>Vouvray</div>",
        "<p>37 210 Vouvray</p>",
        "<p>Vouvray (37210)</p>",
        "<address>Vouvray, France</address>",
        "<nav><a href='/plan'>12 rue Haute - 37210 Vouvray</a></nav>",
        "<p>37210 Vouvray</p></footer><footer><p>Hébergeur</p><p>2 rue Basse, 59100 Roubaix</p>",
        f"<p>{'Un lieu ouvert à tous. ' * 15}Venez 12 rue Haute, 37210 Vouvray. Merci.</p>",
        "<p>Le Théâtre du Gué, une scène à Vouvray</p>",
    ],
)
def test_a_venues_town_is_found_in_any_markup(footer):
    assert values(read(text_of(page(DAY, head=THEATRE, footer=footer))), "city") == [("Vouvray",)]


@pytest.mark.parametrize(
    "footer",
    [
        menu("Sortir à Tours", "Sortir à Blois", "Sortir à Angers"),
        "<p>Avec le soutien de la Ville de Nantes</p>",
        "<p>Salle Paul Bert</p><p>Avenue de Paris</p>",
    ],
)
def test_a_town_that_is_only_mentioned_is_not_the_sites(footer):
    assert values(read(text_of(page(DAY, head=THEATRE, footer=footer))), "city") == [(None,)]


@pytest.mark.parametrize("line", ["Hors les murs : Salle Ravel", "Lieu : Bastberg"])
def test_a_venues_town_is_not_given_to_an_event_that_may_be_elsewhere(line):
    text = text_of(page(DAY, line, head=THEATRE, footer="37210 Vouvray"))
    assert values(read(text), "city") == [(None,)]


def test_a_venues_town_is_flagged_for_another_building_unless_the_model_gives_it():
    text = text_of(page(f"{DAY} à 20h30", "Lieu : Salle Ravel", head=THEATRE, footer="37210 Vouvray"))
    assert flagged(read(text, entry("Salle Ravel"))) == ["city"]
    assert not flagged(read(text, entry("Salle Ravel", "Vouvray")))


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/"><img src="/a.png" alt="Logo de la Mairie de Larçay"></a>',
        '<a href="./"><svg></svg><span class="sr-only">Mairie de Larçay</span></a>',
        '<a href="https://gue.example/" class="logo" title="Mairie de Larçay - Accueil"></a>',
    ],
)
def test_a_logo_names_the_site(link):
    partner = '<a href="https://region.example/"><img src="/r.png" alt="Région Centre"></a>'
    partner += '<a href="/de/"><img src="/de.png" alt="Deutsch"></a>'
    html = page(DAY).replace("<main>", f"<header>{partner}{link}</header><main>")
    assert text_of(html).capture.site_name == "Mairie de Larçay"


def test_a_room_stays_the_venue_on_a_site_that_is_no_venue():
    head = '<meta property="og:site_name" content="Laboratoire des haies">'
    text = text_of(page(f"{DAY} à 20h30", "Amphi B", head=head))
    assert values(read(text, entry("Amphi B")), "venue") == [("Amphi B",)]


def test_two_towns_of_a_site_are_left_to_the_model():
    text = text_of(page(DAY, head=THEATRE, footer=menu("Campus de Pessac", "Campus de Talence")))
    assert with_its_place(text, text.capture).text.endswith("Campus de Pessac - Campus de Talence")
    assert values(read(text), "city") == [(None,)]


def test_a_lesser_model_cannot_give_a_touring_companys_town():
    url, html, venue, _town = SITES["touring"]
    assert values(read(text_of(html, url), entry(venue, "Nantes"), weight=LEADS), "city") == [(None,)]


@pytest.mark.parametrize(
    "box",
    [
        "<div class='footer'><p>Du lundi au vendredi, de 9h à 12h</p></div>",
        "<div class='comments'><p>Lou, 3 mars 2027 à 9h12</p></div>",
        "<div class='post-footer'><p>Publié le 3 janvier 2027 à 9h12</p></div>",
        "<nav><h3><a href='/bal'>Bal</a></h3><p>4 avril 2027 à 9h</p></nav>",
    ],
)
def test_the_hours_of_an_office_a_post_or_a_teaser_stay_out(box):
    assert "9h" not in text_of(page(DAY, f"</p>{box}<p>Fin.")).capture.body


def test_the_exams_pages_are_shown_as_when_the_shipped_results_were_made():
    assert all(with_its_place(PageText(one.page, SEEN), one.page) == one.page for one in exam().pages)


@given(
    st.lists(st.text("aà ÉT-.,|(07©", max_size=30), max_size=6),
    st.from_regex(r"[a-z0-9-]{1,12}", fullmatch=True),
)
def test_surroundings_are_the_pages_words_and_hold_no_figure(lines, host):
    text = text_of(page(DAY, footer="<p>".join(lines)), f"https://{host}.example/")
    spoken = "".join(f"{host}{''.join(lines)}".split())
    assert all("".join(one.split()) in spoken for one in text.capture.surroundings)
    assert not any(map(str.isdigit, "".join(text.capture.surroundings)))
    assert read(text).records


@pytest.mark.parametrize(
    ("quote", "venue"),
    [
        ("12 rue Haute, Salle Ravel", "Salle Ravel"),
        ("Salle B204 - Maison de la recherche", "Maison de la recherche"),
        ("Salle du 14 Juillet", "Salle du 14 Juillet"),
        ("Espace 8 Mai 1945", "Espace 8 Mai 1945"),
        ("12 rue Haute", None),
    ],
)
def test_a_capable_models_venue_is_kept_wherever_its_quote_has_it(quote, venue):
    assert values(read(text_of(page(f"{DAY} à 20h30", quote)), entry(quote)), "venue") == [(venue,)]


@pytest.mark.parametrize(
    ("lines", "quote", "time"),
    [(["20.30"], "20.30", "20:30"), (["20", "h", "30"], "20 h 30", "20:30"), (["20.30 €"], "20.30", None)],
)
def test_a_capable_model_may_call_bare_figures_a_time(lines, quote, time):
    assert values(read(text_of(page(DAY, *lines)), entry(time=quote)), "start_time") == [(time,)]


def test_an_event_that_only_the_model_can_read_is_not_dropped_in_silence():
    text = text_of(page("Bal", f"{DAY} à 20h30", "Loto", "à la Chandeleur", heading="Nos fêtes"))
    reading = read(text, entry(title="Bal"), entry(title="Loto", day="à la Chandeleur", time=None))
    assert (values(reading, "title"), flagged(reading)) == ([("Bal",)], ["series"])


@pytest.mark.parametrize(
    ("day", "town", "fields"),
    [(DAY, "Vouvray", []), ("6 mars 2027", "Vouvray", ["ocr"]), (DAY, "Vouvrav", ["city"])],
)
def test_what_ocr_may_have_misread_is_flagged_unless_something_confirms_it(day, town, fields):
    body = f"Brumes\n{day} à 20h30\n{town}"
    scan = Capture(url="https://gue.example/a.png", heading="Brumes", body=body, text=body, scanned=True)
    assert flagged(read(PageText(scan, SEEN), entry(town=town))) == fields
