"""A project whose clock a test can move, and whose scheduler's rounds it makes itself."""

from datetime import timedelta

from pydantic import SecretStr

from glaneur.messages import Message, quote
from glaneur.monitor.alerts.watch import keep_watch, look_and_tell
from glaneur.store.incidents import set_incident
from tests.web import listing

TABLES = (
    "incidents",
    "messages",
    "deliveries",
    "channels",
    "scheduler",
    "schedules",
    "runs",
    "steps",
    "sites",
)


def answered(url, status=503):
    return Message("http_status", "{url} answered HTTP {status}.", url=url, status=status)


def at_line(site, line, cause):
    return Message(
        "in_connector", "{file}, line {line}: {cause}", file=f"/c/{site}.py", line=line, cause=cause
    )


class Platform:
    def __init__(self, project, db):
        self.project, self.db, self.settings = project, db, project.settings

    def set(self, **values):
        self.settings = self.settings.model_copy(update=values)
        self.project.environment |= self.settings.environment()

    def channels(self, *urls):
        self.set(alert_urls=SecretStr(" ".join(urls)))

    def site(self, name, web):
        """Add a site that lists one page."""
        self.project.notice_pages(name, f"{web.url}/{name}")
        web.pages |= {f"/{name}": listing("/1"), "/1": {"reference": "N1", "subject": "Road works"}}

    def collect(self, *sites, status=0):
        return self.project.run(*sites, "--until", "list", status=status)

    def incident(self, site, message, kind="failed_run", **options):
        if not (self.settings.connectors / f"{site}.py").exists():
            self.project.connector(site, "yield from ()")
            self.db.execute("insert into sites values (%s) on conflict do nothing", (site,))
        set_incident(
            self.db, kind, site, quote(message) if isinstance(message, str) else message, site=site, **options
        )

    def tell(self):
        return look_and_tell(self.db, self.settings)

    def watch(self):
        keep_watch(self.db, self.settings)

    def wait(self, *, watched=False, **span):
        """Move every stored time back. If `watched`, the scheduler has been at work all along."""
        columns = self.db.execute(
            """
            select table_name,
                string_agg(column_name || ' = ' || column_name || ' - %%(span)s', ', ') as moves
            from information_schema.columns
            where table_schema = 'glaneur' and table_name = any(%s) and data_type like 'timestamp%%'
            group by 1
            """,
            (list(TABLES),),
        )
        for row in columns.fetchall():
            self.db.execute(f"update {row['table_name']} set {row['moves']}", {"span": timedelta(**span)})
        if watched:
            self.db.execute("update scheduler set seen_at = now()")

    def alerts(self, status=1):
        return [
            (alert["kind"], alert["site"]) for alert in self.project.json("status", status=status)["alerts"]
        ]
