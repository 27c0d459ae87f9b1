"""Writes the Data Docs: the stored check results, as pages that load nothing else.

Great Expectations' own view needs scripts from seven hosts and leaves collected text raw, so only its
renderers are used. They write English, so a report in another language shows each expectation as a call.
"""

import json
import os
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from string import Template
from typing import TYPE_CHECKING, Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from glaneur.language import translations
from glaneur.messages import Message
from glaneur.quality.suites import title_of
from glaneur.settings import NO_TELEMETRY
from glaneur.store import check_results
from glaneur.store.database import Db, Lock, locked
from glaneur.store.workspace import Workspace

if TYPE_CHECKING:
    from jinja2 import Environment

FOLDER = "reports/quality"
DOCS_LOCK = 1


def write_docs(db: Db, workspace: Workspace, site: str) -> None:
    """Write the site's one page and the index again. The lock keeps an older view from landing last."""
    language = workspace.settings.language
    with locked(db, Lock.BUILD, DOCS_LOCK):
        runs = check_results.recent_checks(db, site)
        last_held = next((run for run in runs if run["failed"]), None)
        results = {
            run["id"]: [_row(result, language) for result in check_results.results_of(db, run["id"])]
            for run in runs
            if run is runs[0] or run is last_held
        }
        _write(workspace, page_of(site), "quality_site.html", site=site, runs=runs, results=results)
        sites = [run | {"page": page_of(run["site"])} for run in check_results.last_checks(db)]
        _write(workspace, "index.html", "quality_index.html", sites=sites)


def forget_values(db: Db, workspace: Workspace, site: str) -> None:
    """Take all collected text out of the site's results, and so out of its page."""
    if check_results.drop_values(db, site):
        write_docs(db, workspace, site)


def page_of(site: str) -> str:
    """Return the path of a site's page, from the index."""
    return f"sites/{quote(site, safe='')}.html"


def _write(workspace: Workspace, name: str, template: str, **values: object) -> None:
    settings = workspace.settings
    page = _templates(settings.language, settings.timezone).get_template(template).render(values)
    workspace.blobs.replace(f"{FOLDER}/{name}", BytesIO(page.encode()), "text/html; charset=utf-8")


@cache
def _templates(language: str, zone: ZoneInfo) -> "Environment":
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("glaneur.quality"), extensions=["jinja2.ext.i18n"], autoescape=True
    )
    environment.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    environment.globals |= {"language": language, "zone": str(zone)}
    environment.filters |= {
        "filled": lambda block: Template(block["template"]).safe_substitute(block.get("params") or {}),
        "moment": lambda when: f"{when.astimezone(zone):%Y-%m-%d %H:%M}",
    }
    return environment


def _row(result: Mapping[str, Any], language: str) -> dict[str, Any]:
    """Return a stored result with its title, what was expected, and what was observed."""
    details = result["details"]
    if language == "en":
        statement, observed = _rendered(result)
    else:
        statement, observed = _as_call(details), [one.worded(language) for one in _observed(details["found"])]
    error = next((one for one in details["error"].values() if isinstance(one, dict)), details["error"])
    return {
        **result,
        "title": title_of(result["expectation"], details).worded(language),
        "statement": statement,
        "observed": observed,
        "error": error.get("exception_message"),
    }


def _rendered(result: Mapping[str, Any]) -> tuple[Any, Any]:
    """Return Great Expectations' own blocks of content for the statement and the observed value."""
    os.environ.update(NO_TELEMETRY)
    from great_expectations.core import ExpectationValidationResult
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
    from great_expectations.render.renderer.content_block.validation_results_table_content_block import (
        ValidationResultsTableContentBlockRenderer,
    )

    details = result["details"]
    validation = ExpectationValidationResult(
        success=result["success"],
        expectation_config=ExpectationConfiguration(details["type"], details["expected"]),
        result=details["found"],
    )
    table: Any = ValidationResultsTableContentBlockRenderer.render([validation], include_column_name=True)
    _, statement, observed = table.to_json_dict()["table"][0][:3]
    return statement, observed


def _as_call(details: Mapping[str, Any]) -> str:
    arguments = (
        f"{name}={json.dumps(round(value, 3) if isinstance(value, float) else value, ensure_ascii=False)}"
        for name, value in sorted(details["expected"].items())
    )
    return f"{details['type']}({', '.join(arguments)})"


def _observed(found: Mapping[str, Any]) -> list[Message]:
    """Describe what an expectation found, one line at a time."""
    lines = []
    if "observed_value" in found:
        lines.append(Message("observed_value", "Found: {value}", value=found["observed_value"]))
    if "unexpected_count" in found:
        count, total = found["unexpected_count"], found["element_count"]
        lines.append(Message("unexpected_rows", "Unexpected: {count} of {total}", count=count, total=total))
    if examples := [str(one) for one in found.get("partial_unexpected_list", ()) if one is not None]:
        lines.append(Message("unexpected_values", "Such as: {values}", values=list(dict.fromkeys(examples))))
    return lines
