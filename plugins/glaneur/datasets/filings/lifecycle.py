"""When a filing is looked at again, and when a transaction counts."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from glaneur.extract.reading import Fields

LOOKS = (timedelta(days=7), timedelta(days=30))
"""After publication, for a silent correction or a withdrawal at the same address."""


def part(line: Fields) -> str:
    return f"{line['filing'] or ''}/{line['line']}"


def revisit(lines: Sequence[Fields], now: datetime) -> datetime | None:
    if not (days := [line["published_on"] for line in lines if line["published_on"]]):
        return None
    published = datetime.fromisoformat(max(days)).replace(tzinfo=UTC)
    return next((published + delay for delay in LOOKS if published + delay > now), None)


def retire(line: Fields, now: datetime) -> Fields:
    return {**line, "status": "withdrawn"}


def public_at(line: Fields, moment: datetime) -> bool:
    """Return whether a transaction was public and in force at a moment.

    A line that stopped counting at a time which its source does not give is left out.
    """
    since = line["published_at"] or (line["published_on"] and f"{line['published_on']}T23:59:59Z")
    if not since or datetime.fromisoformat(since) > moment:
        return False
    until = line["superseded_at"]
    return line["status"] == "current" or bool(until and moment < datetime.fromisoformat(until))
