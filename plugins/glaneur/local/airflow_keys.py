"""Airflow's login and signing keys. They are generated once, and kept in its folder."""

import base64
import json
import secrets
from pathlib import Path

from glaneur.errors import ServiceError
from glaneur.local.private import write_private

USERNAME = "admin"
MANAGER = "airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager"


def generate(folder: Path) -> None:
    """Write the files that are missing."""
    keys = {
        "CORE__FERNET_KEY": base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        "API__SECRET_KEY": secrets.token_hex(32),
        "API_AUTH__JWT_SECRET": secrets.token_hex(64),
    }
    for name, content in (("keys.json", keys), ("passwords.json", {USERNAME: secrets.token_hex(12)})):
        if not (folder / name).exists():
            write_private(folder / name, json.dumps(content))


def options(folder: Path) -> dict[str, str]:
    return {
        **_read(folder / "keys.json"),
        "CORE__AUTH_MANAGER": MANAGER,
        "CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "False",
        "CORE__SIMPLE_AUTH_MANAGER_USERS": f"{USERNAME}:admin",
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(folder / "passwords.json"),
    }


def password(folder: Path) -> str:
    return _read(folder / "passwords.json")[USERNAME]


def _read(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise ServiceError(f"{path} is missing. Run `glaneur serve prepare` first.") from None
    except ValueError:
        raise ServiceError(f"{path} is not JSON. Delete it, and a new one is generated.") from None
