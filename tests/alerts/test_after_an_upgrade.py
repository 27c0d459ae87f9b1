"""Incidents that 0.1.0 stored as text, and that come back as codes with values."""

from glaneur.messages import quote
from glaneur.storage_errors import s3_failed
from glaneur.store.masking import as_jsonb
from tests.alerts.platform import answered, at_line
from tests.alerts.test_incidents import BLOCK_PAGE

DOWN = at_line("town", 5, answered("https://town.example/agenda"))


def as_before_the_upgrade(platform):
    """Leave each incident as the migration does: a quote of its English text."""
    for number, text in platform.project.rows("select id, message from incidents"):
        platform.db.execute(
            "update incidents set message = %s where id = %s", (as_jsonb(quote(text)), number)
        )


def test_an_old_incident_keeps_its_text_and_is_not_told_again(platform, mailbox):
    platform.incident("town", quote(DOWN))
    platform.tell()
    assert mailbox.subjects() == ["town: failed run"]
    platform.set(language="fr")
    platform.wait(days=3)
    platform.tell()
    ((_, reminder),) = mailbox.take()
    assert str(DOWN) in reminder
    platform.incident("town", DOWN)
    platform.tell()
    assert mailbox.take() == []


def test_an_old_failure_that_freezes_its_site_is_no_second_alert(platform, web, mailbox):
    platform.site("town", web)
    platform.collect()
    web.pages["/town"] = BLOCK_PAGE
    platform.collect(status=1)
    as_before_the_upgrade(platform)
    platform.collect(status=1)
    assert (mailbox.subjects(), platform.alerts()) == (["town: failed run"], [("frozen_site", "town")])


def test_an_old_trouble_that_comes_and_goes_stays_quiet_and_hides_no_other(platform, mailbox):
    def episode(message):
        for state in (message, None):
            platform.incident("town", state)
            platform.tell()
        return mailbox.subjects()

    assert [len(episode(quote(DOWN))) for _ in range(3)] == [2, 2, 1]
    assert episode(DOWN) == []
    as_before_the_upgrade(platform)
    assert len(episode(answered("https://town.example/agenda", 403))) == 2


def test_another_site_joins_an_old_alert_about_our_storage(platform, mailbox):
    outage = s3_failed("http://s3.example", "glaneur", "timeout").message
    platform.incident("town", quote(outage))
    platform.tell()
    platform.wait(hours=13)
    platform.incident("hall", outage)
    platform.tell()
    assert mailbox.subjects() == ["town: failed run"]


def test_a_connector_that_did_not_load_before_is_still_one_incident(platform):
    platform.project.connector("town", "yield (")
    platform.collect(status=1)
    assert platform.alerts() == [("failed_run", "town")]
    as_before_the_upgrade(platform)
    assert platform.alerts() == [("failed_run", "town")]
