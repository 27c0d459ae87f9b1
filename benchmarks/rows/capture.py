"""Capture alone: the CPU time of a page, and how much of the labelled evidence is kept."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from merging import scratch

from glaneur.capture.content import Raw
from glaneur.capture.markup import parse_html
from rows.bench import PEERS, Bench, Json, Result
from rows.timing import timed

ROUNDS = 3
LEAST_RATIOS = {"trafilatura": 5, "Crawl4AI": 5, "Resiliparse": 1 / 3}


def capture(bench: Bench) -> Iterator[Result]:
    """Each pass is a new process, so that nothing is remembered of a page. The quickest counts."""
    pages = bench.pages()
    arguments = (bench.write(pages), bench.pages("other")[0]["file"])
    commands = {tool: bench.peer("capturing", tool.lower(), *arguments) for tool in LEAST_RATIOS}
    commands["Glaneur"] = [sys.executable, "-P", PEERS / "capturing.py", "glaneur", *arguments]
    with scratch() as settings:
        rounds = [
            {tool: json.loads(timed(command, settings).output) for tool, command in commands.items()}
            for _ in range(bench.scaled(ROUNDS))
        ]
    found = {tool: scored(bench, pages, [passes[tool] for passes in rounds]) for tool in commands}
    ours = found["Glaneur"]
    for tool, least in LEAST_RATIOS.items():
        ratio = found[tool]["cpu_ms"] / ours["cpu_ms"]
        yield Result(
            f"Capture a page ({len(pages)} real ones)",
            f"{described(ours)} ({f'{ratio:.1f}× as fast' if ratio > 1 else f'{1 / ratio:.1f}× as long'})",
            f"{tool}: {described(found[tool])}",
            f"{least}× as fast" if least > 1 else f"within {1 / least:.0f}×",
            ratio >= least,
            {"glaneur": ours, tool.lower(): found[tool]},
        )


def scored(bench: Bench, pages: list[Json], passes: list[Json]) -> Json:
    """Every tool is credited with the page's <title>."""
    titles = [parse_html(Raw(Path(page["file"]).read_bytes(), "")).findtext(".//title") for page in pages]
    results = [
        {"id": page["id"], "capture": {"title": title, "text": text}}
        for page, title, text in zip(pages, titles, passes[0]["texts"], strict=True)
    ]
    scores = bench.scorer["score_pages"](pages, results)
    return {
        "cpu_ms": round(1000 * min(one["cpu_seconds"] for one in passes) / len(pages), 2),
        "evidence_recall": scores["evidence_recall"],
        "mean_characters": scores["capture_chars"]["mean"],
    }


def described(figures: Json) -> str:
    return f"{figures['cpu_ms']:.1f} ms, {figures['evidence_recall']:.1%} of the evidence"
