"""Asks Airflow's auth manager who is there, and what they may do."""

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.base_auth_manager import COOKIE_NAME_JWT_TOKEN
from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
from fastapi import HTTPException, Request

from glaneur.web.access import User


async def identify(request: Request) -> User | None:
    bearer = await bearer_scheme(request)
    try:
        user = await get_user(request, None, bearer)
    except HTTPException:
        return None
    # The simple auth manager lets a viewer write to any custom view, so the rights on DAGs are asked for.
    manager = get_auth_manager()
    if not manager.is_authorized_dag(method="GET", user=user):
        return None
    return User(
        name=user.get_name(),
        is_operator=manager.is_authorized_dag(method="PUT", user=user),
        token=bearer.credentials if bearer else request.cookies.get(COOKIE_NAME_JWT_TOKEN, ""),
        by_cookie=bearer is None,
    )
