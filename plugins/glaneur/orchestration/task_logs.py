"""Keeps the workers' task logs in the bucket, so that a worker opens no port and keeps nothing.

Airflow finds `REMOTE_TASK_LOG` beside the dictionary that `[logging] logging_config_class` names.
"""

import os
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from airflow.config_templates.airflow_local_settings import BASE_LOG_FOLDER, DEFAULT_LOGGING_CONFIG

from glaneur.settings import load_settings

if TYPE_CHECKING:
    from glaneur.store.objects import Objects

LOGGING_CONFIG = DEFAULT_LOGGING_CONFIG


class BucketLogs:
    processors = ()

    @cached_property
    def objects(self) -> "Objects":
        from glaneur.store.objects import Objects

        return Objects(load_settings())

    def upload(self, path: os.PathLike[str] | str, ti: object = None) -> None:
        """A task that gave its worker back while it waited has the same path again, so each part is named."""
        file = Path(BASE_LOG_FOLDER, path)
        with file.open("rb") as log:
            self.objects.replace(f"logs/{path}/{file.stat().st_mtime_ns}", log, "application/jsonl")
        file.unlink()

    def read(self, relative_path: str, ti: object) -> tuple[list[str], list[str]]:
        parts = {key: BytesIO() for key in self.objects.names(f"logs/{relative_path}/")}
        for key, body in parts.items():
            self.objects.download(key, body)
        return list(parts), [body.getvalue().decode(errors="replace") for body in parts.values()]


REMOTE_TASK_LOG = BucketLogs()
