"""What each model proved in its exams, kept in a file for the commands that have no database."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from glaneur.extract.exam import Results
from glaneur.extract.model import Model

RESULTS = TypeAdapter(dict[str, Results])


@contextmanager
def remembered(model: Model, cache: Path, endpoint: str, name: str) -> Iterator[None]:
    """Give a model the results that it had under this name at this endpoint, and keep its new ones."""
    file = cache / "exams" / f"{hashlib.sha256(json.dumps([endpoint, name]).encode()).hexdigest()}.json"
    known: dict[str, Results] = {}
    # A file that is missing, half written or read-only costs one more sitting, and nothing else.
    with suppress(OSError, ValidationError):
        known = RESULTS.validate_json(file.read_bytes())
    model.results.update(known)
    try:
        yield
    finally:
        # A model that gave no right answer at all was more likely out of order than that weak.
        results = {
            exam: one for exam, one in model.results.items() if any(right for right, *_ in one.values())
        }
        if results != known:
            with suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(RESULTS.dump_json(results))
