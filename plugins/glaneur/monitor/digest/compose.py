"""From a period's activity to the digest's text, with the model if there is one and it is needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from babel.dates import format_date

from glaneur.errors import GlaneurError
from glaneur.extract.model import Endpoint, Model
from glaneur.monitor.digest import layout
from glaneur.monitor.digest.activity import Activity
from glaneur.monitor.digest.claims import Checked, check
from glaneur.monitor.digest.findings import Finding, Totals, find, totals_of
from glaneur.monitor.digest.phrases import Phrases
from glaneur.monitor.digest.prompt import Exhibit, Report, describe, exhibits_of, question
from glaneur.monitor.digest.sanitize import cleaner
from glaneur.settings import Settings

TOKEN_LIMITS = (2000, 4000)


@dataclass(frozen=True)
class Digest:
    ok: bool
    language: str
    subject: str
    body: str
    parts: dict[str, list[str]]
    totals: Totals
    findings: list[dict[str, Any]]
    model: str | None
    """Its name, if some of its text is shown."""
    dropped: list[str]


def compose(night: Sequence[Activity], day: date, settings: Settings) -> Digest:
    say, findings, totals = Phrases(settings.language), find(night), totals_of(night)
    checked, note = Checked(), None
    if settings.digest_llm_url and not layout.is_well(findings):
        checked, note = consult(night, findings, say, settings)
    parts = layout.parts_of(findings, totals, checked.kept if checked.passes else (), say)
    state = layout.state_of(findings, totals, say)
    return Digest(
        ok=all(finding.section == "observations" for finding in findings),
        language=say.language,
        subject=say("subject", day=format_date(day, "long", say.language), state=state),
        body=layout.body_of(parts, note, say),
        parts=parts,
        totals=totals,
        findings=[describe(finding, say, sites=None, lines=None) for finding in findings],
        model=settings.digest_llm_model if checked.passes else None,
        dropped=checked.dropped,
    )


def consult(
    night: Sequence[Activity], findings: Sequence[Finding], say: Phrases, settings: Settings
) -> tuple[Checked, str | None]:
    """Return the model's checked claims, and a note for the reader. Nothing that it does stops the digest."""
    if not (exhibits := exhibits_of(findings, say)):
        return Checked(), None
    try:
        report = ask(totals_of(night), exhibits, say, settings)
    except GlaneurError as error:
        cause = cleaner(settings)(str(error)).replace("GLANEUR_LLM_", "GLANEUR_DIGEST_LLM_")
        return Checked(), say("model_down", error=cause)
    checked = check(report, exhibits, night, say.language)
    return checked, say("by_model", model=settings.digest_llm_model) if checked.passes else say("model_wrong")


def ask(totals: Totals, exhibits: Sequence[Exhibit], say: Phrases, settings: Settings) -> Report:
    with Model(lambda: Endpoint.from_settings(with_digest_model(settings))) as model:
        return model.ask(*question(totals, exhibits, say), Report, TOKEN_LIMITS)


def with_digest_model(settings: Settings) -> Settings:
    """The model that reads the pages is never asked in its place: logs go only where they are sent."""
    own = {f"llm_{name}": getattr(settings, f"digest_llm_{name}") for name in ("url", "model", "key")}
    return settings.model_copy(update=own)
