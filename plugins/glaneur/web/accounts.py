"""Airflow's simple auth manager, with tokens that end when their account does."""

import hmac
from typing import Any

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager
from airflow.api_fastapi.auth.managers.simple.user import SimpleAuthManagerUser
from airflow.configuration import conf


class Accounts(SimpleAuthManager):
    """Airflow's own believes a token's name and role until it expires, a day later."""

    def serialize_user(self, user: SimpleAuthManagerUser) -> dict[str, Any]:
        return super().serialize_user(user) | {"account": self._seal(user.username)}

    def deserialize_user(self, token: dict[str, Any]) -> SimpleAuthManagerUser:
        if token["account"] != self._seal(token["sub"]):
            raise ValueError("The account has changed since this token was given.")
        return super().deserialize_user(token)

    def _seal(self, name: str) -> str:
        """Raises KeyError for an account that is gone, which Airflow also takes for an invalid token."""
        role = {user.username: user.role for user in self.get_users()}[name]
        # Keyed, since whoever holds a token can read it.
        key = conf.get_mandatory_value("api_auth", "jwt_secret")
        return hmac.new(key.encode(), f"{role} {self.get_passwords()[name]}".encode(), "sha256").hexdigest()
