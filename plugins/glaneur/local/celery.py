"""Configures and checks the Celery workers, which run the tasks when a broker is set."""

import os
import socket
from collections.abc import Sequence

from glaneur.errors import InputError, ServiceError, first_line
from glaneur.messages import Message
from glaneur.settings import Settings
from glaneur.store.masking import mask

TUNING = {
    # The pools say how many tasks are handed out.
    "CORE__PARALLELISM": "1024",
    # A task may wait in its queue for as long as those before it take. Airflow gives up after three of these.
    "SCHEDULER__TASK_QUEUED_TIMEOUT": "7200",
    # Redis hands a task out again if it has not ended by then, so this must exceed the longest.
    "CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT": "86400",
    # One second by default, which includes connecting.
    "CELERY__OPERATION_TIMEOUT": "30",
    "CELERY__SYNC_PARALLELISM": "1",
    "LOGGING__LOGGING_CONFIG_CLASS": "glaneur.orchestration.task_logs.LOGGING_CONFIG",
}


def broker_url(settings: Settings) -> str:
    if settings.broker_url is None:
        raise InputError("GLANEUR_BROKER_URL is not set. Without it, the scheduler runs the tasks itself.")
    return settings.broker_url.get_secret_value()


def worker_arguments(queues: Sequence[str], concurrency: int) -> list[str]:
    return [
        *("celery", "worker", f"--queues={','.join(queues)}", f"--concurrency={concurrency}"),
        # Several workers may share a machine.
        f"--celery-hostname={os.getpid()}@{socket.gethostname()}",
        *("--skip-serve-logs", "--without-gossip", "--without-mingle"),
    ]


def require_broker(settings: Settings) -> None:
    """Raise unless Redis answers. Celery would try again for ever, and nothing would run all night."""
    from redis import Redis, RedisError

    url = broker_url(settings)
    try:
        with Redis.from_url(url, socket_connect_timeout=10, socket_timeout=10) as redis:
            redis.ping()
    except (RedisError, ValueError) as error:
        cause = mask(first_line(error)).rstrip(".")
        raise ServiceError(
            Message("redis_failed", "Redis: {cause}. Check GLANEUR_BROKER_URL.", cause=cause)
        ) from None


def workers_here(settings: Settings) -> int:
    """Count the workers of this machine that answer through the broker."""
    from celery import Celery

    require_broker(settings)
    with Celery(broker=broker_url(settings)) as app:
        names = [name for reply in app.control.ping(timeout=3) for name in reply]
    return sum(name.endswith(f"@{socket.gethostname()}") for name in names)
