import hashlib
import io
import os
import threading
import zipfile
from collections.abc import Iterator
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from subprocess import check_output

import pytest

from glaneur.errors import ServiceError
from glaneur.local.programs import Wheel, from_wheel, installed
from glaneur.local.seaweedfs import find_weed
from glaneur.settings import Settings


@pytest.fixture
def wheel(tmp_path: Path) -> Iterator[Wheel]:
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w") as archive:
        archive.writestr("greeter-1.data/scripts/greet", "#!/bin/sh\necho bonjour\n")
    (tmp_path / "greeter.whl").write_bytes(body.getvalue())
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/greeter.whl"
        yield Wheel(url, hashlib.sha256(body.getvalue()).hexdigest())
        server.shutdown()


def test_a_program_is_downloaded_once(tmp_path: Path, wheel: Wheel) -> None:
    said: list[str] = []
    for _ in range(2):
        folder = from_wheel(tmp_path / "cache", "greeter 1", "greet", wheel, said.append)
        assert check_output([folder / "greet"]) == b"bonjour\n"
    assert said == ["Downloading greeter 1"]


def test_a_download_with_another_hash_is_not_installed(tmp_path: Path, wheel: Wheel) -> None:
    with pytest.raises(ServiceError, match="pinned SHA-256") as raised:
        from_wheel(tmp_path / "cache", "greeter 1", "greet", Wheel(wheel.url, "0" * 64), print)
    assert [part.code for part in raised.value.message.parts()] == ["install_failed", "wrong_checksum"]
    assert installed(tmp_path / "cache", "greeter 1") is None


@pytest.mark.parametrize("banner", ["version 1GB 4.48 linux", "version {build} 3.80 linux", "cannot run"])
def test_an_installed_weed_that_cannot_open_the_data_is_passed_over(
    services: Settings, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, banner: str
) -> None:
    build_file = services.home / "s3" / "build"
    (tmp_path / "weed").write_text(f"#!/bin/sh\necho {banner.format(build=build_file.read_text())}\n")
    (tmp_path / "weed").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    assert find_weed(services.cache, build_file, print).is_relative_to(services.cache)
