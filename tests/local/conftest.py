from collections.abc import Iterator
from pathlib import Path

import pytest

from glaneur.local.services import stop
from glaneur.settings import Settings
from tests.services import SMALL_MODEL, isolated_settings


@pytest.fixture
def unset(tmp_path: Path) -> Iterator[Settings]:
    """Settings that name no service, with an awkward home in a folder that only we can enter."""
    tmp_path.chmod(0o700)
    settings = isolated_settings(tmp_path / 'l\'été à "Tours"', llm_model=SMALL_MODEL)
    yield settings
    stop(settings)
