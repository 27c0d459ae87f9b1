"""A partner's site, kept in memory: its files are read and planned as `glaneur import` does it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from glaneur.capture.content import Raw
from glaneur.datasets.events import DATASET
from glaneur.datasets.importing import Conventions, Update
from glaneur.extract.reading import Context
from glaneur.store.entries import EarlierImport, KnownEntry

HEADER = "id;titre;date;heure;lieu;statut;tarif"


@dataclass
class Document:
    entry: KnownEntry
    records: list


class Partner:
    def __init__(self):
        self.documents, self.imports, self.notes = {}, [], []

    def send(self, rows, on="2027-02-01", absent=None):
        context = Context(datetime.fromisoformat(on).replace(tzinfo=UTC), "Europe/Paris")
        raw = Raw((rows if isinstance(rows, str) else "\n".join([HEADER, *rows])).encode(), "file:agenda")
        contents = DATASET.importer(raw, context, Conventions())
        by_id = {one.entry.id: one.records for one in self.documents.values()}
        update = Update(
            contents.entries[""],
            context,
            context.fetched_at.date(),
            bool(contents.problems),
            absent,
            [one.entry for one in self.documents.values()],
            self.imports[::-1],
            lambda ids, _names: [(id, by_id[id]) for id in ids],
        )
        plan, run = contents.plan(update), len(self.imports)
        assert len({entry.key for entry in plan.entries}) == len(plan.entries)
        for entry in plan.entries:
            old = self.documents.get(entry.key)
            if not old or old.entry.content_hash != entry.content_hash:
                reader = DATASET.formats[entry.format]
                capture = reader.capture(
                    replace(raw, content_type=contents.content_type, locator=entry.locator)
                )
                known = KnownEntry(
                    old.entry.id if old else len(self.documents), entry.key, entry.content_hash, False, run
                )
                self.documents[entry.key] = Document(
                    known, [one.fields for one in reader.read(capture, context, None).records]
                )
        listed = frozenset(self.documents[entry.key].entry.id for entry in plan.entries)
        for one in self.documents.values():
            gone = one.entry.id in plan.withdrawn or (one.entry.gone and one.entry.id not in listed)
            one.entry = replace(one.entry, gone=gone)
        self.imports.append(EarlierImport(run, listed))
        self.notes = [*contents.notes, *plan.notes]

    def agenda(self):
        """Return each document's title and first day, in order of arrival. A minus means gone."""
        firsts = (("-" * one.entry.gone, one.records[0]) for one in self.documents.values())
        return [f"{sign}{one['title']} {one['start_date'].removeprefix('2027-')}" for sign, one in firsts]
