"""Takes a file as the listing of one site, or of each site that its rows name."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote

from glaneur.acquire.discovery import SITE_NAME, connector_file
from glaneur.acquire.listed import Entry
from glaneur.acquire.recognition import digest, recognise
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.site import Interval
from glaneur.authoring.trial import no_model
from glaneur.capture.content import Raw
from glaneur.capture.words import fold
from glaneur.datasets.definition import Dataset
from glaneur.datasets.importing import Absent, Contents, Conventions, Plan, Problem, Update
from glaneur.errors import CaptureError, InputError
from glaneur.extract.reading import Context
from glaneur.messages import Message
from glaneur.pipeline import reaches
from glaneur.pipeline.capture import capture_documents
from glaneur.pipeline.check import check_run
from glaneur.pipeline.extract import extract_documents
from glaneur.pipeline.fetch import keep
from glaneur.pipeline.job import Job
from glaneur.pipeline.job.opening import imported_connector, open_job
from glaneur.pipeline.job.steps import PartialError, Steps
from glaneur.pipeline.list import as_listed
from glaneur.progress import Progress
from glaneur.quality.run_incidents import finish_run
from glaneur.settings import Settings
from glaneur.store.documents.absences import mark_absent
from glaneur.store.documents.revisits import reopen_listed
from glaneur.store.entries import earlier_imports, last_import, last_records, lock_entries, superseded_on
from glaneur.store.listings import keep_listing
from glaneur.store.runs import Summary
from glaneur.store.workspace import Workspace

MAX_FILE_BYTES = 100_000_000
MAX_SITES = 500


@dataclass(frozen=True)
class Import:
    """A file that has been read, with its entries and problems by site."""

    raw: Raw
    dataset: Dataset
    timezone: str | None
    contents: Contents
    saved_at: str
    """When the file was last written. It tells a stale file from the same bytes that are sent again."""


def site_name(words: str) -> str:
    """Make a site's name of a file's or a source's. Browsers save a second download as "agenda (1)"."""
    words = re.sub(r" ?\(\d+\)$", "", words)
    if SITE_NAME.fullmatch(words):
        return words
    return re.sub(r"[^\w-]+", "_", fold(words)).strip("_")[:200] or "imported"


def open_file(file: Path, dataset: Dataset, timezone: str | None, how: Conventions) -> Import:
    if dataset.importer is None:
        raise InputError(f"The {dataset.name} dataset imports no files.")
    raw = Raw(_bytes_of(file), f"file:{quote(file.name, errors='replace')}")
    try:
        contents = dataset.importer(raw, Context(datetime.now(UTC), timezone), how)
    except CaptureError as error:
        raise InputError(f"{file}: {error}") from error
    if not contents.entries:
        first = min(contents.problems, key=lambda one: one.line, default=None)
        why = f" Line {contents.where(first.line)}: {first.message}" if first else ""
        raise InputError(f"{file} holds nothing that can be imported.{why}")
    return Import(raw, dataset, timezone, contents, str(file.stat().st_mtime_ns))


def read_file(
    file: Path, settings: Settings, dataset: Dataset, site: str | None, timezone: str | None, how: Conventions
) -> Import:
    """Read a file into entries by site. It needs no service, so a wrong file is refused before any starts."""
    if site is not None and not SITE_NAME.fullmatch(site):
        raise InputError(f"Name the site with letters, digits, _ and -, such as {site_name(site)!r}.")
    work = open_file(file, dataset, timezone, how)
    contents = work.contents

    def key(source: str, own: str) -> str:
        """Prefix an id with its source where several, which may use the same ids, are kept as one site."""
        return f"{source}/{own}" if own and site and len(contents.entries) > 1 else own

    entries: dict[str, list[Entry]] = defaultdict(list)
    for source, found in contents.entries.items():
        name = site or site_name(source or file.stem)
        entries[name] += [replace(entry, key=key(source, entry.key)) for entry in found]
    problems = [
        replace(one, source=site or (one.source and site_name(one.source)))
        for one in sorted(contents.problems, key=lambda one: one.line)
    ]
    if len(entries) > MAX_SITES:
        raise InputError(f"{file} names more than {MAX_SITES} sources. Pass --site to keep them as one.")
    for name in entries:
        if (taken := connector_file(settings.connectors, name)).exists():
            raise InputError(f"The site {name!r} has a connector, {taken}. Choose another name with --site.")
    return replace(work, contents=replace(contents, entries=dict(entries), problems=problems))


