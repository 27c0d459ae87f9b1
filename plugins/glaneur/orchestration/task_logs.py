"""Keeps the workers' task logs in the bucket, so that a worker opens no port and keeps nothing.

Airflow finds `REMOTE_TASK_LOG` beside the dictionary that `[logging] logging_config_class` names.
"""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from airflow.config_templates.airflow_local_settings import BASE_LOG_FOLDER, DEFAULT_LOGGING_CONFIG

from glaneur.settings import load_settings

if TYPE_CHECKING:
    from glaneur.store.blobs import Blobs

LOGGING_CONFIG = DEFAULT_LOGGING_CONFIG


class BucketLogs:
    processors = ()

    @cached_property
    def blobs(self) -> "Blobs":
        from glaneur.store.blobs import Blobs

        return Blobs(load_settings())

    def upload(self, path: os.PathLike[str] | str, ti: object = None) -> None:
        """Upload a log under a name of its own, since a task that waited comes back with the same path."""
        file = Path(BASE_LOG_FOLDER, path)
        with file.open("rb") as log:
            self.blobs.replace(f"logs/{path}/{file.stat().st_mtime_ns}", log, "application/jsonl")
        file.unlink()

    def read(self, relative_path: str, ti: object) -> tuple[list[str], list[str]]:
        from glaneur.store.bucket import objects

        keys = [entry["Key"] for entry in objects(self.blobs, f"logs/{relative_path}/")]
        return keys, [(self.blobs.named(key) or b"").decode(errors="replace") for key in keys]


REMOTE_TASK_LOG = BucketLogs()
