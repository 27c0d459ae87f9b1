import json

import pytest

from glaneur.store.blobs import Blobs

HEADER = "Titre;Date;Lieu;Tarif"
HAMLET, BAL = "Hamlet;5 mars 2031 à 20h30;Théâtre;12 €", "Bal;12 mars 2031;Halle;gratuit"


@pytest.fixture
def load(project, tmp_path):
    def run(*rows, name="agenda.csv", options=("--until", "check"), status=0):
        (tmp_path / name).write_text("\n".join(rows), encoding="utf-8")
        return project.glaneur("import", str(tmp_path / name), "--json", *options, status=status)

    return run


def counters(result, *names):
    return [tuple(run["counters"][name] for name in names) for run in json.loads(result.stdout)["runs"]]


def test_a_newer_copy_updates_the_published_items_and_keeps_their_ids(project, load):
    load(HEADER, HAMLET, BAL, options=("--timezone", "Europe/Paris"))
    before = project.export("events")
    assert [(one["title"], one["start_time"], one["price_min"]) for one in before] == [
        ("Hamlet", "20:30", 12),
        ("Bal", None, 0),
    ]
    result = load(HEADER, BAL, HAMLET.replace("20h30", "21h"), name="agenda (1).csv", options=())
    after = project.export("events")
    assert counters(result, "new", "changed", "model_calls") == [(0, 1, 0)]
    assert [one["id"] for one in after] == [one["id"] for one in before]
    assert (after[0]["start_time"], after[0]["timezone"], after[0]["sources"][0]["site"]) == (
        "21:00",
        "Europe/Paris",
        "agenda",
    )


@pytest.mark.parametrize("stem", ["Agenda", "Fêtes 2031"])
def test_a_second_download_updates_the_site_of_the_first(load, stem):
    load(HEADER, HAMLET, name=f"{stem}.csv", options=("--until", "list"))
    again = load(HEADER, HAMLET, BAL, name=f"{stem} (1).csv", options=("--until", "list"))
    assert counters(again, "new") == [(1,)]


def test_rows_go_to_the_sites_that_they_name_under_their_own_ids(project, load):
    rows = [
        json.dumps({"id": 1, "source": source, "title": "Bal", "start": "2031-03-05"})
        for source in ("a", "b.org")
    ]
    load(*rows, name="all.jsonl")
    assert project.rows("select site, key from documents order by site") == [("a", "1"), ("b_org", "1")]
    assert counters(load(*rows, name="all.jsonl"), "new", "records") == [(0, 0), (0, 0)]


def test_a_row_that_breaks_is_reported_and_has_not_left(project, load):
    load(HEADER, HAMLET, BAL)
    assert "agenda.csv, line 3: 'bientôt'" in load(HEADER, HAMLET, "Bal;bientôt;;", status=1).stderr
    assert project.column("select coverage from listings order by run_id") == ["window", "partial"]
    assert project.current("title") == ["Bal", "Hamlet"]


def test_a_run_takes_up_what_an_import_left_and_only_then_are_images_asked_for(project, load, web):
    load(
        f"{HEADER};Image",
        f"{HAMLET};{web.url}/poster.png",
        options=("--until", "list", "--timezone", "Asia/Tokyo"),
    )
    project.run("--until", "extract")
    load(f"{HEADER};Image", f"{HAMLET};{web.url}/poster.png")
    assert project.current("timezone") == ["Asia/Tokyo"]
    assert project.column("select url from images where tries_left > 0 and fetch_id is null") == [
        f"{web.url}/poster.png"
    ]
    assert project.count("fetches where purpose = 'image'") == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "has a connector"),
        (("--site", "../x"), "letters, digits"),
        (("--timezone", "Paris"), "Europe/Paris"),
    ],
)
def test_a_wrong_site_or_zone_is_refused_before_anything_is_kept(project, load, options, message):
    project.connector("agenda", "yield from ()")
    assert message in load(HEADER, HAMLET, options=options, status=2).stderr
    assert project.count("runs") == 0


def test_a_file_past_the_limit_is_refused(project, tmp_path):
    with (tmp_path / "vast.csv").open("wb") as file:
        file.truncate(100_000_001)
    assert "limit of 100 MB" in project.glaneur("import", str(tmp_path / "vast.csv"), status=2).stderr


@pytest.mark.parametrize(
    ("limit", "name", "lines", "said"),
    [
        ("capture.rows.MAX_ROWS", "a.csv", [HEADER, *[BAL] * 7], "limit of 6 rows"),
        ("capture.rows.MAX_ROWS", "a.jsonl", ["{}"] * 7, "limit of 6 rows"),
        ("capture.rows.MAX_CELLS", "a.csv", [HEADER, BAL, BAL], "limit of 6 values"),
        ("capture.rows.MAX_CELLS", "a.jsonl", ['{"a": [1, 2, 3, 4, 5, 6, 7]}'], "limit of 6 values"),
        ("capture.rows.MAX_CELLS", "a.csv", [HEADER, "\n" * 7], "limit of 6 lines"),
        ("capture.rows.MAX_CELLS", "a.csv", ["title,start", *['a","'] * 5], "Too many quotes"),
        ("capture.ical.MAX_EVENTS", "a.ics", ["BEGIN:VCALENDAR", *["BEGIN:VEVENT"] * 7], "limit of 6 events"),
    ],
)
def test_a_small_file_that_holds_too_much_is_refused(load, monkeypatch, limit, name, lines, said):
    monkeypatch.setattr(f"glaneur.{limit}", 6)
    assert said in load(*lines, name=name, status=2).stderr


def test_a_file_of_many_sources_is_sent_to_the_bucket_once(load, monkeypatch):
    sent, put = [], Blobs.put
    monkeypatch.setattr(Blobs, "put", lambda blobs, body: sent.append(body) or put(blobs, body))
    result = load(f"{HEADER};source", f"{HAMLET};one", f"{BAL};two", options=("--until", "capture"))
    assert (counters(result, "new"), len(sent)) == ([(1,), (1,)], 1)
