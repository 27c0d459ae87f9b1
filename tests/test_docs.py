"""The manual lists every setting, its links lead somewhere, and a user needs no outside data."""

import re
from pathlib import Path

import pytest

from glaneur.settings import PREFIX, Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MEASUREMENTS = ROOT / "docs" / "benchmarks.md"


def prose(page: Path) -> str:
    """Return a page without its code blocks, whose comments look like headings."""
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def settings_rows() -> list[list[str]]:
    section = prose(ROOT / "docs" / "settings.md").split("\n## Settings\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\|(.+)\|$", section, re.M)[2:]
    return [[cell.strip() for cell in row.split("|")] for row in rows]


def test_the_table_has_every_setting_once_and_nothing_else() -> None:
    ours = {PREFIX + name.upper() + ("_<NAME>" if name == "secret" else "") for name in Settings.model_fields}
    interpolated = re.findall(r"(?<!\$)\$\{(\w+)", (ROOT / "docker-compose.yaml").read_text())
    listed = [name.strip("` ") for names, *_ in settings_rows() for name in names.split(",")]
    assert sorted(listed) == sorted({*ours, *interpolated, "COMPOSE_PROFILES"})


def test_every_setting_has_a_default_and_a_meaning() -> None:
    assert [row for row in settings_rows() if len(row) != 3 or not all(row)] == []


def test_the_table_gives_the_real_numeric_defaults() -> None:
    listed = {names.strip("`"): default for names, default, _ in settings_rows()}
    real = {
        PREFIX + name.upper(): f"{field.default:,}"
        for name, field in Settings.model_fields.items()
        if type(field.default) in (int, float)
    }
    assert {name: listed.get(name) for name in real} == real


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page: Path) -> None:
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_only_the_measurements_need_data_from_outside_the_repository() -> None:
    others = [page for page in PAGES if page != MEASUREMENTS]
    assert [page.name for page in others if "../shared" in page.read_text(encoding="utf-8")] == []
