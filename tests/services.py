"""Fixtures that run the real embedded services. Only the cache of downloads is shared with the user."""

import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psycopg
import pytest
from pydantic import SecretStr

from glaneur.local.inference.known import KNOWN, SMALLEST_MODEL
from glaneur.local.services import ensure, stop
from glaneur.local.weights import hub_url
from glaneur.settings import NO_TELEMETRY, PREFIX, Settings
from tests.web import Reply, WebSite

SMALL_MODEL = SMALLEST_MODEL


def isolated_settings(home: Path, **values: Any) -> Settings:
    """Return settings for a home of its own, whatever the user's `.env` says."""
    folders = {"connectors": home.parent / "connectors", "datasets": home.parent / "datasets"}
    return Settings(_env_file=None, **{"home": home, **folders, **values})


@pytest.fixture(scope="session", autouse=True)
def _without_the_users_settings() -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(PREFIX) and name != f"{PREFIX}CACHE":
                patch.delenv(name)
        for name, value in NO_TELEMETRY.items():
            patch.setenv(name, value)
        patch.setitem(Settings.model_config, "env_file", None)
        yield


@pytest.fixture(scope="session", autouse=True)
def _with_only_the_small_model(_without_the_users_settings: None) -> Iterator[None]:
    """Choose it, and give every process a hub that leads to no other, in case a test undoes the choice."""
    with WebSite() as hub, pytest.MonkeyPatch.context() as patch:
        for file in KNOWN[SMALL_MODEL].files:
            url = hub_url(SMALL_MODEL, file.name)
            path = f"/{SMALL_MODEL}{url.partition(SMALL_MODEL)[2]}"
            hub.pages[path] = Reply(status=307, headers={"Location": url})
        patch.setenv("HF_ENDPOINT", hub.url)
        patch.setenv(f"{PREFIX}LLM_MODEL", SMALL_MODEL)
        yield


@pytest.fixture(scope="session")
def services(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Settings]:
    """PostgreSQL and the S3 server."""
    unset = isolated_settings(tmp_path_factory.mktemp("services") / "home")
    try:
        yield ensure(unset, "postgres", "s3")
    finally:
        stop(unset)


@pytest.fixture(scope="session")
def small_model(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Settings]:
    """The smallest real model."""
    unset = isolated_settings(tmp_path_factory.mktemp("model") / "home", llm_model=SMALL_MODEL)
    try:
        yield ensure(unset, "model")
    finally:
        stop(unset)


@pytest.fixture
def settings(services: Settings, tmp_path: Path) -> Iterator[Settings]:
    """An empty database, the name of a bucket that does not exist yet, and an empty connectors folder."""
    assert services.database_url
    server_url = services.database_url.get_secret_value()
    name = f"test{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    fresh = isolated_settings(
        tmp_path / "home",
        database_url=SecretStr(f"{server_url.rpartition('/')[0]}/{name}"),
        s3_endpoint=services.s3_endpoint,
        s3_access_key=services.s3_access_key,
        s3_secret_key=services.s3_secret_key,
        s3_bucket=name,
        requests_per_second=1000,
    )
    fresh.home.mkdir(exist_ok=True)
    fresh.connectors.mkdir(exist_ok=True)
    yield fresh
    stop(fresh)
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")
