"""`glaneur backup` and `glaneur restore`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import click

from glaneur.cli.terminal import cell, json_option, note, print_json, progress_bars
from glaneur.cli.workspace import open_workspace
from glaneur.errors import GlaneurError, InputError

STREAM = Path("-")


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path), default=".")
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write the database, the kept pages, the connectors and your datasets to one file.

    Runs may go on meanwhile. The file is read back before it gets its name, and none is overwritten.
    In a folder, it is named after the time. With "-", it goes to standard output.

    \b
    Examples:
      glaneur backup /mnt/backups
      glaneur backup - | gpg --encrypt --recipient me > glaneur.tar.gz.gpg
    """
    from glaneur.operations.backup.save import save

    if file == STREAM and (as_json or sys.stdout.isatty()):
        raise InputError('With "-", the backup takes standard output: redirect it, and leave out --json.')
    if file != STREAM and file.is_dir():
        file /= f"glaneur-{datetime.now().astimezone():%Y%m%d-%H%M%S}.tar.gz"
    with destination(file) as stream, progress_bars() as progress:
        workspace = open_workspace("s3")
        saved = save(workspace, stream, progress)
    if as_json:
        print_json({"file": file, "taken_at": saved.taken_at, **saved.counts, "lost_blobs": saved.lost_blobs})
    else:
        click.echo(f"Saved {in_words(saved.counts)} to {cell(file)}.", err=file == STREAM)
    if lost := saved.lost_blobs:
        raise GlaneurError(
            f"The backup is written, but lacks {len(lost)} blobs that are lost or damaged, such as "
            f"blobs/{lost[0]}. If `glaneur forget` ran meanwhile, make another. If not, run `glaneur audit`."
        )


@contextmanager
def destination(file: Path) -> Iterator[IO[bytes]]:
    from glaneur.operations.backup.archive import verify

    try:
        if file == STREAM:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
            return
        if file.exists():
            raise InputError(f"{file} exists already. Choose another name.")
        if not file.parent.is_dir():
            raise InputError(f"There is no folder {file.parent}.")
        with NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.", delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.fsync(draft.fileno())
                draft.seek(0)
                verify(draft)
                Path(draft.name).replace(file)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise GlaneurError(f"No backup is written: {error.filename or file}: {error.strerror}.") from None


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--check", is_flag=True, help="Only verify the file. It needs no service.")
@json_option
def restore(file: IO[bytes], check: bool, as_json: bool) -> None:
    """Fill an empty home, or your own empty database, from a backup ("-" for standard input).

    It refuses a database that holds collected data, and writes only the connectors and datasets that
    are missing. Run it before `glaneur up`. If it is stopped, run it again.
    """
    from glaneur.operations.backup import archive, restore

    reader, notes = archive.verify(file) if check else archive.Reader(file), []
    if not check:
        workspace = open_workspace("s3")
        with progress_bars() as progress:
            notes = restore.restore(workspace, reader, progress)
    taken_at, counts = reader.manifest.taken_at, dict(reader.ledger.counts)
    if as_json:
        print_json({"restored": not check, "taken_at": taken_at, **counts, "notes": notes})
    else:
        click.echo(f"{'Verified' if check else 'Restored'} {in_words(counts)}, as of {cell(taken_at)}.")
        for line in notes:
            note(line)


def in_words(counts: dict[str, int]) -> str:
    return "{rows:,} rows, {objects:,} objects and {files:,} files".format(**counts)
