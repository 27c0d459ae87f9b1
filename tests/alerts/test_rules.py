"""The pure rules: causes, notices, schedules, addresses and durations."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.cli.alerts import LONGEST_SNOOZE, parse_duration
from glaneur.errors import InputError
from glaneur.messages import Message, joined, quote
from glaneur.monitor.alerts.causes import OURS, Cause, Trouble, causes_of
from glaneur.monitor.alerts.channels import configured_channels
from glaneur.monitor.alerts.notices import Incident, notices
from glaneur.monitor.schedule import Schedule
from glaneur.settings import Settings
from glaneur.storage_errors import s3_failed
from glaneur.store.incident_symptoms import same_symptom, symptom
from tests.alerts.platform import answered, at_line

NOW = datetime(2026, 6, 1, tzinfo=UTC)
moments = st.integers(-400, 100).map(lambda hours: NOW + timedelta(hours=hours))
past = st.integers(0, 400).map(lambda hours: NOW - timedelta(hours=hours))


def missed(site, version, field):
    connector = Message("connector_version", "{site} version {version}", site=site, version=version)
    return Message("missed", "Connector {connector} has missed `{field}`.", connector=connector, field=field)


def s3(cause):
    return s3_failed("http://s3.example", "glaneur", cause).message


def causes(one, other):
    return causes_of([Trouble("failed_run", "a", "a", one), Trouble("failed_run", "b", "b", other)])


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (at_line("a", 5, answered("https://a.example/x")), answered("https://b.example"), True),
        (answered("https://a.example"), answered("https://a.example", 404), False),
        (missed("a", 2, "price"), missed("b", 12, "price"), True),
        (missed("a", 2, "price"), missed("b", 2, "venue"), False),
        (s3("timeout"), s3("connection refused"), True),
        (
            joined([missed("a", 1, "price"), quote("Last good blob: blobs/ab12.")]),
            missed("b", 1, "price"),
            True,
        ),
        (quote("a has 3 rows at https://a.example/x."), quote("b has 14 rows at https://b.example."), True),
        (quote("It is red."), quote("It is green."), False),
        (quote(answered("https://a.example")), answered("https://b.example"), True),
        (quote(answered("https://a.example", 404)), answered("https://b.example"), False),
    ],
)
def test_a_symptom_leaves_out_what_is_particular_to_its_site(one, other, same):
    first, second = causes(one, other)
    assert (first.symptom == second.symptom) == same


def test_the_origin_is_our_service_or_network_or_else_the_host_that_failed():
    offline = Message("no_network", "{url} did not answer.", url="https://a.example")
    found = causes(at_line("a", 5, offline), at_line("b", 5, answered("https://b.example:81/x")))
    assert [cause.origin for cause in found] == [OURS, "b.example:81"]
    assert causes(quote(s3("timeout")), s3("timeout")) == [Cause("s3", OURS)] * 2


@given(
    st.text(), st.integers(1, 999), st.integers(400, 599), st.from_regex(r"[a-z0-9/]{0,20}", fullmatch=True)
)
def test_a_symptom_depends_on_no_wording_and_survives_storage(template, line, status, path):
    reworded = Message("http_status", template, url=f"https://b.example/{path}", status=status)
    stored = Message.load(at_line("b", line, reworded).stored())
    assert symptom(stored, "b") == symptom(answered("https://a.example", status), "a")
    assert not same_symptom(stored, answered("https://b.example", status + 1), "b")


@st.composite
def incidents(draw):
    found = []
    for number in range(1, draw(st.integers(1, 8))):
        announced = draw(st.none() | past)
        found.append(
            Incident(
                *(number, "failed_run", "", f"site{number}", quote("")),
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
