"""What every row is given, and what it gives back."""

import hashlib
import json
import runpy
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from platformdirs import user_cache_path

PEERS = Path(__file__).parents[1] / "peers"
GLANEUR = Path(sys.executable).with_name("glaneur")

Json = dict[str, Any]


@dataclass(frozen=True)
class Result:
    """One line of the table."""

    work: str
    glaneur: str
    peer: str
    target: str
    met: bool
    figures: Json = field(default_factory=dict)


@dataclass
class Bench:
    shared: Path
    """Holds `data/` and `score.py`."""
    size: float
    scratch: Path

    def scaled(self, full: int, least: int = 1) -> int:
        return max(least, round(full * self.size))

    def folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))

    def write(self, rows: Sequence[Json]) -> Path:
        file = self.folder() / "rows.jsonl"
        file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
        return file

    @cached_property
    def scorer(self) -> Json:
        return runpy.run_path(str(self.shared / "score.py"))

    def pages(self, kind: str = "event") -> list[Json]:
        folder = self.shared / "data" / "pages"
        labels = json_lines((folder / "labels.jsonl").read_text(encoding="utf-8"))
        return [label | {"file": str(folder / label["file"])} for label in labels if label["kind"] == kind]

    @cached_property
    def peer_python(self) -> Path:
        """Install the peers apart, once for each version of their lock file."""
        lock = PEERS / "requirements.txt"
        folder = user_cache_path("glaneur-peers") / hashlib.sha256(lock.read_bytes()).hexdigest()[:12]
        python, uv = folder / "bin" / "python", Path(sys.executable).with_name("uv")
        if not (folder / "installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
            subprocess.run([uv, "pip", "sync", "-q", "--compile-bytecode", "-p", python, lock], check=True)
            (folder / "installed").touch()
        return python

    def peer(self, script: str, *arguments: str | Path) -> list[str | Path]:
        return [self.peer_python, "-P", PEERS / f"{script}.py", *arguments]


def json_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.split("\n") if line.startswith("{")]


def require(condition: object, problem: str) -> None:
    """A figure counts only if the work was done."""
    if not condition:
        raise RuntimeError(problem)
