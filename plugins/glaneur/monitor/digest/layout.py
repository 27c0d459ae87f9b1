"""Lays out the digest. What code found is always there: a model's claim can only stand beside it."""

from collections.abc import Iterator, Sequence

from glaneur.monitor.digest.claims import Kept
from glaneur.monitor.digest.findings import SECTIONS, Finding, Totals
from glaneur.monitor.digest.phrases import Phrases
from glaneur.monitor.digest.prompt import FINDINGS_SHOWN, SITES_SHOWN
from glaneur.monitor.digest.sanitize import shorten

QUOTES_SHOWN = 3
QUOTE_LENGTH = 300
NAMES_LEFT_OUT = 50
OWN_UNKNOWNS = ("failed", "cancelled", "held", "weak", "partial", "open", "running")


def is_well(findings: Sequence[Finding]) -> bool:
    return all(finding.label == "running" and finding.section == "observations" for finding in findings)


def state_of(findings: Sequence[Finding], totals: Totals, say: Phrases) -> str:
    """Count the errors and warnings, one for each site that a finding is about."""
    counts = {
        section: sum(len(one.sites) or 1 for one in findings if one.section == section)
        for section in ("errors", "warnings")
    }
    told = ", ".join(say(f"n_{section}", count=count) for section, count in counts.items() if count)
    return told or say("fine" if totals.runs else "idle")


def headline(findings: Sequence[Finding], totals: Totals, say: Phrases) -> str:
    if any(finding.section != "observations" for finding in findings):
        return say("trouble", state=state_of(findings, totals, say), work=say.work(totals))
    if not totals.runs:
        return say("nothing_ran")
    return say("none_failed" if totals.running else "all_well", work=say.work(totals))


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
            names = say.names([site for finding in rest for site in finding.sites], NAMES_LEFT_OUT)
            parts[section].append(f"{say('n_left_out', count=len(rest), names=names)} {say('see_all')}")
    for kept in claims:
        if kept.part in ("summary", "observations"):
            sites = say.names(list(dict.fromkeys(kept.claim.sites)), SITES_SHOWN)
            parts[kept.part].append(cited(kept.claim.text, [sites, *kept.claim.cites]))
    labels = [finding.label for finding in findings if finding.label in OWN_UNKNOWNS] or ["other"]
    unknowns = say("semicolon").join(say(f"unknown_{label}") for label in dict.fromkeys(labels))
    parts["observations"].append(say("unknown", what=unknowns))
    return parts


def paragraph(finding: Finding, claims: Sequence[Kept], say: Phrases) -> Iterator[str]:
    site, history = finding.activity.site, finding.activity.history
    runs = [f"run {run}" for run in list(finding.runs.values())[:SITES_SHOWN]]
    yield cited(f"{say.names(finding.sites, SITES_SHOWN)}{say('colon')}{say.verdict(finding)}.", runs)
    own = [kept.claim for kept in claims if kept.findings[0] is finding][:1]
    yield from (cited(claim.text, claim.cites) for claim in own)
    if len(finding.sites) > 1 and finding.quotes:
        yield say("example", site=site) + say("colon").rstrip()
    for line in finding.quotes[:QUOTES_SHOWN]:
        times = f" ({say('n_times', count=line.count)})" if line.count > 1 else ""
        yield cited(say("quote", text=shorten(line.text, QUOTE_LENGTH)) + times, [line.cite])
    closing = []
    if left := sum(line.count for line in finding.quotes[QUOTES_SHOWN:]):
        closing.append(say("n_other_lines", count=left))
    if history.runs > 1 and not own:
        closing.append(say("history", **vars(history)))
    yield " ".join([*closing, say("see", command=f"glaneur status {site or ''}".strip())])


def cited(text: str, cites: Sequence[str | None]) -> str:
    named = ", ".join(list(dict.fromkeys(filter(None, cites)))[: SITES_SHOWN + 1])
    return f"{text} [{named}]" if named else text


def body_of(parts: dict[str, list[str]], note: str | None, say: Phrases) -> str:
    if not any(parts[section] for section in SECTIONS):
        return parts["summary"][0]
    blocks = [f"{say('summary')}\n" + "\n".join(parts["summary"])]
    for section in SECTIONS:
        blocks.append(f"{say(section)}\n" + ("\n".join(f"- {one}" for one in parts[section]) or say("none")))
    return "\n\n".join(filter(None, (*blocks, note)))
