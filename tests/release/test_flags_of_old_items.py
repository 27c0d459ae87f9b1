"""An upgrade gives published items their records' flags, with no version and no webhook."""

from importlib import import_module

from tests.merging.agenda import Agenda

MIGRATION = import_module("glaneur.store.migrations.versions.0014_waiting_records")
AS_RELEASED = """
    alter table item_versions disable trigger unchangeable;
    update item_versions set fields = fields - 'flags';
    alter table item_versions enable trigger unchangeable
"""


def test_the_migration_writes_the_flags_that_publishing_would(project):
    with project.workspace.database() as db:
        agenda = Agenda(project, db)
        agenda.state("a1", "Orage", flags=["venue: unsure", "price_min: unsure"])
        agenda.state("b1", "Orage", flags=["title: unsure", "price_min: unsure"])
        agenda.state("a2", "Loto")
        events = agenda.publish()
        assert events["a1 b1"]["flags"] == ["price_min: unsure", "venue: unsure"]
        db.execute(AS_RELEASED)
        db.execute(MIGRATION.FLAGS)
        agenda.messages()
        assert (agenda.publish("--full-refresh"), agenda.messages()) == (events, [])
