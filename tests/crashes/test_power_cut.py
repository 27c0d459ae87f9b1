import json
import subprocess

import psutil
import psycopg
import pytest

from glaneur.local import state
from glaneur.local.private import write_private
from glaneur.local.process import Command, spawn
from glaneur.local.services import ensure, running, stop
from glaneur.local.write_through import write_through
from glaneur.store.blobs import Blobs
from tests.crashes.faults import cut_power
from tests.crashes.volume import lose_unflushed, small_volume
from tests.services import isolated_settings


@pytest.fixture
def volume(tmp_path):
    with small_volume(tmp_path / "volume") as mounted:
        if not mounted:
            pytest.skip("Mounting a volume takes root.")
        yield tmp_path / "volume"


def test_a_service_stops_on_a_full_disk(volume):
    unset = isolated_settings(volume / "home")
    ensure(unset, "postgres")
    subprocess.run(["fallocate", "--length", "1G", volume / "ballast"], capture_output=True)
    with pytest.raises(OSError, match="No space"):
        write_private(volume / "more", "x" * 100_000)
    assert stop(unset) == ["postgres"]
    assert running(unset) == set()


def test_blobs_and_secrets_outlive_a_cut_just_after_the_first_start(volume):
    unset = isolated_settings(volume / "home")
    try:
        before = ensure(unset, "postgres", "s3")
        blobs = Blobs(before)
        blobs.ensure_bucket()
        bodies = {blobs.put(body): body for body in (b"page %d" % number * 999 for number in range(20))}
        cut_power(unset.home, volume)

        assert (unset.home / "s3" / "build").read_text()
        assert ensure(unset, "postgres", "s3") == before
        psycopg.connect(before.database_url.get_secret_value()).close()
        assert {sha256: blobs.get(sha256) for sha256 in bodies} == bodies
    finally:
        stop(unset)


def test_a_replaced_secret_is_not_brought_back(volume):
    for secret in ("old", "new"):
        write_private(volume / "airflow" / "passwords.json", secret)
    lose_unflushed(volume)
    assert (volume / "airflow" / "passwords.json").read_text() == "new"


def test_files_from_before_the_mark_are_written_through_too(volume):
    (data := volume / "data" / "store").mkdir(parents=True)
    (data / "old").write_text("one")
    assert write_through(data.parent)
    for path in (data / "old", data / "new", volume / "unmarked"):
        with path.open("a") as file:
            file.write("two")
    lose_unflushed(volume)
    assert {path.name: path.read_text() for path in data.iterdir()} == {"old": "onetwo", "new": "two"}
    assert not (volume / "unmarked").exists() or not (volume / "unmarked").read_text()


def test_a_process_is_not_taken_for_a_server_of_an_earlier_boot(tmp_path):
    (tmp_path / "services").mkdir()
    stranger = spawn(Command("s3", ["sleep", "60"], tmp_path, {}), tmp_path)
    try:
        state.save(tmp_path, "s3", state.State(processes=[stranger], answered=True))
        assert state.load(tmp_path, "s3").is_up()
        file = state.state_file(tmp_path, "s3")
        file.write_text(json.dumps(json.loads(file.read_text()) | {"boot": "another"}))
        stop(isolated_settings(tmp_path))
        assert stranger.find()
    finally:
        psutil.Process(stranger.pid).kill()
