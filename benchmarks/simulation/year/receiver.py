"""A receiver that applies the webhooks, and must end each night with what the export holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from .items import Item, describe_item, facts, is_live

RESTLESS_NIGHTS = 5


class Receiver:
    def __init__(self) -> None:
        self.items: dict[str, Item] = {}
        self._updated: dict[str, set[int]] = defaultdict(set)
        self._reported: set[tuple[str, str]] = set()

    def apply(self, night: int, messages: Sequence[Item]) -> None:
        for message in messages:
            item = message["data"]
            if message["type"] in ("events.withdrawn", "events.merged") or not is_live(item):
                self.items.pop(item["id"], None)
            else:
                self.items[item["id"]] = item
            self._updated[item["id"]].add(night)

    def faults(self, night: int, export: Sequence[Item]) -> Iterator[tuple[str, str, Item]]:
        """Yield the kind, details and item of each fault, once."""
        live = {item["id"]: item for item in export if is_live(item)}
        for id, item in (self.items | live).items():
            ours, theirs = self.items.get(id), live.get(id)
            if compared(ours) != compared(theirs):
                kind = "receiver differs"
                detail = f"{ours and describe_item(ours)}, not {theirs and describe_item(theirs)}"
            elif self._updated[id].issuperset(range(night - RESTLESS_NIGHTS + 1, night + 1)):
                kind, detail = "new version each night", describe_item(item)
            else:
                continue
            if (kind, id) not in self._reported:
                self._reported.add((kind, id))
                yield kind, detail, item


def compared(item: Item | None) -> object:
    return item and (facts(item), item["description"], item["sources"])
