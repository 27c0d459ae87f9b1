"""Implausible values, the words of a hold, and the Data Docs."""

import json
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from glaneur.messages import joined
from glaneur.quality import bounds, reports
from tests.web import Reply

MARKUP = '<img src="/seen.png"><b>$column</b>'


def event(number, days=None, **more):
    day = datetime.now(UTC).date() + timedelta(days=days or 20 + number)
    return {"id": number, "title": f"Show {number}", "start_date": f"{day} 20:00:00", "cost": "9 €", **more}


@pytest.fixture
def events(project, web):
    events = [event(number) for number in range(12)]
    web.pages["/"] = {"events": events}
    body = f'yield from site.get("{web.url}").entries("/events", key="id", format="the_events_calendar")'
    project.connector("hall", body, 'version=12, timezone="Europe/Paris"')
    project.check()
    return events


def held(project):
    assert project.check(status=1)["hall"]["verdict"] == "held"
    (message,) = project.column("select message from incidents where closed_at is null")
    return message


def report(project, name):
    where = {"Bucket": project.settings.s3_bucket, "Key": f"reports/quality/{name}"}
    return project.workspace.blobs.client.get_object(**where)["Body"].read().decode()


def test_a_hold_states_the_change_with_both_blobs_and_the_command(project, events):
    for one in events[1:]:
        del one["cost"]
    events[0]["title"] = "Edited"
    message = held(project)
    assert re.search(r"connector hall version 12 has missed `price_min` since [\d :-]+ UTC", message)
    assert "(100% before, 8% now)" in message
    good, bad = project.column("select sha256 from fetches order by id")
    assert f"Last good blob: blobs/{good}" in message
    assert f"First bad blob: blobs/{bad}" in message
    assert "`glaneur release hall`" in message
    filled = "select documents, filled from run_fields where field = 'price_min' order by run_id"
    assert project.rows(filled) == [(12, 12), (12, 1)]

    events[1]["title"] = "Edited too"
    assert f"First bad blob: blobs/{bad}" in held(project)


def test_a_field_lost_one_new_entry_at_a_time_is_held_and_a_release_teaches_the_change(project, events):
    for number in range(20, 24):
        events.append(event(number, cost=""))
        project.check()
    events.append(event(24, cost=""))
    first_bad = project.column("select sha256 from fetches order by id")[1]
    assert f"First bad blob: blobs/{first_bad}" in held(project)
    project.rows("update runs set verdict = 'accepted', released_at = now() where verdict = 'held'")
    events += [event(number, cost="") for number in range(30, 40)]
    assert project.check()["hall"]["verdict"] == "accepted"


@pytest.mark.parametrize(
    ("days", "words"), [(365, "within 60 days of the date that they had"), (-4000, "dates should be near")]
)
def test_dates_far_off_are_held(project, events, days, words):
    events[:] = [event(number, 20 + number + days) for number in range(12)]
    assert words in held(project)


def test_a_series_a_launch_and_one_odd_date_hold_nothing(project, events):
    events += [event(number, title="Weekly class") for number in range(20, 28)]
    project.check()
    events += [event(number, 200 + number) for number in range(100, 160)]
    project.check()
    events.append(event(200, 4000))
    assert project.check()["hall"]["verdict"] == "accepted"
    assert project.rows("select critical from check_results where not success") == [(False,)]
    (warning,) = project.column("select message from log_lines where level = 'warning'")
    assert "no date should be far" in warning
    assert project.count("incidents") == 0


def test_a_suite_that_names_an_unknown_parameter_says_which(project, web):
    web.pages["/"] = {"notices": [{"id": 1, "reference": "N1"}]}
    project.notice_feed("town", web.url)
    suite = project.settings.datasets / "notices" / "suite.json"
    suite.write_text(suite.read_text().replace("share_with_subject", "share_with_topic"))
    assert "'share_with_topic'" in project.check(status=1)["town"]["errors"][0]


def test_a_failed_listing_is_dated_with_its_blobs(project, events, web):
    from glaneur.quality.onset import listing_change

    with project.workspace.database() as db:
        assert listing_change(db, "hall") == []
        for text in ("one", "two"):
            web.pages["/"] = Reply(json.dumps({"data": text}))
            project.check(status=1)
        good, bad, _ = project.column("select sha256 from fetches order by id")
        assert re.fullmatch(
            rf"Connector hall version 12 has failed to list since .* blobs/{good} .* blobs/{bad} .*",
            str(joined(listing_change(db, "hall"))),
        )


