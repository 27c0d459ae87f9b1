"""What a night costs after an upgrade, while older readings stand."""

from glaneur.store.blobs import Blobs


def test_the_changed_entries_of_a_feed_share_one_read_of_its_blob(project, web, monkeypatch):
    def collect(subject):
        notices = [{"id": number, "reference": f"N{number}", "subject": subject} for number in range(5)]
        web.pages["/"] = {"notices": notices}
        return project.run("--until", "extract")["town"]["counters"]

    project.notice_feed("town", web.url)
    collect("Roads")
    file = project.settings.datasets / "notices" / "dataset.py"
    file.write_text(file.read_text().replace('"reader": 1', '"reader": 2'))
    asked, get = [], Blobs.get
    monkeypatch.setattr(Blobs, "get", lambda blobs, sha256: asked.append(sha256) or get(blobs, sha256))
    assert collect("Bridges")["records"] == 5
    assert len(asked) <= 1
