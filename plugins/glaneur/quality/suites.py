"""Runs a Great Expectations suite on rows."""

import json
import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from glaneur.errors import InputError, first_line
from glaneur.quality.parameters import Table
from glaneur.settings import NO_TELEMETRY
from glaneur.store.judged import Read
from glaneur.store.masking import mask
from glaneur.store.texts import edit_texts

# Great Expectations keeps its context in a global.
ONE_AT_A_TIME = threading.Lock()
PARAMETER = re.compile(r'"\$PARAMETER"\s*:\s*"([^"]*)"')
LONGEST_VALUE = 200


@dataclass(frozen=True)
class Outcome:
    suite: str
    expectation: str
    success: bool
    critical: bool
    details: dict[str, Any]
    reads: Sequence[Read] = ()
    """Some of the readings that it failed on."""

    @property
    def column(self) -> str | None:
        return self.details["expected"].get("column") or None

    @property
    def holds(self) -> bool:
        return self.critical and not self.success


def parameters_in(text: str) -> set[str]:
    return {name for expression in PARAMETER.findall(text) for name in re.findall(r"[^\W\d]\w*", expression)}


@cache
def batch_definition() -> Any:
    os.environ.update(NO_TELEMETRY)
    # Seconds to import, which a quiet night never pays.
    import great_expectations as gx
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
    )
    source = gx.get_context(config, mode="ephemeral").data_sources.add_pandas("run")
    return source.add_dataframe_asset("rows").add_batch_definition_whole_dataframe("rows")


def validate(file: Path, table: Table) -> list[Outcome]:
    with ONE_AT_A_TIME:
        definition = batch_definition()
        import pandas
        from great_expectations import ExpectationSuite
        from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

        try:
            written = json.loads(text := file.read_text(encoding="utf-8-sig"))
            # Given plain JSON, a suite would silently drop each expectation that it does not understand.
            expectations = [
                (ExpectationConfiguration(**one).to_domain_obj(), one.get("kwargs", {}))
                for one in written["expectations"]
            ]
            name = str(written["name"])
        except Exception as error:
            raise InputError(f"{file} is not a Great Expectations suite: {first_line(error)}") from error
        if unknown := sorted(parameters_in(text) - table.parameters.keys()):
            raise InputError(f"{file} names the parameter {unknown[0]!r}, which Glaneur does not supply.")
        values = {key: table.parameters[key]() for key in parameters_in(text)}
        suite = ExpectationSuite(
            name, [one for one, kwargs in expectations if asks_something(kwargs, values)]
        )
        batch = definition.get_batch({"dataframe": pandas.DataFrame(table.rows, columns=table.columns)})
        results = batch.validate(suite, expectation_parameters=values).results if suite.expectations else []
        return [outcome(name, result.to_json_dict(), table.reads) for result in results]


def asks_something(kwargs: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    """An expectation is left out while the site's history gives it no bound, or one that nothing can fail."""
    return not any(
        values[name] is None or (argument in ("mostly", "value_set") and not values[name])
        for argument, given in kwargs.items()
        for name in parameters_in(json.dumps(given))
    )


def outcome(suite: str, result: Mapping[str, Any], reads: Sequence[Read]) -> Outcome:
    config, found = result["expectation_config"], result["result"]
    name = config.get("description") or f"{config['type']} on {config['kwargs'].get('column', 'the rows')}"
    rows = found.pop("partial_unexpected_index_list", None) or ()
    config["kwargs"].pop("batch_id", None)
    details = {
        "type": config["type"],
        "expected": config["kwargs"],
        "found": found,
        "error": result["exception_info"],
    }
    critical = config.get("severity", "critical") == "critical"
    bad = [reads[row] for row in rows if isinstance(row, int) and row < len(reads)]
    return Outcome(suite, name, bool(result["success"]), critical, edit_texts(details, fit_to_keep), bad)


def fit_to_keep(text: str) -> str:
    """Results quote collected text, which may be long or hold a secret."""
    return mask(text)[:LONGEST_VALUE]


def explain(failed: Outcome) -> str:
    expected, found = failed.details["expected"], failed.details["found"]
    if "unexpected_count" in found:
        return f"{failed.expectation} (not so for {found['unexpected_count']} of {found['element_count']})"
    if "observed_value" in found:
        least = expected.get("min_value")
        bound = f", expected {least:.10g} or more" if least and isinstance(least, int | float) else ""
        return f"{failed.expectation} (found {found['observed_value']}{bound})"
    return f"{failed.expectation} (it could not be evaluated)"
