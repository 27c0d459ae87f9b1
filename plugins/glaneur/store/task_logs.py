"""The logs of Airflow's tasks: in Glaneur's home, or in the bucket when workers are on several machines."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from glaneur.names import FOLLOW_UP_DAG, PUBLISH_DAG, REPLAY_DAG, SUBMIT_DAG, site_dag_id
from glaneur.store import bucket
from glaneur.store.blobs import Blobs

FOLDER = Path("airflow", "logs")
PREFIX = "logs/"
HANDLING_DOCUMENTS = (REPLAY_DAG, PUBLISH_DAG, SUBMIT_DAG, FOLLOW_UP_DAG)
"""The shared DAGs whose logs can quote any site."""


def delete_older(home: Path, blobs: Blobs, moment: datetime) -> int:
    deleted = 0
    for file in _files(home / FOLDER):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < moment.timestamp():
                _delete(file, home / FOLDER)
                deleted += 1
    for entry in bucket.objects(blobs, PREFIX):
        if entry["LastModified"] < moment:
            bucket.remove(blobs, entry["Key"])
            deleted += 1
    return deleted


def delete_quoting(home: Path, blobs: Blobs, sites: Iterable[str], quotes: Callable[[str], bool]) -> None:
    for dag in (*map(site_dag_id, sites), *HANDLING_DOCUMENTS):
        _delete_quoting(home, blobs, f"dag_id={dag}", quotes)


def _delete_quoting(home: Path, blobs: Blobs, dag: str, quotes: Callable[[str], bool]) -> None:
    for file in _files(home / FOLDER / dag):
        with suppress(FileNotFoundError):
            if quotes(file.read_text(errors="replace")):
                _delete(file, home / FOLDER)
    for entry in bucket.objects(blobs, f"{PREFIX}{dag}/"):
        if quotes(b"".join(bucket.chunks(blobs, entry["Key"])).decode(errors="replace")):
            bucket.remove(blobs, entry["Key"])


def _files(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*.log") if file.is_file() and not file.is_symlink()]


def _delete(file: Path, root: Path) -> None:
    """Take with it the folders that it leaves empty."""
    file.unlink()
    with suppress(OSError):
        for folder in file.relative_to(root).parents[:-1]:
            (root / folder).rmdir()
