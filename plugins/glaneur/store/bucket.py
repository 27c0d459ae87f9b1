"""Listing, streaming and deleting, which only upkeep does to the bucket."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from glaneur.store.blobs import Blobs

if TYPE_CHECKING:
    from mypy_boto3_s3.type_defs import ObjectTypeDef

CHUNK_BYTES = 1 << 20


def objects(blobs: Blobs, prefix: str) -> Iterator["ObjectTypeDef"]:
    with blobs.translated():
        for page in blobs.client.get_paginator("list_objects_v2").paginate(
            Bucket=blobs.bucket, Prefix=prefix
        ):
            yield from page.get("Contents", ())


def chunks(blobs: Blobs, key: str) -> Iterator[bytes]:
    """Yield nothing if there is no such object."""
    with blobs.translated():
        try:
            body = blobs.client.get_object(Bucket=blobs.bucket, Key=key)["Body"]
        except blobs.client.exceptions.NoSuchKey:
            return
        yield from body.iter_chunks(CHUNK_BYTES)


def remove(blobs: Blobs, key: str) -> None:
    with blobs.translated():
        blobs.client.delete_object(Bucket=blobs.bucket, Key=key)
