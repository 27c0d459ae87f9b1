"""An httpx transport that reaches public addresses only, so that no page can aim Glaneur inwards."""

import ipaddress
import socket
import ssl
from collections.abc import Iterable

import httpcore
import httpx

from glaneur.errors import FetchError

NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        wrapped = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in NAT64 else None
        ip = wrapped or ip.ipv4_mapped or ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


class PublicBackend(httpcore.SyncBackend):
    """Connects to the very addresses that it checked, so a second DNS answer cannot differ."""

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        try:
            addresses = [
                str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            ]
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error
        if not all(map(is_public, addresses)):
            raise FetchError(
                f"{host}:{port} is a private address that was not named. "
                "If it is yours, add it to the connector's `origins`."
            )
        for address in addresses[:-1]:
            try:
                return super().connect_tcp(address, port, timeout, local_address, socket_options)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return super().connect_tcp(addresses[-1], port, timeout, local_address, socket_options)


class PublicTransport(httpx.HTTPTransport):
    def __init__(self, tls: ssl.SSLContext) -> None:
        # httpx has no argument for the network backend, and its transport is only this pool.
        self._pool = httpcore.ConnectionPool(tls, keepalive_expiry=5, network_backend=PublicBackend())
