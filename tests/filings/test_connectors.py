"""The three connectors, against local copies of their regulators."""

import shutil
from datetime import date
from pathlib import Path

from glaneur.acquire.discovery import load_connector, site_names
from tests.filings.documents import Filing, Trade
from tests.filings.regulators import Amf, Fi, Sec
from tests.web import Reply

FIRST, LAST = date(2026, 3, 30), date(2026, 4, 2)
DAYS = ("--since", str(FIRST), "--before", "2026-04-03", "--until", "list")


def test_they_ship_switched_off_and_keep_to_their_regulators_rates(tmp_path):
    shipped = Path(__file__).parents[2] / "plugins" / "connectors"
    for site, most in {"sec": 10, "amf": 1, "fi": 1}.items():
        assert f"_{site}" not in site_names(shipped)
        shutil.copy(shipped / f"_{site}.py", tmp_path / f"{site}.py")
        connector = load_connector(tmp_path, site)
        assert (connector.dataset, connector.by_date) == ("filings", True)
        assert connector.requests_per_second <= most


def test_the_sec_is_asked_nothing_until_it_can_be_told_who_asks(project, web):
    Sec(web).install(project)
    contact = project.environment.pop("GLANEUR_CONTACT")
    assert "GLANEUR_CONTACT" in project.glaneur("run", *DAYS, status=1).output
    assert web.requests == []
    project.environment["GLANEUR_CONTACT"] = contact
    project.run(*DAYS)
    assert web.requests
    assert all(contact in headers["User-Agent"] for _, headers in web.headers_seen)


def test_a_holiday_is_empty_but_a_refusal_is_a_failure(project, web):
    (sec := Sec(web)).install(project)
    sec.fill(FIRST, LAST)
    web.pages[sec.index_path(FIRST)] = Reply("<Error><Code>AccessDenied</Code></Error>", 403)
    assert project.run(*DAYS)["sec"]["counters"]["listed"] == 6
    web.pages[sec.index_path(FIRST)] = Reply("<html><h1>Request rate exceeded</h1></html>", 403)
    assert "HTTP 403" in project.glaneur("run", *DAYS, status=1).output


def test_the_amf_is_paged_to_its_total_and_a_short_listing_is_not_taken_for_whole(project, web):
    (amf := Amf(web)).install(project)
    amf.fill(date(2026, 3, 29), LAST, per_day=60)
    assert project.run(*DAYS)["amf"]["counters"]["listed"] == 240
    assert len(web.asked()) == 3
    web.pages["/back/api/v1/informations"] = lambda: amf.listing() | {"total": 300}
    assert "ends after 240 of its 300" in project.glaneur("run", *DAYS, status=1).output


def test_swedens_cut_export_is_halved_until_it_is_whole(project, web):
    (fi := Fi(web)).install(project)
    assert project.run(*DAYS)["fi"]["counters"]["listed"] == 0
    web.asked()
    fi.fill(FIRST, LAST, per_day=500)
    assert project.run(*DAYS)["fi"]["counters"]["listed"] == 2000
    assert len(web.asked()) == 7


def test_a_single_day_that_is_cut_is_reported_and_the_rest_is_kept(project, web):
    (fi := Fi(web)).install(project)
    fi.publish(*(Filing(number, LAST, (Trade(FIRST),) * 300) for number in range(1, 5)))
    fi.publish(Filing(9, FIRST, (Trade(FIRST),)))
    assert "2026-04-02 alone is cut at 1,000 rows" in project.glaneur("run", *DAYS, status=1).output
    assert project.count("documents") == 4
