"""Saves each embedded service's ports, secret and processes from one command to the next."""

import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from glaneur.errors import ServiceError
from glaneur.local.private import write_private
from glaneur.local.process import Process
from glaneur.messages import Message
from glaneur.settings import Settings

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@dataclass
class State:
    ports: list[int] = field(default_factory=list)
    secret: str = field(default_factory=lambda: secrets.token_hex(24), repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)
    """What the service was started with. It is restarted when others are wanted."""
    processes: list[Process] = field(default_factory=list)
    answered: bool = False

    def is_up(self) -> bool:
        return self.answered and bool(self.processes) and all(p.find() for p in self.processes)

    def is_used_by(self, settings: Settings) -> bool:
        """Return whether the settings lead to this service, going by its secret, since ports change."""
        return any(self.secret in value for value in settings.environment().values())


def state_file(home: Path, name: str) -> Path:
    return home / "services" / f"{name}.json"


def load(home: Path, name: str) -> State:
    path = state_file(home, name)
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
        processes = [Process(**process) for process in saved.pop("processes")]
        # A copy of a home must not take the original's servers for its own.
        is_original = saved.pop("inode") == path.parent.stat().st_ino
        # After a reboot their numbers belong to other programs, which must not be killed as their orphans.
        is_same_boot = saved.pop("boot") == _boot()
        return State(**saved, processes=processes if is_original and is_same_boot else [])
    except (FileNotFoundError, NotADirectoryError):
        return State()
    except OSError as error:
        raise ServiceError(
            Message(
                "home_not_readable",
                "Cannot read {path}: {cause}. Check GLANEUR_HOME.",
                path=path,
                cause=error.strerror,
            )
        ) from None
    except (ValueError, TypeError, KeyError, AttributeError):
        raise ServiceError(
            Message("state_damaged", "{path} is damaged. Delete it: no data is kept there.", path=path)
        ) from None


def save(home: Path, name: str, state: State) -> None:
    path = state_file(home, name)
    origin = {"inode": path.parent.stat().st_ino, "boot": _boot()}
    write_private(path, json.dumps(asdict(state) | origin, indent=2))


def _boot() -> str:
    try:
        return BOOT_ID.read_text().strip()
    except OSError:
        return ""
