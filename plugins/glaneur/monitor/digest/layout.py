"""Lays out the digest. What code found is always there: a model's claim can only stand beside it."""

from collections.abc import Iterator, Sequence

from glaneur.language import _
from glaneur.monitor.digest.claims import Kept
from glaneur.monitor.digest.findings import SECTIONS, Finding, Totals
from glaneur.monitor.digest.phrases import Phrases
from glaneur.monitor.digest.prompt import FINDINGS_SHOWN, SITES_SHOWN
from glaneur.monitor.digest.sanitize import shorten
from glaneur.monitor.workload import Workload

QUOTES_SHOWN = 3
QUOTE_LENGTH = 300
NAMES_LEFT_OUT = 50
TITLES = {
    "summary": _("Summary"),
    "errors": _("Errors"),
    "warnings": _("Warnings"),
    "observations": _("Observations"),
}
UNKNOWNS = {
    "failed": _("what the sites whose run failed have published since, nor whether the cause will last"),
    "cancelled": _("why a worker stopped"),
    "held": _("whether a held run is wrong, or the site has really changed"),
    "weak": _("whether a site with several signs had nothing new, or could not show it"),
    "partial": _("what the pages that were not read contain"),
    "open": _("the cause of an alert, beyond what it states"),
    "running": _("how the runs that are still going will end"),
}
"""What a finding with that label leaves open."""
OTHER_UNKNOWN = _("whether this trouble will come back")


def is_well(findings: Sequence[Finding]) -> bool:
    return all(finding.label == "running" and finding.section == "observations" for finding in findings)


def state_of(findings: Sequence[Finding], totals: Totals, say: Phrases) -> str:
    """Count the errors and warnings, one for each site that a finding is about."""
    errors, warnings = (
        sum(len(one.sites) or 1 for one in findings if one.section == section)
        for section in ("errors", "warnings")
    )
    counts = [
        *([say.ngettext("{count} error", "{count} errors", errors)] if errors else []),
        *([say.ngettext("{count} warning", "{count} warnings", warnings)] if warnings else []),
    ]
    return ", ".join(counts) or say(_("all is well") if totals.runs else _("nothing ran"))


def headline(findings: Sequence[Finding], totals: Totals, say: Phrases) -> str:
    if any(finding.section != "observations" for finding in findings):
        return say(
            _("To look at: {state}, after {work}."),
            state=state_of(findings, totals, say),
            work=say.work(totals),
        )
    if not totals.runs:
        return say(_("No site ran in this period, and no alert is open."))
    well = _("Nothing has failed so far: {work}.") if totals.running else _("All is well: {work}.")
    return say(well, work=say.work(totals))


def parts_of(
    findings: Sequence[Finding], totals: Totals, claims: Sequence[Kept], say: Phrases
) -> dict[str, list[str]]:
    """Return the paragraphs of each of the four parts."""
    parts = {"summary": [headline(findings, totals, say)]}
    if is_well(findings):
        return parts | {section: [] for section in SECTIONS}
    for section in SECTIONS:
        own = [finding for finding in findings if finding.section == section]
        told = [kept for kept in claims if kept.part == section != "observations"]
        parts[section] = ["\n  ".join(paragraph(finding, told, say)) for finding in own[:FINDINGS_SHOWN]]
        if rest := own[FINDINGS_SHOWN:]:
            parts[section].append(left_out(rest, say))
    for kept in claims:
        if kept.part in ("summary", "observations"):
            sites = say.names(list(dict.fromkeys(kept.claim.sites)), SITES_SHOWN)
            parts[kept.part].append(cited(kept.claim.text, [sites, *kept.claim.cites]))
    unknowns = [UNKNOWNS[one.label] for one in findings if one.label in UNKNOWNS] or [OTHER_UNKNOWN]
    what = say(_("; ")).join(map(say, dict.fromkeys(unknowns)))
    parts["observations"].append(say(_("What cannot be concluded: {what}."), what=what))
    return parts


def left_to_do(workload: Workload, say: Phrases) -> Iterator[str]:
    for dataset, count in workload.waiting.items():
        command = f"glaneur review {dataset}"
        yield say.ngettext(
            "{count} record waits for a person: `{command}`.",
            "{count} records wait for a person: `{command}`.",
            count,
            command=command,
        )
    if workload.pages_left and (time := workload.time_left(say.language)):
        yield say.ngettext(
            "{count} page is left to read, in about {time}.",
            "{count} pages are left to read, in about {time}.",
            workload.pages_left,
            time=time,
        )


def left_out(findings: Sequence[Finding], say: Phrases) -> str:
    """Count the findings that a part has no room for, and name their sites."""
    names = say.names([site for finding in findings for site in finding.sites], NAMES_LEFT_OUT)
    count = say.ngettext(
        "{count} more finding, about {names}.",
        "{count} more findings, about {names}.",
        len(findings),
        names=names,
    )
    return " ".join([count, say(_("`glaneur digest --no-send --json` gives them all."))])


def paragraph(finding: Finding, claims: Sequence[Kept], say: Phrases) -> Iterator[str]:
    site, history = finding.activity.site, finding.activity.history
    runs = [f"run {run}" for run in list(finding.runs.values())[:SITES_SHOWN]]
    sites = say.names(finding.sites, SITES_SHOWN)
    yield cited(say(_("{sites}: {verdict}."), sites=sites, verdict=say.verdict(finding)), runs)
    own = [kept.claim for kept in claims if kept.findings[0] is finding][:1]
    yield from (cited(claim.text, claim.cites) for claim in own)
    if len(finding.sites) > 1 and finding.quotes:
        yield say(_("On {site}, for example:"), site=site)
    for line in finding.quotes[:QUOTES_SHOWN]:
        form = _("“{text}” ({count} times)") if line.count > 1 else _("“{text}”")
        yield cited(say(form, text=shorten(line.text, QUOTE_LENGTH), count=line.count), [line.cite])
    closing = []
    if left := sum(line.count for line in finding.quotes[QUOTES_SHOWN:]):
        closing.append(say.ngettext("And {count} other message.", "And {count} other messages.", left))
    if history.runs > 1 and not own:
        earlier = _("Of its {runs} earlier runs, {failed} failed and {with_new} found something new.")
        closing.append(say(earlier, **vars(history)))
    yield " ".join([*closing, say(_("See `{command}`."), command=f"glaneur status {site or ''}".strip())])


def cited(text: str, cites: Sequence[str | None]) -> str:
    named = ", ".join(list(dict.fromkeys(filter(None, cites)))[: SITES_SHOWN + 1])
    return f"{text} [{named}]" if named else text


def body_of(parts: dict[str, list[str]], note: str | None, say: Phrases) -> str:
    if not any(parts[section] for section in SECTIONS):
        return "\n".join(parts["summary"])
    blocks = [f"{say(TITLES['summary'])}\n" + "\n".join(parts["summary"])]
    for section in SECTIONS:
        paragraphs = "\n".join(f"- {one}" for one in parts[section]) or say(_("None."))
        blocks.append(f"{say(TITLES[section])}\n{paragraphs}")
    return "\n\n".join(filter(None, (*blocks, note)))