def run_import(
    workspace: Workspace,
    work: Import,
    until: str,
    progress: Progress,
    say: Callable[[str], None],
    absent: Absent | None = None,
    restore: bool = False,
) -> list[Summary]:
    """Run the stages on the file. Images are left for the next run, so that no server is asked anything.

    A file that the site has taken before, and another since, is taken again only with `restore`.
    """
    now, summaries = datetime.now(UTC), list[Summary]()
    # All the sites that a file names share its blob.
    put_blob, get_blob = lru_cache(1)(workspace.blobs.put), lru_cache(1)(workspace.blobs.get)
    for site, entries in sorted(work.contents.entries.items()):
        progress("sites", len(summaries), len(work.contents.entries))
        with workspace.database() as db:
            timezone = work.timezone or last_import(db, site).get("timezone")
        headers = {
            "content-type": work.contents.content_type,
            "dataset": work.dataset.name,
            "saved-at": work.saved_at,
        }
        headers |= {"timezone": timezone} if timezone else {}
        response = Response(Request(work.raw.url), work.raw.url, 200, headers, work.raw.body, now, 0)
        problems = [one for one in work.contents.problems if one.source in (site, "")]
        connector = imported_connector(headers)
        with open_job(workspace, site, Interval(now, now), progress=progress, imported=connector) as job:
            steps = Steps(job.run)
            with steps.trace("list"):
                fetch_id = keep(job, response, "listing", put_blob)
                if not restore and (then := superseded_on(job.db, site, fetch_id)):
                    say(
                        f"{site}: this file was imported on {then:%Y-%m-%d} and another one since, so "
                        "nothing is taken from it. To go back to it, pass --restore."
                    )
                else:
                    for remark in _list(job, fetch_id, work, entries, bool(problems), absent):
                        say(f"{site}: {remark}")
                    _report(work, problems)
            if reaches(until, "capture"):
                with steps.trace("capture"):
                    capture_documents(job, get_blob=get_blob)
            if reaches(until, "extract"):
                with steps.trace("extract"):
                    extract_documents(job, no_model)
            if reaches(until, "check"):
                with steps.trace("check"):
                    check_run(job)
            summaries.append(finish_run(job.run))
    progress("sites", len(summaries), len(summaries))
    return summaries


def _list(
    job: Job, fetch_id: int, work: Import, entries: list[Entry], has_problems: bool, absent: Absent | None
) -> Sequence[str]:
    """List the site's entries, each as the document that it is. Return what a person should be told."""
    db, site, make_plan = job.db, job.run.site, work.contents.plan
    # With another time zone, the same row says something else.
    zone = digest(job.connector.timezone)[:8]
    entries = [replace(entry, fetch_id=fetch_id, content_hash=entry.content_hash + zone) for entry in entries]
    now = datetime.now(UTC)
    with db.transaction():
        known = lock_entries(db, site)
        if make_plan:
            context, today = Context(now, job.connector.timezone), now.astimezone(job.connector.zone).date()
            imports, records = earlier_imports(db, site), partial(last_records, db)
            plan = make_plan(Update(entries, context, today, has_problems, absent, known, imports, records))
        else:
            plan = Plan(recognise(entries, {one.key: one.content_hash for one in known}))
        # A file covers some dates and not the whole site, so its size says nothing.
        keep_listing(job.run, list(map(as_listed, plan.entries)), "partial" if has_problems else "window")
        mark_absent(job.run, plan.withdrawn)
        reopen_listed(job.run, everything=False)
    return plan.notes


def _report(work: Import, problems: Sequence[Problem]) -> None:
    if problems:
        raise PartialError(
            Message(
                "unreadable_rows",
                "{count} of the rows of {file} could not be read, first at line {line}: {cause}",
                count=len(problems),
                file=work.raw.url.removeprefix("file:"),
                line=work.contents.where(problems[0].line),
                cause=problems[0].message,
            )
        )


def _bytes_of(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file} is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")
        with file.open("rb") as stream:
            body = stream.read(MAX_FILE_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    if not body.strip():
        raise InputError(f"{file} is empty.")
    return body
