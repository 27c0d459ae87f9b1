"""Fills an unused database and a bucket from a backup. The rows are committed last, or not at all."""

from multiprocessing.pool import ThreadPool
from pathlib import Path

from glaneur.errors import InputError
from glaneur.operations.backup.archive import Reader
from glaneur.operations.backup.save import AT_ONCE, named_objects, own_folders
from glaneur.progress import Progress
from glaneur.store import dump
from glaneur.store.database import session
from glaneur.store.datasets import publication_waits
from glaneur.store.migrate import migrate, revisions
from glaneur.store.workspace import Workspace


def restore(workspace: Workspace, backup: Reader, progress: Progress) -> list[str]:
    """Restore a backup, and return what the user should know, such as a file that was not written."""
    manifest, folders = backup.manifest, own_folders(workspace.settings)
    if manifest.revision not in revisions():
        raise InputError(
            f"The backup is of revision {manifest.revision}, from a newer Glaneur. Upgrade this one."
        )
    blobs: list[bytes] = []
    files: dict[Path, bytes] = {}
    with session(workspace.connect) as db, ThreadPool(AT_ONCE) as pool:
        with dump.loading(db, workspace.connect, manifest.revision, manifest.sequences):
            if dump.tables(db) != manifest.tables:
                raise InputError(f"The backup's tables are not those of revision {manifest.revision}.")
            objects = workspace.blobs
            present = set(named_objects(objects))
            for member in backup.members:
                if member.folder == "tables":
                    table = member.name.partition("/")[0]
                    dump.copy_in(db, table, manifest.tables[table], member.body.read())
                elif member.folder in folders:
                    files[folders[member.folder] / member.name] = member.body.read()
                elif member.name.startswith("blobs/"):
                    blobs.append(member.body.read())
                    if len(blobs) >= 2 * AT_ONCE:
                        pool.map(objects.put, blobs)
                        blobs.clear()
                        progress("blobs", backup.ledger.counts["objects"], manifest.blobs)
                elif member.name not in present:
                    objects.replace(member.name, member.body, member.media_type)
            pool.map(objects.put, blobs)
            notes = [note for path, body in files.items() if (note := write_if_absent(path, body))]
        migrate(db, workspace.connect)
        if publication_waits(db):
            notes.append("The restored feeds are out of date. Run `glaneur publish`.")
    return notes


def write_if_absent(path: Path, body: bytes) -> str | None:
    try:
        if path.exists():
            return None if path.read_bytes() == body else f"{path} differs from the backup's, and is kept."
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.draft")
        draft.write_bytes(body)
        draft.replace(path)
    except OSError as error:
        return f"{path} is not restored: {error.strerror}."
    return None
