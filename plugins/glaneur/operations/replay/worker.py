"""Works through a replay's queue, in as many processes as join in, and gives way to the nights."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from multiprocessing.pool import ThreadPool

import psycopg

from glaneur.errors import BudgetError, ModelUnavailableError, WaitError, cause_of
from glaneur.extract.metering import SharedMeter, tokens_left
from glaneur.extract.model import Endpoint, Model
from glaneur.messages import Message
from glaneur.operations.replay.jobs import Jobs
from glaneur.operations.replay.reread import Rereader
from glaneur.pipeline.job import OUTAGES
from glaneur.pipeline.job.outcomes import document_failed
from glaneur.store.fetches import get_fetches
from glaneur.store.replays import nights_at_work, queue
from glaneur.store.replays.queue import Result, Task
from glaneur.store.replies import StoredReplies
from glaneur.store.runs.of_replays import run_of

LARGEST_BATCH = 128
QUICK_SECONDS = 0.5
LEFT_FOR_THE_NIGHT = 0.25
"""Of the day's tokens."""


class SparingMeter(SharedMeter):
    @contextmanager
    def turn(self) -> Iterator[None]:
        if tokens_left(self._db, self._settings) <= LEFT_FOR_THE_NIGHT * self._settings.llm_tokens_per_day:
            raise BudgetError(
                Message(
                    "budget_spared",
                    "The last {share:.0%} of today's tokens are left to the nightly runs "
                    "(GLANEUR_LLM_TOKENS_PER_DAY).",
                    share=LEFT_FOR_THE_NIGHT,
                )
            )
        with super().turn():
            yield


def give_way(jobs: Jobs) -> None:
    """Wait for as long as a site is being collected."""
    label, waited = "waiting for the nightly runs", False
    while nights_at_work(jobs.db):
        jobs.progress(label, 0, 1)
        waited = True
        time.sleep(0.5)
    if waited:
        jobs.progress(label, 1, 1)


def work(jobs: Jobs, connect_model: Callable[[], Endpoint], after_batch: Callable[[], None]) -> None:
    """Take each free task once. Raises, at the end, what made some of them wait."""
    db, settings = jobs.db, jobs.workspace.settings
    # A transport is for one thread, and the embedded model answers one question at a time.
    threads = settings.llm_concurrency if settings.llm_url and jobs.replay.stage != "fetch" else 1
    blob = lru_cache(maxsize=2)(jobs.workspace.blobs.get)
    hindrance: Exception | None = None
    with (
        Model(connect_model, StoredReplies(db), SparingMeter(db, settings)) as model,
        ThreadPool(threads) if threads > 1 else nullcontext() as pool,
    ):
        after, size = 0, threads
        while True:
            give_way(jobs)
            started = time.monotonic()
            tasks, reached = queue.claim(jobs.worker, jobs.replay.id, after, size)
            if reached == after:
                break
            fetches = [one.fetch_id for task in tasks for one in (task.document, task.past) if one]
            attempt = partial(_attempt, Rereader(jobs, model, blob, get_fetches(db, fetches)))
            outcomes = pool.map(attempt, tasks, chunksize=1) if pool else list(map(attempt, tasks))
            _save(jobs, [one for one in outcomes if isinstance(one, Result)])
            after_batch()
            for one in outcomes:
                if isinstance(one, Exception):
                    # Other documents may need neither that host nor the model.
                    if not isinstance(one, WaitError | ModelUnavailableError):
                        raise one
                    hindrance = hindrance or one
            quick = time.monotonic() - started < QUICK_SECONDS
            after, size = reached, min(size * 2, LARGEST_BATCH) if quick else max(size // 2, threads)
    if hindrance:
        raise hindrance


def _attempt(reread: Rereader, task: Task) -> Result | Exception:
    try:
        return reread(task)
    except (*OUTAGES, WaitError) as hindrance:
        return hindrance
    except Exception as error:
        return _failed(reread.jobs, task, error)


def _failed(jobs: Jobs, task: Task, error: Exception) -> Result:
    run = run_of(jobs.db, jobs.replay.id, task.row["site"])
    message = Message("classed_error", "{kind}: {cause}", kind=type(error).__name__, cause=cause_of(error))
    return Result(task, run, "failed", message, document_failed(task.row["url"], error))


def _save(jobs: Jobs, results: Sequence[Result]) -> None:
    try:
        queue.save(jobs.db, results)
    except (psycopg.DataError, psycopg.errors.ProgramLimitExceeded, TypeError, ValueError) as error:
        # Postgres will not take what was made of one of them. Find out which.
        if len(results) == 1:
            queue.save(jobs.db, [_failed(jobs, results[0].task, error)])
        else:
            for result in results:
                _save(jobs, [result])
