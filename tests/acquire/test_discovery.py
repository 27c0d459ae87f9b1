import pytest

from glaneur.acquire import discovery
from tests.web import listing

HEAD = "from glaneur import connector\n"
BROKEN = {
    "syntax": ("x = 1\ndef (", "line 2: SyntaxError"),
    "raises": ("import nothing_of_that_name", "line 1: ModuleNotFoundError"),
    "exits": ("print('noise')\nraise SystemExit(3)", "line 2: SystemExit"),
    "hangs": ("import time\ntime.sleep(30)", "takes over"),
    "empty": ("", "must hold one function"),
    "binary": ("\0\1", "null bytes"),
    "bare": (HEAD + "@connector\ndef f(site): ...", "TypeError"),
    "zone": (HEAD + "@connector(version=1, timezone='Paris')\ndef f(site): ...", "such as 'Europe/Paris'"),
    "dataset": (
        HEAD + "@connector(version=1, dataset='event')\ndef f(site): ...",
        "no dataset named 'event'",
    ),
    "typo": (HEAD + "@connector(version=1, venu='x')\ndef f(site): ...", "'venu' is neither"),
    "strings": (HEAD + "@connector(version=1)\ndef f(site): yield 'x'", "yields Link or Entry, not str"),
    "crashes": (HEAD + "@connector(version=1)\ndef f(site): yield 1 / 0", "line 3: ZeroDivisionError"),
    "a name": ("", "rename it"),
}


def test_a_broken_connector_breaks_only_its_own_site_and_is_reported(project, web, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_LOAD_SECONDS", 1)
    web.pages |= {"/": listing("/1"), "/1": {"reference": "N1"}}
    project.notice_pages("good", web.url)
    for name, (source, _) in BROKEN.items():
        (project.settings.connectors / f"{name}.py").write_text(source)
    (project.settings.connectors / "_switched_off.py").write_text("(")

    runs = project.check(status=1)
    assert runs.pop("good")["status"] == "success"
    assert project.current("reference") == ["N1"]
    assert runs.keys() == BROKEN.keys()
    alerts = project.json("status", status=1)["alerts"]
    assert sorted(alert["site"] for alert in alerts) == sorted(BROKEN)
    for alert in alerts:
        assert runs[alert["site"]]["status"] == "failed"
        assert BROKEN[alert["site"]][1] in alert["message"]


def test_status_reports_a_broken_connector_before_it_has_run_and_forgets_a_removed_one(project):
    file = project.settings.connectors / "town.py"
    file.write_text("(")
    assert "SyntaxError" in project.glaneur("status", status=1).stdout
    project.run(status=1)
    file.unlink()
    assert project.json("status")["sites"][0]["retired"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_connector_saved_on_windows_loads(tmp_path, encoding):
    source = HEAD + "@connector(version=2, venue='Théâtre')\ndef f(site): ...\n"
    (tmp_path / "théâtre.py").write_bytes(source.replace("\n", "\r\n").encode(encoding))
    assert discovery.load_connector(tmp_path, "théâtre").declared == {"venue": "Théâtre"}
