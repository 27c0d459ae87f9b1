"""Plain clients, which reach the services as any other program would."""

import os
import signal
import subprocess
import sys
from typing import Any

import boto3
import psycopg
from botocore.config import Config

from glaneur.local.process import end
from glaneur.local.state import load
from glaneur.settings import Settings


def query(settings: Settings, statement: str) -> list[tuple[Any, ...]]:
    assert settings.database_url
    with psycopg.connect(settings.database_url.get_secret_value()) as db:
        cursor = db.execute(statement)
        return cursor.fetchall() if cursor.description else []


def s3_client(settings: Settings) -> Any:
    assert settings.s3_secret_key
    return boto3.client(
        "s3",
        endpoint_url=settings.s3_endpoint,
        aws_access_key_id=settings.s3_access_key,
        aws_secret_access_key=settings.s3_secret_key.get_secret_value(),
        region_name="us-east-1",
        config=Config(retries={"total_max_attempts": 1}),
    )


def glaneur(settings: Settings, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", "glaneur.cli", *arguments],
        env=os.environ | settings.environment(),
        cwd=settings.home.parent,
        capture_output=True,
        text=True,
    )


def crash(settings: Settings, name: str) -> None:
    """Kill a service outright, which leaves its files as a power cut would."""
    assert end(load(settings.home, name).processes, signal.SIGKILL, 10)
