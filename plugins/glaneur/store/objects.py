"""The objects of the bucket that have a name, and not a hash: feeds, reports and task logs."""

from collections.abc import Iterator
from typing import IO

from glaneur.store.blobs import Blobs


class Objects(Blobs):
    def names(self, prefix: str) -> Iterator[str]:
        with self.translated():
            for page in self.client.get_paginator("list_objects_v2").paginate(
                Bucket=self.bucket, Prefix=prefix
            ):
                yield from (one["Key"] for one in page.get("Contents", []))

    def download(self, key: str, into: IO[bytes]) -> str | None:
        """Return its media type, or None if it is no longer there. One request, so it is one version."""
        with self.translated():
            try:
                found = self.client.get_object(Bucket=self.bucket, Key=key)
            except self.client.exceptions.NoSuchKey:
                return None
            into.writelines(found["Body"].iter_chunks(1 << 20))
        into.seek(0)
        return found["ContentType"]
