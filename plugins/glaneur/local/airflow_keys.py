"""Generates and keeps Airflow's signing keys, accounts and passwords."""

import base64
import json
import re
import secrets
from pathlib import Path

from glaneur.errors import InputError, ServiceError
from glaneur.local.private import write_private
from glaneur.messages import Message
from glaneur.settings import Settings

USERNAME = "admin"
MANAGER = "glaneur.web.accounts.Accounts"


def airflow_folder(settings: Settings) -> Path:
    return settings.home / "airflow"


def generate(folder: Path) -> None:
    """Write the keys and the administrator's password, unless they exist."""
    keys = {
        "CORE__FERNET_KEY": base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        "API__SECRET_KEY": secrets.token_hex(32),
        "API_AUTH__JWT_SECRET": secrets.token_hex(64),
    }
    for name, content in (("keys.json", keys), ("passwords.json", {USERNAME: secrets.token_hex(12)})):
        if not (folder / name).exists():
            write_private(folder / name, json.dumps(content))


def options(folder: Path) -> dict[str, str]:
    """Return the Airflow options that hold the keys and name the accounts."""
    return {
        **_read(folder / "keys.json"),
        "CORE__AUTH_MANAGER": MANAGER,
        "CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "False",
        "CORE__SIMPLE_AUTH_MANAGER_USERS": ",".join(map(":".join, users(folder).items())),
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(folder / "passwords.json"),
    }


def password(folder: Path) -> str:
    return _read(folder / "passwords.json")[USERNAME]


def users(folder: Path) -> dict[str, str]:
    """Return each user's role."""
    return {USERNAME: "admin"} | (_read(folder / "users.json") if (folder / "users.json").exists() else {})


def add_user(folder: Path, name: str, role: str) -> str:
    """Add an account, or change its role, and return its new password."""
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name, re.ASCII):
        raise InputError("A user's name is up to 64 plain letters, digits and . _ @ -")
    if name == USERNAME and role != "admin":
        raise InputError(f"{USERNAME} keeps its role. Choose another name.")
    generate(folder)
    new = secrets.token_hex(12)
    write_private(folder / "passwords.json", json.dumps(_read(folder / "passwords.json") | {name: new}))
    if name != USERNAME:
        write_private(folder / "users.json", json.dumps(users(folder) | {name: role}))
    return new


def remove_user(folder: Path, name: str) -> None:
    if name == USERNAME or name not in users(folder):
        raise InputError(f"{name!r} is not a user that can be removed. `glaneur user list` lists them.")
    for file in (folder / "users.json", folder / "passwords.json"):
        write_private(file, json.dumps({key: value for key, value in _read(file).items() if key != name}))


def _read(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise ServiceError(
            Message("keys_missing", "{path} is missing. Run `glaneur serve prepare` first.", path=path)
        ) from None
    except ValueError:
        raise ServiceError(
            Message("keys_damaged", "{path} is not JSON. Delete it, and a new one is generated.", path=path)
        ) from None
