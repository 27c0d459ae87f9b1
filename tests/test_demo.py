"""`glaneur demo` from a wheel, installed away from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]


@pytest.fixture
def installed(tmp_path):
    """Return the environment that holds the wheel and the pinned requirements."""
    environment = tmp_path / "installed"

    def uv(*arguments):
        variables = os.environ | {"UV_SYSTEM_CERTS": "1", "VIRTUAL_ENV": str(environment)}
        subprocess.run([find_uv_bin(), "--quiet", *arguments], env=variables, cwd=tmp_path, check=True)

    uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--compile-bytecode", "--requirements", ROOT / "requirements.txt")
    uv("pip", "install", "--compile-bytecode", *tmp_path.glob("*.whl"))
    return environment


def test_the_demo_collects_through_airflow_and_a_second_start_keeps_its_data(installed, tmp_path, web):
    home = tmp_path / "my home"
    # With no model named, it must choose the smallest: the tests' hub has no other.
    variables = os.environ | {"GLANEUR_HOME": str(home), "GLANEUR_LLM_MODEL": ""}

    def glaneur(*arguments, **more):
        command = [installed / "bin" / "glaneur", *arguments, "--json"]
        done = subprocess.run(command, env=variables | more, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    (package,) = installed.glob("lib/*/site-packages/glaneur")
    assert "[airflow.plugins]" in next(package.parent.glob("glaneur-*/entry_points.txt")).read_text()
    assert all(
        (package / name).exists() for name in ("fr.po", "web/templates/base.html", "web/static/frame.css")
    )
    shipped = {file for file in package.rglob("*") if "__pycache__" not in file.parts}

    # The user's own database is none of the demo's business.
    first = glaneur("demo", "--exit", GLANEUR_DATABASE_URL="postgresql:///mine?host=/nowhere")
    assert sorted(len(event["sources"]) for event in first["events"]) == [1, 1, 1, 1, 1, 2, 2, 3]
    assert first["backoffice"] == f"{first['airflow']}/glaneur/"
    assert first["tokens"] > 0

    second = glaneur("demo", "--exit", HF_ENDPOINT=web.url)
    assert second["events"] == first["events"]
    assert (second["password"], second["tokens"]) == (first["password"], first["tokens"])
    assert [run["counters"]["visited"] for run in second["runs"]] == [0, 0, 0]

    assert glaneur("down") == {"stopped": []}
    assert [folder.name for folder in home.iterdir()] == ["demo"]
    assert {file for file in package.rglob("*") if "__pycache__" not in file.parts} == shipped
