"""Runs a Great Expectations suite on rows."""

import json
import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glaneur.errors import InputError, first_line
from glaneur.pipeline.parameters import Table
from glaneur.settings import NO_TELEMETRY
from glaneur.store.judged import Read
from glaneur.store.masking import mask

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


def validate(file: Path, table: Table) -> list[Outcome]:
    """An expectation is left out while the site has no history for one of its parameters."""
    with ONE_AT_A_TIME:
        os.environ.update(NO_TELEMETRY)
        # Seconds to import, which a quiet night never pays.
        import great_expectations as gx
        import pandas
        from great_expectations.data_context.types.base import ProgressBarsConfig
        from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        try:
            written = json.loads(text := file.read_text(encoding="utf-8-sig"))
            # Given plain JSON, a suite would silently drop each expectation that it does not understand.
            expectations = [
                (ExpectationConfiguration(**one).to_domain_obj(), parameters_in(json.dumps(one)))
                for one in written["expectations"]
            ]
            name = str(written["name"])
        except Exception as error:
            raise InputError(f"{file} is not a Great Expectations suite: {first_line(error)}") from error
        if unknown := sorted(parameters_in(text) - table.parameters.keys()):
            raise InputError(f"{file} names the parameter {unknown[0]!r}, which Glaneur does not supply.")
        values = {key: value for key in parameters_in(text) if (value := table.parameters[key]()) is not None}
        ready = [expectation for expectation, named in expectations if named <= values.keys()]
        asset = context.data_sources.add_pandas("run").add_dataframe_asset("rows")
        frame = pandas.DataFrame(table.rows, columns=table.columns)
        batch = asset.add_batch_definition_whole_dataframe("rows").get_batch({"dataframe": frame})
        suite = gx.ExpectationSuite(name=name, expectations=ready)
        results = batch.validate(suite, expectation_parameters=values).results
        return [outcome(name, result.to_json_dict(), table.reads) for result in results]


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
    return Outcome(suite, name, bool(result["success"]), critical, fit_to_keep(details), bad)


def fit_to_keep(value: Any) -> Any:
    """Results quote collected text, which may be long or hold a secret."""
    if isinstance(value, dict):
        return {key: fit_to_keep(one) for key, one in value.items()}
    if isinstance(value, list):
        return [fit_to_keep(one) for one in value]
    return mask(value)[:LONGEST_VALUE] if isinstance(value, str) else value


def explain(failed: Outcome) -> str:
    expected, found = failed.details["expected"], failed.details["found"]
    if "unexpected_count" in found:
        return f"{failed.expectation} (not so for {found['unexpected_count']} of {found['element_count']})"
    if "observed_value" in found:
        least = expected.get("min_value")
        bound = f", expected {least:.10g} or more" if least and isinstance(least, int | float) else ""
        return f"{failed.expectation} (found {found['observed_value']}{bound})"
    return f"{failed.expectation} (it could not be evaluated)"
