"""An httpx transport that refuses private addresses that were not named, and ends an exchange on time."""

import ipaddress
import socket
import ssl
import time
from collections.abc import Iterable
from typing import Any

import httpcore
import httpx

from glaneur.errors import FetchError
from glaneur.messages import Message

NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        wrapped = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in NAT64 else None
        ip = wrapped or ip.ipv4_mapped or ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


class NetworkGuard(httpcore.SyncBackend):
    """Checks a host's addresses and connects to those very ones. It holds the current exchange's deadline."""

    private_allowed = False
    deadline = 0.0

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error
        addresses = [str(address[0]) for *_, address in found]
        if not self.private_allowed and not all(map(is_public, addresses)):
            raise FetchError(
                Message(
                    "private_address",
                    "{host} is a private address that was not named. If it is yours, add it to the "
                    "connector's `origins`.",
                    host=f"{host}:{port}",
                )
            )
        while True:
            try:
                stream = super().connect_tcp(addresses.pop(0), port, timeout, local_address, socket_options)
                return TimedStream(stream, self)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                if not addresses or time.monotonic() > self.deadline:
                    raise


class TimedStream(httpcore.NetworkStream):
    """A stream whose reads stop at the guard's deadline.

    httpx only limits each silence, so a server that drips its headers or body would never time out.
    """

    def __init__(self, stream: httpcore.NetworkStream, guard: NetworkGuard) -> None:
        self._stream, self._guard = stream, guard

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        left = self._guard.deadline - time.monotonic()
        if left <= 0:
            raise httpcore.ReadTimeout("timed out")
        return self._stream.read(max_bytes, min(left, timeout or left))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, timeout)

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return TimedStream(self._stream.start_tls(ssl_context, server_hostname, timeout), self._guard)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class GuardedTransport(httpx.HTTPTransport):
    def __init__(self, tls: ssl.SSLContext, guard: NetworkGuard) -> None:
        # httpx has no argument for the network backend, and its transport is only this pool.
        self._pool = httpcore.ConnectionPool(tls, keepalive_expiry=5, network_backend=guard)
