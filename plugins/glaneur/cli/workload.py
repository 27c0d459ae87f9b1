"""Words what is left to do, for the commands that say so."""

from typing import TYPE_CHECKING

from glaneur.cli.terminal import note

if TYPE_CHECKING:
    from glaneur.monitor.workload import Workload
    from glaneur.store.workspace import Workspace


def waiting_lines(workload: "Workload") -> list[str]:
    return [
        f"{count} {'record waits' if count == 1 else 'records wait'} for a person: `glaneur review {name}`."
        for name, count in workload.waiting.items()
    ]


def reading_lines(workload: "Workload") -> list[str]:
    count, time = workload.pages_left, workload.time_left()
    left = f"{count} {'page is' if count == 1 else 'pages are'} left to read"
    return [f"{left}, in about {time}." if time else f"{left}."] if count else []


def tell_what_is_left(workspace: "Workspace") -> None:
    note(" ".join(["Published what has been read so far.", *reading_lines(_workload(workspace))]))


def tell_what_waits(workspace: "Workspace") -> None:
    for line in waiting_lines(_workload(workspace)):
        note(line)


def _workload(workspace: "Workspace") -> "Workload":
    from glaneur.monitor.workload import total_workload

    with workspace.database() as db:
        return total_workload(db, workspace.settings)
