"""A calendar whose key is in its address fails, and nothing that leaves the machine holds that key."""

import pytest

from tests.scripted_model import ScriptedModel
from tests.web import Reply

KEY = "private-9f2c41d7e0b35a68"
PATH = f"/calendar/ical/x/{KEY}/basic.ics"
EVENT = "BEGIN:VEVENT\r\nUID:{0}\r\nSUMMARY:Concert {0}\r\nDTSTART:209903{0:02}T193000Z\r\nEND:VEVENT\r\n"
NO_CLAIM = {"summary": [], "errors": [], "warnings": [], "observations": []}


def calendar(events):
    body = "".join(EVENT.format(day) for day in range(1, events + 1))
    text = f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{body}END:VCALENDAR\r\n"
    return Reply(text, headers={"Content-Type": "text/calendar"})


def all_that_is_told(project, mailbox):
    """Return the alerts, the digest, its model's input, and what is kept of them."""
    with ScriptedModel(lambda request: NO_CLAIM) as model:
        project.environment |= {"GLANEUR_DIGEST_LLM_URL": model.url, "GLANEUR_DIGEST_LLM_MODEL": "scripted"}
        digest = project.json("digest", status=1)
    assert model.requests
    kept = [project.rows(f"table {name}") for name in ("incidents", "messages", "digests")]
    return str([mailbox.take(), digest, model.requests, project.json("alerts", "--history"), kept])


@pytest.mark.parametrize(
    "failure",
    [
        Reply(status=404),
        Reply(status=500, headers={"Retry-After": "0"}),
        Reply(f"<html><body>There is no calendar at {PATH}"),
        Reply(b""),
        calendar(0),
        calendar(1),
    ],
    ids=["404", "500", "garbage", "no bytes", "no event", "too few events"],
)
def test_a_calendar_that_fails_is_told_without_its_key(project, web, mailbox, failure):
    web.pages[PATH] = calendar(25)
    project.glaneur("add", f"{web.url}{PATH}", "--name", "club")
    project.check()
    web.pages[PATH] = failure
    project.check(status=1)
    # The second look freezes the site. A listing that is merely short stays held.
    if failure != calendar(1):
        project.check(status=1)
    assert any("club" in str(message["Subject"]) for message in mailbox.messages)
    assert KEY not in all_that_is_told(project, mailbox)


def test_a_connector_that_does_not_load_is_told_without_its_key(project, web, mailbox):
    (project.settings.connectors / "club.py").write_text(f"PORT = int('{web.url}{PATH}')")
    told = all_that_is_told(project, mailbox)
    assert "ValueError" in told
    assert KEY not in told