def test_data_docs_need_no_other_host_and_show_collected_text_as_text(project, events, web):
    for one in events:
        one["title"] = MARKUP.replace("<", "&lt;")
    assert "the same `title`" in held(project)
    (title,) = set(project.column("select fields ->> 'title' from records where reading_id > 12"))
    # The reader strips tags, which a user's own dataset need not do.
    project.rows(
        "update check_results set details = replace(details::text, %s, %s)::jsonb",
        json.dumps(title)[1:-1],
        json.dumps(MARKUP)[1:-1],
    )
    with project.workspace.database() as db:
        reports.write_docs(db, project.workspace, "hall")
    web.pages |= {f"/{name}": report(project, name) for name in ("index.html", "sites/hall.html")}
    asked = []

    def only_ours(route):
        asked.append(route.request.url)
        return route.continue_() if route.request.url.startswith(web.url) else route.abort()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route("**/*", only_ours)
        page.goto(f"{web.url}/index.html")
        assert "Failed" in page.inner_text("tr:has(a)")
        page.click("text=hall")
        row = page.inner_text("tr:has-text('the same title')")
        assert page.locator("img, b").count() == 0
    assert "Failed" in row
    assert MARKUP in row
    assert asked == [f"{web.url}/index.html", f"{web.url}/sites/hall.html"]

    events[:] = [event(number) for number in range(12)]
    project.check()
    assert "Passed</span>" in report(project, "index.html")
    assert "seen.png" in report(project, "sites/hall.html"), "the last failure stays on the page"
    with project.workspace.database() as db:
        reports.forget_values(db, project.workspace, "hall")
    assert "seen.png" not in report(project, "sites/hall.html") + str(project.rows("table check_results"))
    listed = project.workspace.blobs.client.list_objects_v2(
        Bucket=project.settings.s3_bucket, Prefix="reports/quality/"
    )
    assert listed["KeyCount"] == 2


def test_data_docs_are_in_the_language_and_time_zone_of_the_settings(project, events):
    project.environment |= {"GLANEUR_LANGUAGE": "fr", "GLANEUR_TIMEZONE": "Asia/Kolkata"}
    for one in events:
        one["title"] = "Agenda"
    held(project)
    (started,) = project.column("select max(started_at) at time zone 'Asia/Kolkata' from runs")
    index, page = report(project, "index.html"), report(project, "sites/hall.html")
    assert f"{started:%Y-%m-%d %H:%M}" in index
    assert f"Dernier contrôle\xa0: collecte 2, {started:%Y-%m-%d %H:%M} Asia/Kolkata" in page
    assert "les événements ne devraient pas tous avoir le même titre" in page
    assert "Hors attente\xa0: 12 sur 12" in page
    assert "Par exemple\xa0: Agenda" in page
    assert not re.search(r"\b(should|must|Passed|Failed|unexpected)\b", index + page)


@given(st.lists(st.integers(0, 10_000), min_size=1, max_size=14), st.floats(0, 1), st.booleans())
def test_a_listing_as_large_as_any_before_passes_whatever_its_paging(sizes, upcoming, lost_paging):
    assert 0 <= bounds.fewest_listed(sizes, int(sizes[0] * upcoming), lost_paging) <= max(sizes)


def test_a_steady_site_or_one_that_lost_its_paging_may_shrink_less():
    assert bounds.fewest_listed([40], 40) == 20
    assert bounds.fewest_listed([40] * 7, 40) == 30
    assert bounds.fewest_listed([40, 60] * 4, 40) == 20
    assert bounds.fewest_listed([24], 24, lost_paging=True) == 22


@given(st.lists(st.integers(-5000, 5000), min_size=5), st.lists(st.integers(-9000, 9000)))
def test_the_usual_date_and_all_that_were_released_are_plausible(usual, vouched):
    earliest, latest = bounds.plausible_days(usual, vouched)
    assert all(earliest < day < latest for day in (sorted(usual)[len(usual) // 2], *vouched))


def test_a_held_event_that_has_left_the_listing_does_not_keep_the_alert_open(project, events):
    events[:] = [event(number, cost="") for number in range(12)]
    held(project)
    events[:] = [event(number) for number in range(1, 12)]
    project.check()
    assert project.column("select kind from incidents where closed_at is null") == []
