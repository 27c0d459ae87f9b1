"""Sites that are queried by date: nights, days off and backfills."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.web import Reply

TODAY = datetime.now(UTC).date()
# The tests count days back from today, so its date must not change while they run.
ZONE = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"
EACH_DAY = """\
for day in site.days():
    yield from site.get(f"{url}/{{day}}").entries("", key="id", format="json")"""
AS_RANGE = """\
first, last = site.interval.first_day, site.interval.last_day
yield from site.get(f"{url}/{{first}}/{{last}}").entries("", key="id", format="json")"""
LINKS = """\
for day in site.days():
    yield from site.get(f"{url}/{{day}}").json_links("", url="id", format="json")"""


def ago(days):
    return str(TODAY - timedelta(days=days))


class Gazette:
    def __init__(self, project, web):
        self.project, self.web = project, web
        web.pages.update({f"/{ago(days)}": [] for days in range(100)})
        self.install(EACH_DAY)

    def install(self, body, overlap=1):
        options = f'version=1, dataset="notices", by_date=True, overlap_days={overlap}, timezone="{ZONE}"'
        self.project.connector("gazette", body.format(url=self.web.url), options)

    def notice(self, days, name, subject="First", path=None):
        self.web.pages[path or f"/{ago(days)}"] = [{"id": name, "reference": name, "subject": subject}]

    def asked(self):
        return [(TODAY - datetime.fromisoformat(path[1:11]).date()).days for path in self.web.asked()]

    def backfill(self, oldest, newest, status=0):
        return self.project.check("--since", ago(oldest), "--before", ago(newest - 1), status=status)

    def pass_days(self, days):
        """Make all that was asked so far that much older."""
        shift = ", ".join(f"{name} = {name} - %s" for name in ("starts", "ends", "asked_at"))
        self.project.rows(f"update windows set {shift}", *[timedelta(days=days)] * 3)
        self.web.asked()


@pytest.fixture
def gazette(project, web):
    return Gazette(project, web)


def test_a_new_site_starts_with_yesterday_and_the_overlap_and_empty_days_need_no_check(project, gazette):
    run = project.check()["gazette"]

    assert gazette.asked() == [0, 1, 2]
    assert (run["status"], run["verdict"]) == ("success", "accepted")
    assert project.column("select name from steps where name = 'check'") == []


def test_one_run_covers_the_days_off_and_late_arrivals_before_them(project, gazette):
    project.check()
    gazette.pass_days(40)
    gazette.notice(41, "late")
    gazette.notice(5, "recent")

    project.check()
    assert gazette.asked() == list(range(42))
    assert project.column("select key from documents order by id") == ["recent", "late"]

    project.check()
    assert gazette.asked() == [0, 1, 2]
    assert project.current("reference") == ["late", "recent"]


def test_a_failed_first_night_leaves_no_hole(project, web, gazette):
    web.pages[f"/{ago(0)}"] = Reply(status=404)
    project.check(status=1)
    gazette.pass_days(6)
    web.pages[f"/{ago(0)}"] = []

    project.check()

    assert gazette.asked() == list(range(9))


def test_a_catch_up_that_fails_keeps_the_windows_that_it_finished(project, web, gazette):
    project.check()
    gazette.pass_days(40)
    web.pages[f"/{ago(35)}"] = Reply(status=404)
    assert project.check(status=1)["gazette"]["status"] == "partial"
    web.asked()
    web.pages[f"/{ago(35)}"] = []

    project.check()

    assert gazette.asked() == [0, 1, 2, *range(31, 42)]


def test_a_night_leaves_out_what_a_backfill_filled_and_all_before_the_first_night(project, gazette):
    project.check()
    gazette.pass_days(12)
    gazette.backfill(10, 5)
    gazette.backfill(90, 90)
    assert gazette.asked() == [*range(5, 11), 90]

    project.check()

    assert gazette.asked() == [*range(5), 11, 12, 13]


def test_a_long_range_is_a_run_a_month_the_newest_first(project, gazette):
    runs = project.json("run", "--until", "check", "--since", ago(70))["runs"]

    assert gazette.asked() == list(range(71))
    assert len(runs) == 3
    assert set(project.column("select kind from runs")) == {"backfill"}


def test_an_older_day_never_overwrites_a_newer_one(project, gazette):
    gazette.notice(20, "a", "Newest")
    gazette.notice(21, "a", "Older")
    gazette.backfill(25, 15)
    gazette.backfill(21, 21)

    assert project.current("subject") == ["Newest"]


def test_nor_does_an_older_range_but_a_row_revised_in_place_is_taken(project, gazette):
    gazette.install(AS_RANGE)
    gazette.notice(0, "a", "Newest", f"/{ago(20)}/{ago(20)}")
    gazette.notice(0, "a", "Older", f"/{ago(21)}/{ago(21)}")
    gazette.notice(0, "a", "Revised", f"/{ago(30)}/{ago(20)}")
    gazette.backfill(20, 20)
    gazette.backfill(21, 21)
    assert project.current("subject") == ["Newest"]

    gazette.backfill(30, 20)

    assert project.current("subject") == ["Revised"]


def test_a_failed_backfill_neither_freezes_the_site_nor_raises_an_alert(project, web, gazette):
    web.pages[f"/{ago(50)}"] = "<html>Not an index</html>"

    for _ in range(2):
        assert gazette.backfill(50, 50, status=1)["gazette"]["status"] == "failed"

    assert project.rows("select frozen_version, doubts from sites") == [(None, 0)]
    assert project.rows("select kind from incidents where site is not null") == []


def test_a_backfill_withdraws_nothing_and_a_night_tries_its_failed_documents_again(project, web, gazette):
    gazette.install(LINKS)
    web.pages[f"/{ago(50)}"] = [{"id": "/a"}, {"id": "/b"}]
    web.pages["/a"] = {"reference": "a", "subject": "Kept"}
    gazette.backfill(50, 50, status=1)
    del web.pages["/a"]
    for _ in range(3):
        project.check("--since", ago(50), "--before", ago(49), "--revisit", status=1)
    assert project.current("reference") == ["a"]

    web.pages["/b"] = {"reference": "b", "subject": "Late"}
    project.rows("update documents set due_at = now() where url like '%/b'")
    project.check()

    assert project.current("reference") == ["a", "b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("present", "--since", ago(3)), "only its present state"),
        (("--since", ago(-2)), "--since must be a day from"),
        (("--since", "0001-01-01"), "--since must be a day from"),
        (("--since", ago(3), "--before", ago(3)), "--before must be later"),
        (("--before", ago(3)), "--before needs --since"),
    ],
)
def test_a_range_that_cannot_be_collected_is_refused(project, web, gazette, arguments, message):
    project.notice_feed("present", web.url)

    assert message in project.glaneur("run", *arguments, status=2).stderr
    assert web.asked() == []
