"""Takes a site's documents through one stage. One that fails keeps its error and stops no other."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from multiprocessing.pool import ThreadPool

import psycopg

from glaneur.errors import WaitError
from glaneur.pipeline.job import OUTAGES, Job
from glaneur.pipeline.job.outcomes import failed
from glaneur.pipeline.job.steps import PartialError
from glaneur.quality.failing_documents import widely_missing
from glaneur.store import documents
from glaneur.store.documents import Document, State
from glaneur.store.documents.moves import Move, apply_moves

Handle = Callable[[Document], Move | None]
"""Decides what becomes of a document. None leaves it in its state."""

Moves = Sequence[tuple[Document, Move]]

QUICK_SECONDS = 0.25


def work_through(
    job: Job,
    state: State,
    prepare: Callable[[Sequence[Document]], Handle],
    most: int = 512,
    threads: int = 1,
    singly: bool = False,
    enough: Callable[[], bool] = lambda: False,
) -> None:
    """Claim the site's documents in `state`, handle each, and save the moves.

    `prepare` reads what a batch needs. Only quick batches grow, so slow work is saved as it goes.
    Once there is `enough`, the other documents are left as they are.
    """
    site, label = job.run.site, f"{job.run.site}: {job.run.step}"
    total = documents.count_in(job.db, site, state)
    if not total:
        return
    # A look at the past withdraws nothing.
    may_go = job.run.kind == "collect" and not widely_missing(job.db, job.run.id)
    waits: list[WaitError] = []
    outages: list[Exception] = []
    least, done, any_failed, stopped = 2 * threads - 1, 0, False, False

    def attempt(handle: Handle, document: Document) -> Move | None:
        nonlocal stopped
        stopped = stopped or (done > 0 and not waits and enough())
        try:
            return None if outages or stopped else handle(document)
        except WaitError as wait:
            # It may be about one host only, and the other documents may be elsewhere.
            waits.append(wait)
            return None
        except OUTAGES as outage:
            outages.append(outage)
            return None
        except Exception as error:
            return failed(document, str(job.run.step), error, may_go)

    with ThreadPool(threads) if threads > 1 else nullcontext() as pool:
        # Those that failed before go last, so that they cannot use up the site's patience first.
        for retries in (False, True):
            after, size = 0, least
            while not stopped and (batch := documents.claim(job.worker, site, state, retries, after, size)):
                started, work = time.monotonic(), partial(attempt, prepare(batch))
                for part in ([document] for document in batch) if singly else [batch]:
                    job.progress(label, done, max(total, done + 1))
                    outcomes = pool.map(work, part, chunksize=1) if pool else list(map(work, part))
                    moves = [(document, move) for document, move in zip(part, outcomes, strict=True) if move]
                    any_failed |= any(move.state == "failed" for move in save(job, moves))
                    if outages:
                        raise outages[0]
                    after, done = part[-1].id, done + len(part)
                quick = time.monotonic() - started < QUICK_SECONDS
                size = min(size * 2, most) if quick else max(size // 4, least)
    job.progress(label, total, total)
    if waits:
        raise min(waits, key=lambda wait: wait.until)
    if any_failed:
        raise PartialError


def save(job: Job, moves: Moves) -> list[Move]:
    try:
        apply_moves(job.run, moves)
    except (psycopg.DataError, psycopg.errors.ProgramLimitExceeded, TypeError, ValueError) as error:
        # Postgres will not take what was made of one of them. Find out which.
        if len(moves) > 1:
            return [saved for move in moves for saved in save(job, [move])]
        moves = [(moves[0][0], failed(moves[0][0], str(job.run.step), error))]
        apply_moves(job.run, moves)
    return [move for _, move in moves]
