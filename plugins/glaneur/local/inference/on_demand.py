"""Runs the model's process only while it is in use: ending it is the sure way to give its memory back."""

import asyncio
import json
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from glaneur.errors import ModelUnavailableError

IDLE_SECONDS = 300
LONGEST_ANSWER = 2**24


class OnDemand:
    """Puts questions to a worker, one at a time."""

    def __init__(self, command: Sequence[str], idle_seconds: float = IDLE_SECONDS) -> None:
        self._command, self._idle_seconds = command, idle_seconds
        self._turn = asyncio.Lock()
        self._process: Process | None = None
        self._idle: asyncio.TimerHandle | None = None

    @property
    def loaded(self) -> bool:
        return self._process is not None and self._process.returncode is None

    async def ask(self, question: dict[str, Any]) -> dict[str, Any]:
        """Return the worker's answer. Cancelling this ends the worker, since a step can take minutes."""
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                answer = await self._exchange(question)
            except BaseException:
                self._unload()
                raise
            self._idle = asyncio.get_running_loop().call_later(self._idle_seconds, self._unload)
            return answer

    async def close(self) -> None:
        if process := self._process:
            self._unload()
            await process.wait()

    def _unload(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            self._process = None

    async def _exchange(self, question: dict[str, Any]) -> dict[str, Any]:
        if not self.loaded:
            self._process = await asyncio.create_subprocess_exec(
                *self._command, stdin=PIPE, stdout=PIPE, limit=LONGEST_ANSWER
            )
        process = self._process
        assert process
        assert process.stdin
        assert process.stdout
        with suppress(ConnectionError):
            process.stdin.write(json.dumps(question).encode() + b"\n")
            await process.stdin.drain()
        line = await process.stdout.readline()
        if line.endswith(b"\n"):
            return dict(json.loads(line))
        if await process.wait() < 0:
            raise ModelUnavailableError("The model's process was killed, perhaps for lack of memory.")
        raise ModelUnavailableError("The model's process failed. Its server's log says why.")
