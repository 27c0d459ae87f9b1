"""Chooses the status of an event's sittings, from its notices and what a model quotes."""

from glaneur.datasets.events import notices
from glaneur.datasets.events.ballot import DISPUTED, Ballot
from glaneur.datasets.events.schedule import Sitting
from glaneur.extract.passage import Passage
from glaneur.extract.quotes import Stated
from glaneur.language import _


def with_status(passage: Passage, sittings: list[Sitting], is_one: bool, ballot: Ballot) -> list[Sitting]:
    """Return the sittings with their status. `is_one` if the page gives them as one date, or one rule."""
    if quoted := _quoted(passage, is_one, ballot):
        concerned = _on_its_line(passage, sittings, quoted.quote) or sittings
        return [one | {"status": quoted} if one in concerned else one for one in sittings]
    noticed = notices.of_the_page(passage.page, None if passage.is_whole else passage.rows)
    if not noticed or any("status" in one for one in sittings):
        return [one | noticed for one in sittings] if is_one else sittings
    # A cancellation goes out at once, so one that a capable model does not see is left to a person.
    if ballot.decides("status") and noticed["status"].value != "sold_out":
        ballot.doubt("status", DISPUTED, unless=not passage.is_whole)
    elif is_one:
        return [one | noticed for one in sittings]
    else:
        ballot.doubt("status", _("the page has a notice, and does not say of which sitting"))
    return sittings


def _quoted(passage: Passage, is_one: bool, ballot: Ballot) -> Stated | None:
    """Return a model's status, if its quote is in the page and sets no condition."""
    page, decides = passage.page, ballot.decides("status")
    for change in ballot.entry.changes if ballot.entry and ballot.hears("status") else ():
        status, words = change["status"], passage.locate(change["words"] or "")
        if not (status and words):
            ballot.misquoted("status")
            continue
        at = max(page.text.find(words, passage.start), 0) or page.text.find(words)
        is_outdated = status != "sold_out" and notices.rescheduled(page, passage.rows)
        if at >= 0 and notices.is_conditional(page, at):
            ballot.doubt("status", DISPUTED, unless=not decides)
        elif not is_outdated and (decides or (is_one and notices.of_a_label(words, page.context) == status)):
            return Stated(status, words)
    return None


def _on_its_line(passage: Passage, sittings: list[Sitting], words: str) -> list[Sitting]:
    """Return the sittings whose dates stand on a notice's line."""
    page = passage.page
    rows = {page.row(start) for start, _end in passage.spans(words)}
    days = {str(page.day(one)) for one in passage.dates if page.row(one.start) in rows and not one.until}
    return [one for one in sittings if one["start_date"].value in days]
