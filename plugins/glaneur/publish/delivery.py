"""Sends a dataset's waiting messages to the webhook: at least once each, and in order for each item."""

import hashlib
import logging
import math
import time
from collections.abc import Mapping
from typing import Any

import httpx

from glaneur.errors import GlaneurError
from glaneur.messages import Message
from glaneur.progress import Progress
from glaneur.publish.dataset import Published
from glaneur.publish.export import shaped
from glaneur.publish.selection import columns_of
from glaneur.publish.webhooks import PATIENCE, Receiver, ReceiverDownError, RefusalError
from glaneur.store import outbox
from glaneur.store.database import Db
from glaneur.store.hosts import SharedHosts
from glaneur.store.incidents import set_incident
from glaneur.store.workspace import Workspace

BREAKDOWNS_IN_A_ROW = 5

# Else it writes each address to the task's log, and a webhook's may hold a token.
logging.getLogger("httpx").setLevel(logging.WARNING)

KEPT_IMAGE = """
    select sha256, size, headers ->> 'content-type' as content_type
    from images join fetches on fetches.id = fetch_id where images.url = %s order by fetch_id desc limit 1
"""


def deliver(workspace: Workspace, db: Db, dataset: Published, progress: Progress) -> None:
    """Raise if the receiver is down. A message that it refuses only keeps an incident open."""
    url, secret = workspace.settings.webhook_url, workspace.settings.webhook_secret
    if url and secret and (waiting := outbox.waiting_ids(db, dataset.name)):
        # Each address has its own slot, so that a pause holds neither a new receiver nor a site on its host.
        hosts, slot = (
            SharedHosts(db),
            f"webhook {hashlib.sha256(url.get_secret_value().encode()).hexdigest()}",
        )
        if (pause := hosts.reserve(slot, spacing=0, patience=PATIENCE)) > PATIENCE:
            raise GlaneurError(
                Message(
                    "webhook_paused",
                    "The webhook asked for a pause, which ends in {minutes} min. "
                    "{count} messages about {dataset} wait for the first run after that.",
                    minutes=math.ceil(pause / 60),
                    count=len(waiting),
                    dataset=dataset.name,
                )
            )
        time.sleep(pause)
        with httpx.Client() as client:
            receiver = Receiver(client, url.get_secret_value(), secret.get_secret_value())
            try:
                _send_all(workspace, db, dataset, receiver, waiting, progress)
            except ReceiverDownError as error:
                hosts.postpone(slot, error.pause or 0)
                left = len(outbox.waiting_ids(db, dataset.name))
                raise GlaneurError(
                    Message(
                        "webhook_down",
                        "The webhook takes no message ({cause}). {count} about {dataset} wait for the next "
                        "run. Check the receiver, GLANEUR_WEBHOOK_URL and GLANEUR_WEBHOOK_SECRET.",
                        cause=error.message,
                        count=left,
                        dataset=dataset.name,
                    )
                ) from error
    refused = outbox.refused_messages(db, dataset.name) if url else []
    alert = (
        Message(
            "webhook_refuses",
            "The webhook refuses {count} of the messages about {dataset}, the first with "
            "{cause}. `glaneur review {dataset}` lists them.",
            count=len(refused),
            dataset=dataset.name,
            cause=refused[0]["error"],
        )
        if refused
        else None
    )
    set_incident(db, "refused_webhook", dataset.name, alert)


def _send_all(
    workspace: Workspace,
    db: Db,
    dataset: Published,
    receiver: Receiver,
    waiting: list[int],
    progress: Progress,
) -> None:
    held_back: set[str] = set()
    breakdowns = 0
    for done, number in enumerate(waiting, 1):
        progress(f"{dataset.name}: webhooks", done, len(waiting))
        message = outbox.read_change(db, number)
        if message.key in held_back:
            continue
        try:
            receiver.send(f"msg_{message.message_id.hex}", _payload(workspace, db, dataset, message))
        except RefusalError as error:
            outbox.mark_refused(db, message, str(error))
            if not error.final:
                held_back.add(message.key)
                breakdowns += 1
            if breakdowns >= BREAKDOWNS_IN_A_ROW:
                raise ReceiverDownError(str(error)) from error
        else:
            outbox.mark_delivered(db, message)
            breakdowns = 0


def _payload(workspace: Workspace, db: Db, dataset: Published, message: outbox.Change) -> Mapping[str, Any]:
    images = [
        {"field": name, **image, "url": workspace.blobs.link(image["sha256"])}
        for name in dataset.image_fields
        if (address := message.fields.get(name)) and (image := db.execute(KEPT_IMAGE, (address,)).fetchone())
    ]
    item = shaped(message.key, message.fields, message.sources, columns_of(dataset))
    return {
        "type": message.topic,
        "timestamp": message.created_at.isoformat(),
        "data": {**item, "merged_into": None, **message.payload, "images": images},
    }
