"""Data Docs: the stored results, as Great Expectations words them, in pages that load nothing else.

Its own view needs scripts from seven hosts and leaves collected text raw, so only its renderers are used.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from io import BytesIO
from string import Template
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from glaneur.settings import NO_TELEMETRY
from glaneur.store import check_results
from glaneur.store.database import Db, Lock, locked

if TYPE_CHECKING:
    from jinja2 import Environment

    from glaneur.store.blobs import Blobs

FOLDER = "reports/quality"
DOCS_LOCK = 1


def write_docs(db: Db, blobs: "Blobs", site: str) -> None:
    """Write the site's one page and the index again. The lock keeps an older view from landing last."""
    with locked(db, Lock.BUILD, DOCS_LOCK):
        runs = check_results.recent_checks(db, site)
        last_held = next((run for run in runs if run["failed"]), None)
        shown = [run for run in runs if run is runs[0] or run is last_held]
        results = {run["id"]: rendered(check_results.results_of(db, run["id"])) for run in shown}
        write(blobs, page_of(site), "quality_site.html", site=site, runs=runs, results=results)
        sites = [run | {"page": page_of(run["site"])} for run in check_results.last_checks(db)]
        write(blobs, "index.html", "quality_index.html", sites=sites)


def forget_values(db: Db, blobs: "Blobs", site: str) -> None:
    """Take all collected text out of the site's results, and so out of its page."""
    if check_results.drop_values(db, site):
        write_docs(db, blobs, site)


def page_of(site: str) -> str:
    return f"sites/{quote(site, safe='')}.html"


def write(blobs: "Blobs", name: str, template: str, **values: object) -> None:
    page = templates().get_template(template).render(values)
    blobs.replace(f"{FOLDER}/{name}", BytesIO(page.encode()), "text/html; charset=utf-8")


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader("glaneur.quality"), autoescape=True)
    environment.filters["worded"] = lambda block: Template(block["template"]).safe_substitute(
        block.get("params") or {}
    )
    return environment


def rendered(results: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    os.environ.update(NO_TELEMETRY)
    from great_expectations.core import ExpectationValidationResult
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
    from great_expectations.render.renderer.content_block.validation_results_table_content_block import (
        ValidationResultsTableContentBlockRenderer,
    )

    def row(result: Mapping[str, Any]) -> dict[str, Any]:
        details = result["details"]
        validation = ExpectationValidationResult(
            success=result["success"],
            expectation_config=ExpectationConfiguration(details["type"], details["expected"]),
            result=details["found"],
        )
        table: Any = ValidationResultsTableContentBlockRenderer.render([validation], include_column_name=True)
        _, statement, observed = table.to_json_dict()["table"][0][:3]
        error = next((one for one in details["error"].values() if isinstance(one, dict)), details["error"])
        return {
            **result,
            "statement": statement,
            "observed": observed,
            "error": error.get("exception_message"),
        }

    return [row(result) for result in results]
