"""`glaneur eval`: score a model, and report what it costs."""

import time
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glaneur.cli.terminal import inert, json_option, note, print_json, print_table, progress_bars
from glaneur.errors import InputError

if TYPE_CHECKING:
    from glaneur.extract.exam import Exam
    from glaneur.extract.model import Model


@click.command("eval")
@click.argument("labels", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--dataset", default="events", show_default=True, help="What to read the pages as.")
@json_option
def evaluate(labels: Path | None, dataset: str, as_json: bool) -> None:
    """Score the model of GLANEUR_LLM_URL and GLANEUR_LLM_MODEL, or the embedded one.

    Alone, it sets the built-in exam again, and stores the fields on which the model is trusted.

    LABELS is a manifest, as for `read`, whose lines also hold "expected": the values of one record,
    with null for what the page does not state. "expected": null marks a page that should give none.

    \b
    Examples:
      glaneur eval
      GLANEUR_LLM_MODEL=mistral-small glaneur eval labels.jsonl --json
    """
    from glaneur.cli.models import standalone_model
    from glaneur.datasets import load_dataset
    from glaneur.operations.evaluate.labels import read_labels
    from glaneur.operations.evaluate.scores import score_pages
    from glaneur.settings import load_settings

    settings = load_settings()
    chosen = load_dataset(dataset, settings)
    choices, exam = chosen.settings(settings), chosen.exam()
    if not labels and not exam:
        raise InputError(f"The dataset {dataset} has no exam. Give a file of labels.")
    pages = read_labels(labels, chosen) if labels else []
    with standalone_model(settings) as model, progress_bars() as progress:
        started = time.monotonic()
        report: dict[str, Any] = {
            "model": model.name,
            "exam": exam and _exam_result(exam, model, again=not labels),
        }
        report |= score_pages(pages, chosen, choices, model, progress) if pages else {}
        report |= {"usage": asdict(model.usage), "seconds": round(time.monotonic() - started, 1)}
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    if errors := report.get("errors"):
        note(f"glaneur: {len(errors)} of {len(pages)} could not be read. The first: {errors[0]['error']}")
        raise SystemExit(max(error["status"] for error in errors))


def _exam_result(exam: "Exam", model: "Model", again: bool) -> dict[str, Any]:
    results = exam.sit(model) if again else exam.results(model)
    trusted = exam.trusted(model)
    return {
        "trusted": [name for name in results if name in trusted],
        "not_trusted": [name for name in results if name not in trusted],
        "fields": {
            name: dict(zip(("model", "ranker", "of"), counts, strict=True))
            for name, counts in results.items()
        },
    }


def _print_report(report: dict[str, Any]) -> None:
    def say(label: str, words: Iterable[object], joint: str = ", ") -> None:
        click.echo(inert(f"{label:<16}{joint.join(map(str, words)) or 'none'}"))

    say("Model", [report["model"]])
    if exam := report["exam"]:
        say("Trusted on", exam["trusted"])
        say("Not trusted on", exam["not_trusted"])
        for who in ("model", "ranker"):
            say(f"Right, {who}", (f"{name} {one[who]}/{one['of']}" for name, one in exam["fields"].items()))
    usage, pages = report["usage"], report.get("pages")
    tokens = usage["input_tokens"] + usage["output_tokens"]
    say("Cost", [f"{usage['calls']} calls", f"{tokens} tokens", f"{report['seconds']} s"])
    if not pages:
        return
    say("Cost a page", [f"{report['tokens_per_page']} tokens", f"{report['seconds_per_page']} s"])
    say("Pages", [pages, f"of which {report['other_pages']} should give no record"])
    if labelled := pages - report["other_pages"]:
        for name, count in report["counts"].items():
            say(name.replace("_", " ").capitalize(), [f"{count} of {labelled} ({count / labelled:.0%})"])
    say("Wrongly kept", report["other_pages_kept"])
    click.echo()
    rows = report["fields"] | {"all": report["all"]}
    print_table(["field", *report["all"]], [[name, *counts.values()] for name, counts in rows.items()])
    click.echo("\n--json lists each fault by page.")
