"""Traces each step of a run, and collects what failed and what must wait."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from glaneur.errors import DoubtfulPageError, GlaneurError, WaitError, message_of
from glaneur.messages import Message
from glaneur.quality.run_incidents import fail_step
from glaneur.store.runs import Run, logger


class PartialError(Exception):
    """A stage did some of its work, and not all. With no message, the cause is on the documents."""

    def __init__(self, message: Message | None = None) -> None:
        self.message = message


class SecondLookError(DoubtfulPageError):
    """A listing failed in a way that could mean anything, and is worth reading again at `when`."""

    def __init__(self, message: Message, when: datetime) -> None:
        super().__init__(message)
        self.when = when


@dataclass
class Steps:
    run: Run
    failures: list[Exception] = field(default_factory=list)
    waits: list[datetime] = field(default_factory=list)
    """When the steps that stopped early are worth taking up again."""

    @contextmanager
    def trace(self, name: str) -> Iterator[None]:
        """Record a step. Its failure is kept and not raised, since later steps may have work of their own."""
        run = self.run
        run.begin_step(name)
        try:
            yield
        except PartialError as error:
            run.end_step("partial", error.message)
        except WaitError as error:
            self.waits.append(error.until)
            run.end_step("partial", error.message)
        except GlaneurError as error:
            self.failures.append(error)
            if isinstance(error, SecondLookError):
                self.waits.append(error.when)
            fail_step(run, error)
        except Exception as error:
            if run.db.closed:
                raise
            self.failures.append(error)
            logger.exception("The %s step of %s crashed.", name, run.site)
            crash = Message(
                "step_crashed",
                "The {step:translated} step crashed: {cause}",
                step=name,
                cause=message_of(error),
            )
            run.end_step("failed", crash)
        else:
            run.end_step("success")
