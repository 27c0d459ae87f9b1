import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import psutil
import psycopg
import pytest

from glaneur.errors import ServiceError
from glaneur.local.services import ensure, running, stop
from glaneur.local.state import load, save, state_file
from glaneur.settings import Settings
from tests.local.clients import crash, glaneur, query, s3_client


def store_something(settings: Settings) -> None:
    query(settings, "CREATE TABLE kept AS SELECT lower('ÉTÉ') AS word")
    s3 = s3_client(settings)
    s3.create_bucket(Bucket="kept")
    s3.put_object(Bucket="kept", Key="page", Body=b"exact bytes")


def assert_it_is_kept(settings: Settings) -> None:
    assert query(settings, "SELECT word FROM kept") == [("été",)]
    assert s3_client(settings).get_object(Bucket="kept", Key="page")["Body"].read() == b"exact bytes"


def test_data_and_addresses_survive_a_stop(unset: Settings) -> None:
    first = ensure(unset, "postgres", "s3")
    store_something(first)

    assert stop(unset) == ["s3", "postgres"]
    assert running(unset) == set()
    assert stop(unset) == []

    assert ensure(unset, "postgres", "s3") == first
    assert_it_is_kept(first)
    assert unset.home.parent.stat().st_mode & 0o777 == 0o700


def test_data_survives_a_crash_after_which_every_port_is_taken(unset: Settings) -> None:
    first = ensure(unset, "postgres", "s3")
    store_something(first)

    with ExitStack() as other_programs:
        for name in ("postgres", "s3"):
            crash(unset, name)
            for port in load(unset.home, name).ports:
                other_programs.enter_context(socket.create_server(("127.0.0.1", port)))
        assert running(unset) == set()
        moved = ensure(unset, "postgres", "s3")

    assert moved.database_url != first.database_url
    assert moved.s3_endpoint != first.s3_endpoint
    assert_it_is_kept(moved)


def test_a_reused_pid_is_neither_trusted_nor_signalled(unset: Settings) -> None:
    ensure(unset, "postgres")
    crash(unset, "postgres")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        state = load(unset.home, "postgres")
        save(
            unset.home, "postgres", replace(state, processes=[replace(state.processes[0], pid=stranger.pid)])
        )
        pid_file = unset.home / "postgres" / "postmaster.pid"
        pid_file.write_text(pid_file.read_text().replace(str(state.processes[0].pid), str(stranger.pid), 1))

        assert running(unset) == set()
        assert stop(unset) == []
        assert query(ensure(unset, "postgres"), "SELECT 1") == [(1,)]
        assert stranger.poll() is None


def test_commands_that_start_together_share_one_set_of_servers(unset: Settings) -> None:
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: glaneur(unset, "up", "--no-airflow", "--json"), range(3)))

    assert [json.loads(result.stdout) for result in results] == [{"airflow": None, "backoffice": None}] * 3
    assert sum(result.stderr.count("Starting PostgreSQL") for result in results) == 1
    assert running(unset) == {"postgres", "s3"}
    assert json.loads(glaneur(unset, "down", "--json").stdout) == {"stopped": ["s3", "postgres"]}


def test_a_service_that_the_user_set_is_not_started(settings: Settings) -> None:
    assert ensure(settings, "postgres", "s3") == settings
    assert running(settings) == set()


def test_finding_running_services_imports_nothing_heavy(services: Settings) -> None:
    script = (
        "import sys; from glaneur.local.services import ensure; from glaneur.settings import Settings;"
        "ensure(Settings(_env_file=None, home=sys.argv[1]), 'postgres', 's3'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, services.home], text=True).split()

    assert "glaneur.local.postgres" in modules
    assert not {"airflow", "boto3", "filelock", "httpx", "numpy", "psycopg", "rattler"} & set(modules)


def test_a_copy_of_a_home_leaves_the_originals_servers_alone(services: Settings, unset: Settings) -> None:
    shutil.copytree(services.home / "services", unset.home / "services")

    assert stop(unset) == []
    assert running(services) == {"postgres", "s3"}


def test_a_damaged_state_file_can_be_deleted_without_loss(unset: Settings) -> None:
    query(ensure(unset, "postgres"), "CREATE TABLE kept AS SELECT 7")
    stop(unset)
    state_file(unset.home, "postgres").write_text("{")

    with pytest.raises(ServiceError, match="is damaged"):
        ensure(unset, "postgres")
    state_file(unset.home, "postgres").unlink()

    assert query(ensure(unset, "postgres"), "TABLE kept") == [(7,)]


def test_a_server_that_cannot_start_gives_its_reason_in_one_line(unset: Settings) -> None:
    ensure(unset, "postgres")
    stop(unset)
    (unset.home / "postgres" / "pg_hba.conf").write_text("nonsense\n")

    with pytest.raises(ServiceError, match=r"\Apostgres stopped.*pg_hba.conf.*postgres.log.\Z"):
        ensure(unset, "postgres")
    assert running(unset) == set()


def test_a_home_that_is_a_file_gives_one_line(unset: Settings) -> None:
    unset.home.touch()

    result = glaneur(unset, "up", "--no-airflow")

    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "Check GLANEUR_HOME" in result.stderr


def test_postgres_requires_its_password(services: Settings) -> None:
    assert services.database_url
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(services.database_url.get_secret_value(), password="wrong")


def test_postgres_never_runs_with_roots_powers(services: Settings) -> None:
    server = psutil.Process(load(services.home, "postgres").processes[0].pid)
    in_own_namespace = server.uids().real == 0 and (
        Path(f"/proc/{server.pid}/ns/user").readlink() != Path(f"/proc/{os.getpid()}/ns/user").readlink()
    )
    assert server.uids().real != 0 or in_own_namespace
