"""Makes the reading of an entry from the fields of its sittings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from glaneur.capture.words import squeeze
from glaneur.datasets.events.lifecycle import part
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema import DEFAULTS
from glaneur.extract.quotes import declared, record
from glaneur.extract.reading import Context, Reading, Record
from glaneur.language import _

OF_THE_VENUE = ("address", "postcode", "latitude", "longitude")


def reading_of(sittings: Iterable[Sitting], context: Context, flags: Sequence[str] = ()) -> Reading:
    usual = declared(context)
    elsewhere = {name: one for name, one in usual.items() if name not in OF_THE_VENUE}
    home = squeeze(str(context.declared.get("venue", "")))
    records: dict[str, Record] = {}
    for sitting in sittings:
        if "title" not in sitting:
            return Reading(discarded=_("It has no title."))
        at_home = squeeze(sitting["venue"].value) == home if "venue" in sitting else "address" not in sitting
        made = record(DEFAULTS, (usual if at_home else elsewhere) | sitting)
        records.setdefault(part(made.fields), replace(made, flags=tuple(flags)) if flags else made)
    if not records:
        return Reading(discarded=_("It has no date to show."))
    return Reading(tuple(records[key] for key in sorted(records)))
