"""Reading labelled pages with the embedded model."""

import random
from collections.abc import Iterator

from merging import scratch

from glaneur.cli.models import standalone_model
from glaneur.datasets import load_dataset
from glaneur.local.services import ensure
from rows.bench import GLANEUR, Bench, Json, Result, json_lines, require
from rows.timing import Timing, timed

SAMPLE = 12


def reading(bench: Bench) -> Iterator[Result]:
    pages = bench.pages()
    pages = random.Random(0).sample(pages, min(bench.scaled(SAMPLE), len(pages)))
    manifest = bench.write(pages)
    with scratch() as settings:
        with_model = ensure(settings, "model")
        # A model sits its exam once, and the result is kept for every later command.
        with standalone_model(settings) as model:
            if exam := load_dataset("events", settings).exam():
                exam.trusted(model)
        ours = scored(bench, pages, timed([GLANEUR, "read", "--manifest", manifest, "--json"], settings))
        peer = scored(bench, pages, timed(bench.peer("crawl4ai_reading", manifest), with_model))
    require(peer["tokens"], "Crawl4AI did not reach the model.")
    yield Result(
        f"Read {len(pages)} labelled pages with {model.name}",
        described(ours),
        f"Crawl4AI: {described(peer)}",
        "a fifth of the tokens and seconds, more fields right",
        all(5 * ours[cost] <= peer[cost] for cost in ("tokens", "seconds")) and ours["right"] > peer["right"],
        {"glaneur": ours, "crawl4ai": peer, "pages": [page["id"] for page in pages]},
    )


def scored(bench: Bench, pages: list[Json], timing: Timing) -> Json:
    results = json_lines(timing.output)
    fields = bench.scorer["score_pages"](pages, results)["fields"].values()
    usage = [result["model"] for result in results]
    return timing.figures | {
        "calls": sum(one["calls"] for one in usage),
        "tokens": sum(one["input_tokens"] + one["output_tokens"] for one in usage),
        "errors": [result["error"] for result in results if result["error"]],
        **{kind: sum(field.get(kind, 0) for field in fields) for kind in ("right", "wrong", "missed")},
    }


def described(figures: Json) -> str:
    stated = figures["right"] + figures["wrong"] + figures["missed"]
    return f"{figures['tokens']:,} tokens, {figures['seconds']:.1f} s, {figures['right']} of {stated} fields"
