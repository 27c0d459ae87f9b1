"""Takes a site's documents through one stage. One that fails keeps its error and stops no other."""

import time
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool

import psycopg

from glaneur.errors import WaitError
from glaneur.pipeline.job import OUTAGES, Job, PartialError
from glaneur.pipeline.settling import failed
from glaneur.store import documents
from glaneur.store.documents import Document, State
from glaneur.store.moves import Move, apply_moves

Handle = Callable[[Document], Move | None]
"""Decides what becomes of a document. None leaves it in its state."""

QUICK_SECONDS = 0.25


def work_through(
    job: Job, state: State, prepare: Callable[[Sequence[Document]], Handle], most: int = 512, threads: int = 1
) -> None:
    """`prepare` reads what a batch needs. Only quick batches grow, so slow work is saved as it goes."""
    site, label = job.run.site, f"{job.run.site}: {job.run.step}"
    total = documents.count_in(job.db, site, state)
    failures: list[str] = []
    least = 2 * threads - 1
    after, size, done = 0, least, 0
    try:
        while total and (batch := documents.claim(job.worker, site, state, after, size)):
            job.progress(label, done, max(total, done + 1))
            started = time.monotonic()
            moves = handle_batch(job, batch, prepare(batch), threads)
            failures += [str(move.columns["error_message"]) for move in moves if move.state == "failed"]
            after, done = batch[-1].id, done + len(batch)
            size = (
                min(size * 2, most) if time.monotonic() - started < QUICK_SECONDS else max(size // 4, least)
            )
    finally:
        job.progress(label, total, total)
    if failures:
        # A dead link or two is ordinary. Most of a site failing is something to be told about.
        widespread = len(failures) >= max(3, total / 2)
        raise PartialError(
            f"{len(failures)} of {total} documents failed, such as: {failures[0]}" if widespread else ""
        )


def handle_batch(job: Job, batch: Sequence[Document], handle: Handle, threads: int) -> list[Move]:
    stops: list[Exception] = []

    def attempt(document: Document) -> Move | None:
        try:
            return None if stops else handle(document)
        except (*OUTAGES, WaitError) as error:
            stops.append(error)
            return None
        except Exception as error:
            return failed(document, str(job.run.step), error)

    if threads == 1:
        moves = list(map(attempt, batch))
    else:
        with ThreadPool(threads) as pool:
            moves = pool.map(attempt, batch, chunksize=1)
    decided = [(document, move) for document, move in zip(batch, moves, strict=True) if move]
    saved = [] if job.db.closed else save(job, decided)
    if stops:
        raise stops[0]
    return saved


def save(job: Job, moves: Sequence[tuple[Document, Move]]) -> list[Move]:
    try:
        apply_moves(job.run, moves)
    except (psycopg.DataError, psycopg.errors.ProgramLimitExceeded, TypeError, ValueError) as error:
        # Postgres will not take what was made of one of them. Find out which.
        if len(moves) > 1:
            return [saved for move in moves for saved in save(job, [move])]
        moves = [(moves[0][0], failed(moves[0][0], str(job.run.step), error))]
        apply_moves(job.run, moves)
    return [move for _, move in moves]
