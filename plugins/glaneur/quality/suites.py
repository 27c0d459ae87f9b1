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
from glaneur.messages import Message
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
    """The result of one expectation."""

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
        """Whether this failure holds the run."""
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
    """Run the suite in `file` on the table, but for the expectations that nothing could fail yet."""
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
            raise InputError(
                Message(
                    "invalid_suite",
                    "{file} is not a Great Expectations suite: {reason}",
                    file=file,
                    reason=first_line(error),
                )
            ) from error
        if unknown := sorted(parameters_in(text) - table.parameters.keys()):
            raise InputError(
                Message(
                    "unknown_suite_parameter",
                    "{file} names the parameter {name!r}, which Glaneur does not supply.",
                    file=file,
                    name=unknown[0],
                )
            )
        values = {key: table.parameters[key]() for key in parameters_in(text)}
        suite = ExpectationSuite(name, [one for one, kwargs in expectations if _can_fail(kwargs, values)])
        batch = definition.get_batch({"dataframe": pandas.DataFrame(table.rows, columns=table.columns)})
        results = batch.validate(suite, expectation_parameters=values).results if suite.expectations else []
        return [_outcome(name, result.to_json_dict(), table.reads) for result in results]


def _can_fail(kwargs: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    """Return whether the site's history gives an expectation bounds that a run could fail."""
    return not any(
        values[name] is None or (argument in ("mostly", "value_set") and not values[name])
        for argument, given in kwargs.items()
        for name in parameters_in(json.dumps(given))
    )


def _outcome(suite: str, result: Mapping[str, Any], reads: Sequence[Read]) -> Outcome:
    config, found = result["expectation_config"], result["result"]
    rows = found.pop("partial_unexpected_index_list", None) or ()
    config["kwargs"].pop("batch_id", None)
    details = {
        "type": config["type"],
        "expected": config["kwargs"],
        "found": found,
        "error": result["exception_info"],
    }
    name = config.get("description") or str(_default_title(details))
    critical = config.get("severity", "critical") == "critical"
    bad = [reads[row] for row in rows if isinstance(row, int) and row < len(reads)]
    return Outcome(suite, name, bool(result["success"]), critical, edit_texts(details, _masked_and_cut), bad)


def _masked_and_cut(text: str) -> str:
    """Mask and shorten a text, since results quote collected text, which may be long or hold a secret."""
    return mask(text)[:LONGEST_VALUE]


def title_of(expectation: str, details: Mapping[str, Any]) -> Message:
    """Name an expectation by its description. The catalogue has ours, and a user's is shown as written."""
    default = _default_title(details)
    if expectation == str(default):
        return default
    return Message("expectation", "{description:translated}", description=expectation)


def _default_title(details: Mapping[str, Any]) -> Message:
    if column := details["expected"].get("column"):
        return Message("expectation_on_column", "{type} on {column}", type=details["type"], column=column)
    return Message("expectation_on_rows", "{type} on the rows", type=details["type"])


def explain(failed: Outcome) -> Message:
    """Say what a failed expectation asked for, and what was found."""
    title, found = title_of(failed.expectation, failed.details), failed.details["found"]
    if "unexpected_count" in found:
        return Message(
            "check_failed_on_rows",
            "{expectation} (not so for {count} of {total})",
            expectation=title,
            count=found["unexpected_count"],
            total=found["element_count"],
        )
    if "observed_value" not in found:
        return Message("check_not_evaluated", "{expectation} (it could not be evaluated)", expectation=title)
    observed, least = found["observed_value"], failed.details["expected"].get("min_value")
    observed = observed if isinstance(observed, int | float) else str(observed)
    if least and isinstance(least, int | float):
        return Message(
            "check_found_too_little",
            "{expectation} (found {found}, expected {least:.10g} or more)",
            expectation=title,
            found=observed,
            least=least,
        )
    return Message("check_found", "{expectation} (found {found})", expectation=title, found=observed)
