import io
import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import vobject
from hypothesis import example, given
from hypothesis import strategies as st

from glaneur import icalendar
from glaneur.datasets.events.exports.ical import write_calendar
from glaneur.errors import InputError
from glaneur.publish.export import Item
from tests.formats.calendars import calendar, event
from tests.navigator import NOW, Navigator, shown
from tests.project import shared_feed

PARIS = ";TZID=Europe/Paris:"
CUSTOM = (
    "BEGIN:VTIMEZONE\r\nTZID:Customized Time Zone\r\nBEGIN:STANDARD\r\nDTSTART:16010101T000000\r\n"
    "TZOFFSETFROM:{0}\r\nTZOFFSETTO:{0}\r\nEND:STANDARD\r\nEND:VTIMEZONE"
)


@pytest.fixture
def feed(web):
    def read(body, now=NOW, **options):
        web.pages["/a.ics"] = body
        return Navigator(lambda site: icalendar(site, f"{web.url}/a.ics"), now, **options)

    return read


def test_a_rule_keeps_its_local_hour_less_its_exceptions_and_with_its_changes(feed):
    weekly = event(
        DTSTART=PARIS + "20270319T203000", RRULE="FREQ=WEEKLY;COUNT=4", EXDATE=PARIS + "20270326T203000"
    )
    moved = event(
        RECURRENCE_ID=PARIS + "20270409T203000", DTSTART=PARIS + "20270410T180000", SUMMARY="Finale"
    )
    assert shown(feed(calendar(moved, weekly)).records(), "title", "start_date", "start_time") == [
        ("Concert", "2027-03-19", "20:30"),
        ("Concert", "2027-04-02", "20:30"),
        ("Finale", "2027-04-10", "18:00"),
    ]


def test_a_rule_without_end_moves_on_with_the_months(feed):
    body = calendar(event(DTSTART=PARIS + "20100105T203000", RRULE="FREQ=MONTHLY"))
    now, later = feed(body), feed(body, datetime(2027, 2, 2, tzinfo=UTC))
    assert shown(now.records(), "start_date")[::13] == [("2026-12-05",), ("2028-01-05",)]
    assert later.records()[-1]["start_date"] == "2028-02-05"
    assert now.things[0].content_hash != later.things[0].content_hash


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (";VALUE=DATE:20270305", ";VALUE=DATE:20270306", ("2027-03-05", None, None)),
        (";VALUE=DATE:20270305", ";VALUE=DATE:20270308", ("2027-03-05", None, "2027-03-07")),
        ("20270705T183000Z", None, ("2027-07-05", "20:30", None)),
        ("20270705T183000", "20270705T100000", ("2027-07-05", "18:30", None)),
        ("20270705T183000", None, ("2027-07-05", "18:30", None)),
        (";TZID=GMT Standard Time:20270705T183000", None, ("2027-07-05", "19:30", None)),
    ],
)
def test_times_are_told_at_the_place(feed, start, end, expected):
    records = feed(calendar(event(DTSTART=start, DTEND=end)), timezone="Europe/Paris").records()
    assert shown(records, "start_date", "start_time", "end_date") == [expected]


def test_two_calendars_may_give_one_name_to_different_zones(feed):
    show = event(DTSTART=";TZID=Customized Time Zone:20270305T120000")
    runs = [feed(calendar(CUSTOM.format(offset), show), timezone="UTC") for offset in ("+0100", "-0500")]
    assert [run.records()[0]["start_time"] for run in runs] == ["11:00", "17:00"]


def test_events_that_share_a_uid_or_lack_one_stay_apart_and_old_versions_do_not(feed):
    same = [event(SUMMARY=name) for name in "ABC"]
    versions = [event(UID="v", SUMMARY=f"V{n}", SEQUENCE=n) for n in (10, 9)]
    run = feed(calendar(*same, *versions, event(UID=None, SUMMARY="D"), event(UID="p", CLASS="PRIVATE")))
    assert [one["title"] for one in run.records()] == ["A", "B", "C", "V10", "D"]
    assert len({entry.key for entry in run.things}) == 6


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ({"DTSTART": "tomorrow"}, "DTSTART"),
        ({"DTSTART": None}, "no DTSTART"),
        ({"DTSTART": ";TZID=Somewhere:20270305T120000"}, "'Somewhere'"),
        ({"RRULE": "FREQ=SECONDLY"}, "limit"),
        ({"RRULE": "FREQ=DAILY;INTERVAL=0"}, "INTERVAL"),
        ({"RRULE": "FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30"}, "matches no day"),
        ({"RRULE": "FREQ=DAILY;INTERVAL=7;BYDAY=MO;COUNT=3"}, "matches no day"),
    ],
)
def test_a_broken_event_is_named_by_line_and_spares_the_others(imported, broken, message):
    records, problems = imported(calendar(event(), event(UID="two", **broken)))
    assert len(records) == 1
    assert message in problems[8]


