"""`glaneur read`: capture and extract, with no database and no S3."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from glaneur.cli.terminal import inert, json_option, note, print_json, progress_bars, shortened


@click.command()
@click.argument("names", nargs=-1, metavar="[FILE|URL]...")
@click.option(
    "--manifest",
    type=click.Path(dir_okay=False, path_type=Path),
    help='JSON Lines of {"id", "file", "url", "fetched_at"}, with each file relative to the manifest.',
)
@click.option(
    "--until",
    type=click.Choice(["capture", "extract"]),
    default="extract",
    show_default=True,
    help="The last stage. `capture` shows what a model would be shown, and needs none.",
)
@click.option("--dataset", default="events", show_default=True, help="What to read the pages as.")
@json_option
def read(names: tuple[str, ...], manifest: Path | None, until: str, dataset: str, as_json: bool) -> None:
    """Show what Glaneur makes of pages, storing nothing.

    Each input gives one result: its records with their evidence, the reason why it holds none, or an
    error. The embedded model is started only if a page needs one and GLANEUR_LLM_URL is not set.

    A date without a year is read as of today. For a page saved long ago, give `fetched_at` in a manifest.

    \b
    Examples:
      glaneur read https://theatre.example/saison/hamlet
      glaneur read saved.html --until capture
      glaneur read --manifest pages.jsonl --json
    """
    from glaneur.cli.models import standalone_model
    from glaneur.datasets import load_dataset
    from glaneur.operations.evaluate.preview import manifest_sources, named_source, preview
    from glaneur.settings import load_settings

    if not names and not manifest:
        raise click.UsageError("Give a file, an address or --manifest.")
    settings = load_settings()
    chosen = load_dataset(dataset, settings)
    choices = chosen.settings(settings)
    sources = [named_source(name, settings) for name in names]
    sources += manifest_sources(manifest) if manifest else []
    statuses, errors = [0], []
    with standalone_model(settings) as model, progress_bars() as report:
        for done, source in enumerate(sources):
            report("Reading", done, len(sources))
            result, status = preview(source, chosen, choices, model, until == "extract", settings.approve)
            if as_json:
                print_json(result)
            else:
                click.echo("\n".join(map(inert, _result_lines(result, until))))
            statuses.append(status)
            errors += [result["error"]] if status else []
    if model.usage.calls and (exam := chosen.exam()) and exam.key in model.results:
        fields = exam.trusted(model)
        passed = f"passed its exam on: {', '.join(sorted(fields))}"
        note(f"{model.name} {passed if fields else 'beat code on no field of its exam'}.")
    if errors and (as_json or len(sources) > 1):
        note(f"glaneur: {len(errors)} of {len(sources)} could not be read. The first: {errors[0]}")
    raise SystemExit(max(statuses))


def _result_lines(result: dict[str, Any], until: str) -> Iterator[str]:
    yield str(result["id"])
    if result["error"]:
        yield f"  error: {result['error']}"
    elif result["discarded"]:
        yield f"  discarded: {result['discarded']}"
    elif until == "capture":
        capture = result["capture"]
        lines = [capture["title"], *capture["text"].split("\n"), *capture["images"]]
        yield from (f"  {line}" for line in lines if line)
    previous: dict[str, Any] = {}
    for record in result["records"]:
        if previous:
            yield "  and the same, except:"
        for name, value in record.items():
            if name not in ("evidence", "flags", "waits") and value != previous.get(name):
                yield f"  {name:<16} {shortened(value)}{_evidence_note(value, record['evidence'].get(name))}"
        yield from (f"  {'to review':<16} {flag}" for flag in record["flags"])
        if record["waits"]:
            yield f"  {'waits':<16} it would not be published until a person approves it"
        previous = record
    if calls := result["model"]["calls"]:
        tokens = result["model"]["input_tokens"] + result["model"]["output_tokens"]
        yield f"  ({calls} model {'call' if calls == 1 else 'calls'}, {tokens} tokens)"
    yield ""


def _evidence_note(value: object, evidence: dict[str, str] | None) -> str:
    if not evidence:
        return ""
    repeats_value = str(value).startswith(evidence["quote"])
    return (
        f"  [{evidence['from']}]"
        if repeats_value
        else f"  [{evidence['from']}: {shortened(evidence['quote'])}]"
    )
