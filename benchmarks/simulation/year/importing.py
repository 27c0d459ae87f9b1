"""Imports a partner's file with the command itself, in the simulation's workspace."""

import json
from pathlib import Path
from typing import Any
from unittest.mock import patch

from click.testing import CliRunner

from glaneur.cli.importing import import_file
from glaneur.store.workspace import Workspace


def import_runs(workspace: Workspace, file: Path, site: str) -> list[dict[str, Any]]:
    options = ("--site", site, "--timezone", "Europe/Paris", "--until", "check", "--json")
    with (
        patch("glaneur.settings.load_settings", return_value=workspace.settings),
        patch("glaneur.local.services.ensure", return_value=workspace.settings),
        patch("glaneur.store.workspace.prepare", return_value=workspace),
    ):
        result = CliRunner().invoke(import_file, [str(file), *options], catch_exceptions=False)
    return list(json.loads(result.stdout)["runs"])
