import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from glaneur.cli import main
from glaneur.cli.help import SECTIONS

RELEASED = """
    add alerts audit backup compare correct decisions demo digest discard doctor down eval exclude explain
    export forget import lineage maintain merge pause publish read release replay restore resume review run
    serve show split status thaw try undo up user
"""


def help_lines(*command):
    """Return what an 80-column terminal shows, of which click uses 78."""
    return CliRunner().invoke(main, [*command, "--help"], terminal_width=78).stdout.splitlines()


def test_no_released_command_is_renamed():
    assert set(RELEASED.split()) <= set(main.commands)


def test_help_lists_each_command_once_in_a_section_with_its_whole_summary_on_one_line():
    lines = help_lines()
    listed = [tuple(line.split(maxsplit=1)) for line in lines if re.match(r"  [a-z]+  ", line)]
    assert sorted(name for name, _ in listed) == sorted(main.commands)
    assert listed == [row for summaries in SECTIONS.values() for row in summaries.items()]
    assert [line[:-1] for line in lines if re.fullmatch(r"\w.*:", line)] == ["Options", *SECTIONS]
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("group", ["alerts", "serve", "user"])
def test_no_summary_of_a_subcommand_is_cut_short(group):
    lines = help_lines(group)
    assert [line for line in lines[lines.index("Commands:") :] if line.endswith("...")] == []


def test_every_command_has_help(project):
    for name in main.commands:
        assert len(project.glaneur(name, "--help").stdout.splitlines()) > 5


def test_help_imports_no_heavy_library():
    probe = "import sys, glaneur.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", probe], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"psycopg", "pydantic", "lxml", "httpx", "boto3", "airflow", "rich"}.isdisjoint(loaded)
