"""Downloading and converting, with a hub on loopback and a model of a few bytes."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from glaneur.errors import ModelUnavailableError
from glaneur.local import doctor
from glaneur.local.cores import usable_memory
from glaneur.local.inference.known import DEFAULT_MODEL, KNOWN, KnownModel, SourceFile
from glaneur.local.progress_lines import progress_lines
from glaneur.local.weights import model_path
from tests.services import SMALL_MODEL, isolated_settings
from tests.web import Reply

BODY = bytes(range(200))
PATH = "/maker/tiny/resolve/abcdef0123/shard"
CONVERT = "glaneur.local.inference.conversion.convert"


def copy(source, target, bits, progress):
    shutil.copytree(source, target)


@pytest.fixture
def tiny(web, tmp_path, monkeypatch):
    file = SourceFile("shard", len(BODY), hashlib.sha256(BODY).hexdigest())
    monkeypatch.setitem(KNOWN, "maker/tiny", KnownModel("abcdef0123", (file,), 0.1, 0.1, 8))
    monkeypatch.setenv("HF_ENDPOINT", web.url)
    monkeypatch.setattr(CONVERT, copy)
    monkeypatch.setattr("glaneur.local.download.PAUSES", (0,))
    web.pages[PATH] = BODY
    return isolated_settings(tmp_path / "home", cache=tmp_path / "cache", llm_model="maker/tiny")


def kept(settings):
    return sorted(path.name for path in (settings.cache / "models").iterdir() if path.suffix != ".lock")


def test_commands_at_once_share_one_download_whose_source_is_deleted(tiny, web):
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(lambda _: model_path(tiny, print), range(3)))
    assert (folder / "shard").read_bytes() == BODY
    assert (web.asked(), kept(tiny)) == ([PATH], [folder.name])


@pytest.mark.parametrize("rest", [Reply(BODY[80:], 206), Reply(BODY)], ids=["ranges", "no ranges"])
def test_a_later_command_takes_up_a_download_that_was_cut(tiny, web, rest):
    answers = [
        Reply(BODY[:80], headers={"Content-Length": "200"}),
        Reply(status=503),
        Reply(status=503),
        rest,
    ]
    web.pages[PATH] = lambda: answers.pop(0)
    with pytest.raises(ModelUnavailableError, match=r"HTTP 503.*Try again"):
        model_path(tiny, print)

    assert (model_path(tiny, print) / "shard").read_bytes() == BODY
    assert web.headers_seen[-1][1]["Range"] == "bytes=80-"


@pytest.mark.parametrize("wrong", [b"", b"<p>Log in to the Wi-Fi", BODY[::-1], BODY * 2])
def test_a_wrong_file_is_not_kept(tiny, web, wrong):
    web.pages[PATH] = wrong
    with pytest.raises(ModelUnavailableError, match="SHA-256"):
        model_path(tiny, print)
    web.pages[PATH] = BODY
    assert (model_path(tiny, print) / "shard").read_bytes() == BODY


def test_a_conversion_that_was_cut_starts_again_without_a_download(tiny, web, monkeypatch):
    def cut(source, target, bits, progress):
        (target / "half").mkdir(parents=True)
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(CONVERT, cut)
    with pytest.raises(ModelUnavailableError, match=r"No space left.*GLANEUR_CACHE"):
        model_path(tiny, print)
    monkeypatch.setattr(CONVERT, copy)

    assert [file.name for file in model_path(tiny, print).iterdir()] == ["shard"]
    assert web.asked() == [PATH]


def test_the_files_of_earlier_versions_go_and_the_users_stay(tiny):
    (tiny.cache / "models").mkdir(parents=True)
    for name in ("SmolLM2-135M-Instruct-12fd25f7-Q8_0.gguf", "mine-Q8_0.gguf"):
        (tiny.cache / "models" / name).touch()
    folder = model_path(tiny, print)
    assert kept(tiny) == ["mine-Q8_0.gguf", folder.name]


@pytest.mark.parametrize(
    ("measure", "little", "named"),
    [
        ("glaneur.local.model_storage.usable_memory", 1, "of memory"),
        ("shutil.disk_usage", SimpleNamespace(free=1), "GLANEUR_CACHE"),
    ],
)
def test_too_small_a_machine_is_told_before_any_download(tiny, web, monkeypatch, measure, little, named):
    monkeypatch.setattr(measure, lambda *_: little)
    for attempt in (lambda: model_path(tiny, print), lambda: doctor._model(tiny)):
        with pytest.raises(ModelUnavailableError, match=f"{named}.*GLANEUR_LLM_URL.*{SMALL_MODEL}"):
            attempt()
    assert web.asked() == []


def test_a_containers_limit_counts_as_the_memory(tmp_path):
    (tmp_path / "memory.max").write_text("max\n")
    assert usable_memory(tmp_path) > 1000
    (tmp_path / "memory.max").write_text("1000\n")
    assert usable_memory(tmp_path) == 1000


def test_the_tests_cannot_download_the_default(tmp_path, monkeypatch):
    monkeypatch.setattr("glaneur.local.weights.require_room", lambda *_: None)
    settings = isolated_settings(tmp_path / "home", cache=tmp_path, llm_model=None)
    with pytest.raises(ModelUnavailableError, match=f"{DEFAULT_MODEL} .HTTP 404"):
        model_path(settings, print)


def test_progress_is_said_soon_then_seldom_and_a_resumed_start_is_no_speed():
    said = []
    report = progress_lines("Downloading", said.append, iter(range(601)).__next__)
    for done in range(400, 1001):
        report(done, 1000)
    assert said[0] == "Downloading: 40%, about 10 min left"
    assert said[-1] == "Downloading: 98%, about 12 s left"
    assert len(said) == 23
