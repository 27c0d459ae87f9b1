"""The processes that share a replay's documents with the command, one for each further core."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from glaneur.cli.terminal import note
from glaneur.extract.model import Endpoint
from glaneur.local.cores import usable_cores
from glaneur.local.services import ensure
from glaneur.local.weights import chosen_model
from glaneur.operations.replay.replayer import Replayer
from glaneur.progress import Progress
from glaneur.settings import Settings, load_settings
from glaneur.store.workspace import prepare

DOCUMENTS_FOR_EACH = 500
"""Fewer are read before a process has started."""
MOST_PROCESSES = 8


def replayer_of(settings: Settings, progress: Progress) -> Replayer:
    @contextmanager
    def more_workers(replay: int, waiting: int) -> Iterator[None]:
        count = min(usable_cores(), MOST_PROCESSES, waiting // DOCUMENTS_FOR_EACH) - 1
        command = [sys.executable, "-P", "-m", __spec__.name, str(replay), str(os.getpid())]
        environment = os.environ | settings.environment()
        workers = [
            subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) for _ in range(count)
        ]
        try:
            yield
        except BaseException:
            for worker in workers:
                worker.kill()
            raise
        finally:
            for worker in workers:
                worker.wait()

    return Replayer(
        prepare(ensure(settings, "postgres", "s3", say=note)),
        lambda: Endpoint.from_settings(ensure(settings, "model", say=note)),
        settings.llm_model if settings.llm_url else chosen_model(settings),
        progress,
        more_workers,
    )


def main(replay: int, command: int) -> None:
    def end_with_the_command(*_: object) -> None:
        if os.getppid() != command:
            sys.exit()

    with suppress(KeyboardInterrupt):
        replayer_of(load_settings(), end_with_the_command).join(replay, end_with_the_command)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
