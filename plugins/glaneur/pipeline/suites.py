"""Runs a Great Expectations suite on rows."""

import json
import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glaneur.errors import InputError, first_line
from glaneur.settings import NO_TELEMETRY

# Great Expectations keeps its context in a global.
ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Outcome:
    suite: str
    expectation: str
    success: bool
    details: dict[str, Any]


def validate(
    file: Path, rows: Sequence[Mapping[str, Any]], columns: Sequence[str], parameters: Mapping[str, float]
) -> list[Outcome]:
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
            written = json.loads(file.read_bytes())
            # Given plain JSON, a suite would silently drop each expectation that it does not understand.
            expectations = [
                ExpectationConfiguration(**one).to_domain_obj() for one in written["expectations"]
            ]
            suite = gx.ExpectationSuite(name=written["name"], expectations=expectations)
        except Exception as error:
            raise InputError(f"{file} is not a Great Expectations suite: {first_line(error)}") from error
        asset = context.data_sources.add_pandas("run").add_dataframe_asset("rows")
        frame = pandas.DataFrame(list(rows), columns=list(columns))
        batch = asset.add_batch_definition_whole_dataframe("rows").get_batch({"dataframe": frame})
        results = batch.validate(suite, expectation_parameters=dict(parameters)).results
    return [outcome(suite.name, result.to_json_dict()) for result in results]


def outcome(suite: str, result: Mapping[str, Any]) -> Outcome:
    config = result["expectation_config"]
    name = config.get("description") or f"{config['type']} on {config['kwargs'].get('column', 'the rows')}"
    details = {"expected": config["kwargs"], "found": result["result"], "error": result["exception_info"]}
    return Outcome(suite, name, bool(result["success"]), details)


def explain(failed: Outcome) -> str:
    expected, found = failed.details["expected"], failed.details["found"]
    if "unexpected_count" in found:
        return f"{failed.expectation} (not so for {found['unexpected_count']} of {found['element_count']})"
    if "observed_value" in found:
        bound = f", expected {expected['min_value']:g} or more" if expected.get("min_value") else ""
        return f"{failed.expectation} (found {found['observed_value']}{bound})"
    return f"{failed.expectation} (it could not be evaluated)"