@pytest.mark.parametrize(
    ("body", "message"),
    [("<html>", "Expected an iCalendar"), (calendar(event())[:-9], "cut short"), (calendar(), "VEVENT")],
)
def test_what_is_not_a_whole_calendar_lists_nothing(feed, body, message):
    assert message in str(feed(body).error)


@pytest.mark.parametrize(
    ("name", "series", "known"),
    [
        ("google_hulme", 136, ("Easy Rhythms Circuits Class", "2017-02-02", "12:00")),
        ("outlook_zion_centre", 24, ("Hypnotherapy", "2018-04-04", "09:30")),
        ("teamup", 25, ("Guild Quay Weekend", "2019-08-24", None)),
        ("wp_events_manager_birch", 50, ("YOGA", "2023-09-20", "18:30")),
        ("tribe_clihtf", 30, ("Outreach Meeting", "2024-05-09", "08:30")),
        ("ai1ec_fablab_cottbus", 28, ("Vom physikalische Ereignis zum Datensatz", "2018-10-20", "13:00")),
        ("eventful_floating", 15, ("iMovie and iDVD Workshop", "2008-07-03", "15:00")),
    ],
)
def test_real_calendars_are_read(feed, name, series, known):
    run = feed(shared_feed(f"ical/{name}.ics"), datetime(2018, 7, 4, tzinfo=UTC))
    assert len({entry.key for entry in run.things}) == series
    assert known in shown(run.records(), "title", "start_date", "start_time")


def test_one_occurrence_of_a_real_series_is_cancelled(feed):
    records = feed(shared_feed("ical/thunderbird_cancelled_instance.ics")).records()
    assert [one["status"] for one in records] == ["scheduled", "cancelled", "scheduled"]


def test_uids_that_change_with_each_request_make_no_new_documents(project, web):
    project.connector("hall", f'yield from icalendar(site, "{web.url}/a.ics")')
    file = project.settings.connectors / "hall.py"
    file.write_text("from glaneur import icalendar\n" + file.read_text())
    for night, hour in enumerate(("20", "20", "21")):
        shows = [("Hamlet", "19"), ("Macbeth", hour)]
        web.pages["/a.ics"] = calendar(
            *(
                event(
                    UID=f"{name}{night}",
                    DTSTAMP=f"2027010{night + 1}T000000Z",
                    SUMMARY=name,
                    DTSTART=f"20310305T{at}0000",
                )
                for name, at in shows
            )
        )
        counters = project.run("--until", "extract")["hall"]["counters"]
        assert (counters["new"], counters["records"]) == [(2, 2), (0, 0), (0, 1)][night]


@given(st.integers(0, 230), st.text("\r\n ;:=,0T9Z-é\0", max_size=4))
def test_a_damaged_calendar_gives_records_or_a_clear_error(imported, at, noise):
    body = calendar(event(RRULE="FREQ=WEEKLY;COUNT=2;BYDAY=FR", DURATION="PT2H", GEO="1;2", URL="/a"))
    with suppress(InputError):
        records, _ = imported(body[:at] + noise + body[at + 1 :])
        assert all(one["title"] for one in records)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("opening", ["BEGIN:VEVENT", "begin:vevent", "BEGIN:VEV\r\n ENT"])
def test_the_limit_on_events_holds_however_they_are_written(imported, monkeypatch, encoding, opening):
    def written(count):
        events = (event(UID=number).replace("BEGIN:VEVENT", opening) for number in range(count))
        return calendar(*events).encode(encoding)

    monkeypatch.setattr("glaneur.capture.ical.MAX_EVENTS", 3)
    assert len(imported(written(3))[0]) == 3
    monkeypatch.setattr("icalendar.Calendar.from_ical", lambda *_, **__: pytest.fail("It was parsed."))
    with pytest.raises(InputError, match="limit of 3 events"):
        imported(written(4))


def exported(record):
    item = Item(record | {"id": "1", "sources": [], "field_sources": None})
    item.version, item.published_at = 1, NOW
    write_calendar([item], out := io.StringIO())
    return out.getvalue()


@given(st.text("aN n\\;,é", min_size=1).map(lambda text: f"Rock{text}x".replace(" ", "-")))
@example("Rock\\Noise")
def test_a_text_survives_an_export_and_an_import(imported, text):
    [record], _ = imported(json.dumps({"title": text, "start": "2027-03-05", "venue": text}))
    assert vobject.readOne(written := exported(record)).vevent.summary.value == text
    assert imported(written)[0][0]["title"] == text


@pytest.mark.parametrize("zone", ["Europe/Paris", "Europe/London"])
@pytest.mark.parametrize(("start", "end"), [("0030", "0115"), ("0130", "0300"), ("0000", "0045")])
def test_a_moment_in_the_hour_that_autumn_repeats_is_exported_as_it_came(imported, zone, start, end):
    stamps = {"DTSTART": f"20271031T{start}00Z", "DTEND": f"20271031T{end}00Z"}
    [record], _ = imported(calendar(event(**stamps)), zone)
    assert all(f"{name}:{stamp}" in exported(record) for name, stamp in stamps.items())
