"""Says which records need a person's approval, by GLANEUR_APPROVE."""

from typing import Literal

from glaneur.extract.reading import Record, flag
from glaneur.language import _

APPROVAL = "approval"
"""In place of a field, in the flag of a record that waits with no doubt of its own to show."""
Rule = Literal["doubtful", "all"]


def needs_approval(record: Record, approve: str) -> tuple[Rule | None, tuple[str, ...]]:
    """Return the rule by which the record waits, if one does, and its flags, of which it then has one."""
    if record.doubtful and approve != "none":
        return "doubtful", record.flags or (flag(APPROVAL, _("its reader is in doubt")),)
    if approve == "all":
        return "all", (*record.flags, flag(APPROVAL, _("every record waits for a person")))
    return None, record.flags
