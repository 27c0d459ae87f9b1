"""Compares what is read from labelled pages with their labels."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

from glaneur.capture.pictures import picture_name
from glaneur.capture.words import squeeze
from glaneur.datasets.definition import Dataset
from glaneur.extract.model import Model
from glaneur.extract.reading import Fields
from glaneur.operations.evaluate.labels import LabelledPage
from glaneur.operations.evaluate.preview import preview

OUTCOMES = ("right", "wrong", "missed", "invented")
VERDICTS = ("whole", "silently_wrong", "flagged", "waiting")
SHARE_OF_A_NAME = 0.6


def score_pages(
    pages: Sequence[LabelledPage],
    dataset: Dataset,
    choices: Mapping[str, Any],
    model: Model,
    progress: Callable[[str, int, int], None],
) -> dict[str, Any]:
    """Read the pages, and return how many are whole, the rates by field, each fault, and the cost.

    Records wait as they do by default, so that a score does not depend on GLANEUR_APPROVE.
    """
    verdicts: Counter[str] = Counter()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    report: dict[str, Any] = {"other_pages_kept": [], "faults": [], "errors": []}
    before, started = model.usage, time.monotonic()
    for done, page in enumerate(pages):
        progress("Reading", done, len(pages))
        result, status = preview(page.source, dataset, choices, model, extract=True, approve="doubtful")
        name = page.source.id
        if status:
            report["errors"].append({"id": name, "error": result["error"], "status": status})
        if page.expected is None:
            report["other_pages_kept"] += [name] if any(not one["waits"] for one in result["records"]) else []
            continue
        record = _labelled_record(result["records"], page.expected, dataset)
        outcomes = _outcomes(record, page.expected, dataset)
        verdicts.update(_page_verdicts(record, outcomes, dataset))
        for field, outcome in outcomes.items():
            counts[field][outcome] += 1
            if outcome != "right":
                values = {"got": record.get(field), "expected": page.expected[field][0]}
                report["faults"].append({"id": name, "field": field, "outcome": outcome, **values})
    spent = model.usage - before
    labelled = sum(page.expected is not None for page in pages)
    return {
        "pages": len(pages),
        **{name: round(verdicts[name] / labelled, 3) if labelled else None for name in VERDICTS},
        "counts": {name: verdicts[name] for name in VERDICTS},
        "other_pages": sum(page.expected is None for page in pages),
        "fields": {name: _rates(counts[name]) for name in dataset.schema.model_fields if name in counts},
        "all": _rates(sum(counts.values(), Counter())),
        "tokens_per_page": round((spent.input_tokens + spent.output_tokens) / len(pages)),
        "seconds_per_page": round((time.monotonic() - started) / len(pages), 2),
        **report,
    }


def _page_verdicts(record: Fields, outcomes: Mapping[str, str], dataset: Dataset) -> list[str]:
    """Judge a page by the fields that an editor needs: those that the dataset sorts and lists items by."""
    needed = {*dataset.order, *dataset.summary} if dataset.summary else {*outcomes} - {*dataset.image_fields}
    # A name that the label lacks may well be on the page, whereas a date or an amount is never guessed.
    found = {
        outcome
        for name, outcome in outcomes.items()
        if name in needed and not (outcome == "invented" and _is_name(record[name]))
    }
    flagged = bool(record.get("flags"))
    holds = (
        found <= {"right"},
        bool(found & {"wrong", "invented"}) and not flagged,
        flagged,
        record.get("waits"),
    )
    return list(compress(VERDICTS, holds))


def _labelled_record(
    records: Sequence[Fields], expected: Mapping[str, list[Any]], dataset: Dataset
) -> Fields:
    """Return the record that a label is for: the first that agrees on the dataset's sort field."""
    key = next((name for name in dataset.order if name in expected), None)
    return min(records, key=lambda record: bool(key and record[key] not in expected[key]), default={})


def _outcomes(record: Fields, expected: Mapping[str, list[Any]], dataset: Dataset) -> dict[str, str]:
    """Return each field's outcome. One that is null in both, or only tolerated, has none."""
    outcomes = {}
    for name, accepted in expected.items():
        got, is_picture = record.get(name), name in dataset.image_fields
        agrees = got is not None and any(_same(got, one, is_picture) for one in accepted if one is not None)
        if accepted[0] is not None:
            outcomes[name] = "right" if agrees else "missed" if got is None else "wrong"
        elif got is not None and not agrees:
            outcomes[name] = "invented"
    return outcomes


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and bool(re.search(r"[^\W\d_]", value))


def _same(got: Any, wanted: Any, is_picture: bool) -> bool:
    if is_picture:
        return picture_name(got) == picture_name(wanted)
    if not _is_name(wanted):
        return bool(got == wanted)
    part, whole = sorted((squeeze(got), squeeze(wanted)), key=len)
    return part in whole and len(part) >= SHARE_OF_A_NAME * len(whole)


def _rates(count: Counter[str]) -> dict[str, float | None]:
    right, wrong, missed, invented = (count[outcome] for outcome in OUTCOMES)
    totals = {"recall": right + wrong + missed, "precision": right + wrong + invented}
    return {outcome: count[outcome] for outcome in OUTCOMES} | {
        name: round(right / total, 3) if total else None for name, total in totals.items()
    }
