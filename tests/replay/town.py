"""A site of notices, one page each, and a reader that a test can break and mend."""

from tests.web import listing

LINE = "        evidence = "


class Town:
    def __init__(self, project, web):
        self.project, self.web = project, web
        self.file = project.settings.datasets / "notices" / "dataset.py"
        self.source = self.file.read_text()

    def post(self, count, site="town"):
        paths = [f"/{site}/{number}" for number in range(count)]
        self.web.pages[f"/{site}"] = listing(*paths)
        for number, path in enumerate(paths):
            self.web.pages.setdefault(
                path, {"reference": f"{site}{number}", "subject": "roads", "scan": "none"}
            )
        self.project.notice_pages(site, f"{self.web.url}/{site}")

    def reader(self, statement="pass", version=1):
        """Have the reader run this on the `fields` of each record."""
        source = self.source.replace(LINE, f"        {statement}\n{LINE}")
        self.file.write_text(source.replace('"reader": 1', f'"reader": {version}'))

    def replay(self, *arguments, status=0):
        return self.project.json("replay", *arguments, status=status)

    def subjects(self):
        return {item["reference"]: item["subject"] for item in self.project.export("notices")}

    def documents(self):
        return self.project.rows(
            "select key, state, fetch_id, capture_id, due_at, error_message from documents order by id"
        )


SHOUT = 'fields["subject"] = fields["subject"].upper()'
