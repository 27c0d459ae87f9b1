"""Sites that are queried by date, in the second dataset."""

from datetime import date

from tests.filings.regulators import Amf, Fi


def test_the_same_code_makes_the_same_of_every_kept_window(project, web, other_web):
    for regulator in (Amf(web), Fi(other_web)):
        regulator.install(project)
        regulator.fill(date(2026, 3, 30), date(2026, 4, 2), per_day=2)
    project.check("--since", "2026-03-30", "--before", "2026-04-03")
    web.asked(), other_web.asked()
    report = project.json("replay", "--from", "list", "--dry-run")
    assert report["documents"]["unchanged"] == project.count("documents") == 16
    assert (report["notes"], report["links"], web.asked(), other_web.asked()) == ([], 0, [], [])
