"""The pure rules: causes, notices, schedules, addresses and durations."""

import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.cli.alerts import LONGEST_SNOOZE, parse_duration
from glaneur.errors import InputError
from glaneur.monitor.alerts import wording
from glaneur.monitor.alerts.causes import Cause, cause_of
from glaneur.monitor.alerts.channels import configured_channels
from glaneur.monitor.alerts.notices import Incident, notices
from glaneur.monitor.schedule import Schedule
from glaneur.settings import Settings

NOW = datetime(2026, 6, 1, tzinfo=UTC)
moments = st.integers(-400, 100).map(lambda hours: NOW + timedelta(hours=hours))
past = st.integers(0, 400).map(lambda hours: NOW - timedelta(hours=hours))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (
            "/c/a.py, line 5: https://a.fr/x answered HTTP 503.",
            "/c/b.py: https://b.fr answered HTTP 503.",
            True,
        ),
        ("https://a.fr answered HTTP 503.", "https://a.fr answered HTTP 404.", False),
        ("Connector a version 2 has missed `price`.", "Connector b version 12 has missed `price`.", True),
        ("Connector a version 2 has missed `price`.", "Connector b version 2 has missed `venue`.", False),
        ("S3 at http://s3: timeout.", "S3 at http://s3: connection refused.", True),
        ("It broke. Last good blob: blobs/ab12.", "It broke.", True),
    ],
)
def test_a_symptom_leaves_out_what_is_particular_to_its_site(one, other, same):
    causes = [cause_of("failed_run", site, site, text, False) for site, text in (("a", one), ("b", other))]
    assert (causes[0].symptom == causes[1].symptom) == same


@st.composite
def incidents(draw):
    found = []
    for number in range(1, draw(st.integers(1, 8))):
        announced = draw(st.none() | past)
        found.append(
            Incident(
                *(number, "failed_run", "", f"site{number}", ""),
                Cause(draw(st.sampled_from("xy")), draw(st.sampled_from((None, "ours", "a.fr")))),
                opened_at=draw(past),
                due_at=draw(moments),
                closed_at=announced and draw(st.none() | past),
                announced_at=announced,
                leader_id=announced and draw(st.integers(1, 2)),
                named_at=announced and draw(st.none() | past),
                flapping=draw(st.booleans()),
                acknowledged_at=draw(st.none() | past),
                snoozed_until=draw(st.none() | moments),
            )
        )
    return found


@given(incidents())
def test_each_incident_that_is_due_is_announced_and_none_is_in_two_notices(found):
    told = [(notice.topic, incident) for notice in notices(found, NOW) for incident in notice.incidents]
    assert len({incident.id for _, incident in told}) == len(told)
    due = {i for i in found if not i.announced_at and i.due_at <= NOW and not i.is_snoozed(NOW)}
    assert {incident for topic, incident in told if topic in ("alert", "joining")} == due
    assert all((topic == "recovery") == bool(incident.closed_at) for topic, incident in told)


@given(incidents())
def test_in_the_end_every_recovery_is_told_and_all_that_is_unacknowledged_is_recalled(found):
    told = {incident for notice in notices(found, NOW + timedelta(days=30)) for incident in notice.incidents}
    assert {i for i in found if i.closed_at or not i.acknowledged_at} <= told


@given(st.sampled_from(("2026-03-28", "2026-10-24", "2026-06-01")), st.integers(0, 4), st.integers(0, 59))
def test_a_nightly_site_is_due_once_a_night_when_the_clocks_change_too(day, hour, minute):
    schedule = Schedule(f"{minute} {hour} * * *", "Europe/Paris")
    due = schedule.next_after(datetime.fromisoformat(f"{day}T12:00Z"))
    assert timedelta(hours=23) <= schedule.next_after(due + timedelta(seconds=5)) - due <= timedelta(hours=25)


@given(
    st.lists(
        st.from_regex(r"[a-z]{3,6}://[a-z]{1,5}(\?to=a@b\.fr,c@d\.fr&name=A B)?", fullmatch=True), unique=True
    ),
    st.sampled_from((" ", ",", ", ", "\n", " ; ")),
)
def test_addresses_are_split_whatever_separates_them(urls, separator):
    settings = Settings(alert_urls=separator.join(urls))
    assert [channel.url for channel in configured_channels(settings)] == urls


@given(st.text() | st.from_regex(r"[0-9]{1,8}[mhdw]", fullmatch=True))
def test_a_duration_is_within_its_limit_or_refused(text):
    try:
        span = parse_duration(text)
    except InputError:
        return
    assert timedelta(0) < span <= LONGEST_SNOOZE


def test_both_languages_have_every_phrase():
    words = tomllib.loads(Path(wording.__file__).with_suffix(".toml").read_text("utf-8"))
    assert words["en"].keys() == words["fr"].keys()
    assert words["en"]["kinds"].keys() == words["fr"]["kinds"].keys()
