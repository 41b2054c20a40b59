"""A TLS connection to the server, made directly or through the environment's proxy."""

import asyncio
import base64
import importlib
import ipaddress
import os
import socket
import ssl
import sys
import urllib.request
import weakref
from typing import Any, NamedTuple, cast
from urllib.parse import unquote, urlsplit

import h11

from ._threads import in_thread
from .errors import ConfigurationError

CONNECT_SECONDS = 10.0
# How long one of a host's addresses is tried alone, as RFC 8305 advises.
HEAD_START = 0.25
MOST_UNREAD_BYTES = 1 << 20
PROXY_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}

_open: "weakref.WeakSet[Wire]" = weakref.WeakSet()


def _leave_to_the_parent() -> None:
    """A child that kept a waiting claim's connection open would have work handed to nobody."""
    for wire in list(_open):
        if wire.socket.fileno() >= 0:
            with open(os.devnull) as nothing:
                os.dup2(nothing.fileno(), wire.socket.fileno(), inheritable=False)
    _open.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_the_parent)


class Wire(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._unread = bytearray()
        self._is_paused = False
        self._is_closed = False
        self._arrival: asyncio.Future[None] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.socket = transport.get_extra_info("socket")
        _open.add(self)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if len(self._unread) > MOST_UNREAD_BYTES and not self._is_paused:
            self._is_paused = True
            self.transport.pause_reading()
        self._wake()

    def connection_lost(self, error: Exception | None) -> None:
        self._is_closed = True
        _open.discard(self)
        self._wake()

    def _wake(self) -> None:
        if self._arrival and not self._arrival.done():
            self._arrival.set_result(None)

    @property
    def is_quiet(self) -> bool:
        return not self._unread and not self._is_closed

    async def receive(self, silence: float = CONNECT_SECONDS) -> bytes:
        """Empty at the end. What came while the loop was blocked counts, though seen late."""
        if self.is_quiet:
            self._arrival = self._loop.create_future()
            timer = self._loop.call_later(silence, self._wake)
            try:
                await self._arrival
            finally:
                timer.cancel()
            if self.is_quiet:
                raise asyncio.TimeoutError(f"silent for {silence:.0f} s")
        data = bytes(self._unread)
        self._unread.clear()
        if self._is_paused and not self._is_closed:
            self._is_paused = False
            self.transport.resume_reading()
        return data

    async def secure(self, tls: ssl.SSLContext, host: str) -> None:
        secured = await self._loop.start_tls(self.transport, self, tls, server_hostname=host)
        assert secured
        self.transport = secured

    def close(self) -> None:
        if not self._is_closed and not self._loop.is_closed():
            self.transport.abort()


async def _addresses_of(host: str) -> list[str]:
    try:
        return [str(ipaddress.ip_address(host))]
    except ValueError:
        # Not the loop's getaddrinfo: its executor ends with the main thread, and delays the exit.
        found = await in_thread(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
        return [str(each[4][0]) for each in found]


async def _dial(host: str, port: int) -> Wire:
    loop = asyncio.get_running_loop()
    addresses = await _addresses_of(host)
    tries: list[asyncio.Task[tuple[Any, Wire]]] = []
    wire = None
    try:
        while True:
            if addresses:
                tries.append(loop.create_task(loop.create_connection(Wire, addresses.pop(0), port)))
            if not (running := [each for each in tries if not each.done()]):
                return tries[0].result()[1]  # which raises
            patience = HEAD_START if addresses else None
            await asyncio.wait(running, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            for each in tries:
                if each.done() and not each.exception():
                    wire = each.result()[1]
                    return wire
    finally:
        for each in tries:
            if not each.cancel() and not each.exception() and each.result()[1] is not wire:
                each.result()[1].close()


class Proxy(NamedTuple):
    scheme: str
    host: str
    port: int
    user: bytes
    password: bytes

    def __repr__(self) -> str:
        return f"the proxy {self.scheme}://{self.host}:{self.port}"

    async def tunnel(self, wire: Wire, host: str, port: int) -> None:
        if self.scheme.startswith("socks"):
            await self._ask_socks(wire, host, port)
        else:
            await self._ask_http(wire, f"[{host}]:{port}" if ":" in host else f"{host}:{port}")

    async def _ask_http(self, wire: Wire, target: str) -> None:
        headers = [("Host", target)]
        if self.user:
            secret = base64.b64encode(self.user + b":" + self.password).decode()
            headers.append(("Proxy-Authorization", f"Basic {secret}"))
        http = h11.Connection(h11.CLIENT)
        request = h11.Request(method="CONNECT", target=target, headers=headers)
        wire.transport.write(http.send(request) or b"")
        while not isinstance(reply := http.next_event(), h11.Response):
            http.receive_data(await wire.receive())
        if reply.status_code >= 300:
            raise ConnectionError(f"it answered HTTP {reply.status_code}")

    async def _ask_socks(self, wire: Wire, host: str, port: int) -> None:
        socks = importlib.import_module("socksio.socks5")
        session = socks.SOCKS5Connection()

        async def ask(request: object) -> Any:
            session.send(request)
            wire.transport.write(session.data_to_send())
            return session.receive_data(await wire.receive())

        methods = socks.SOCKS5AuthMethod
        offered = [methods.NO_AUTH_REQUIRED, *[methods.USERNAME_PASSWORD] * bool(self.user)]
        if (await ask(socks.SOCKS5AuthMethodsRequest(offered))).method == methods.USERNAME_PASSWORD:
            await ask(socks.SOCKS5UsernamePasswordRequest(self.user, self.password))
        if session.state != socks.SOCKS5State.CLIENT_AUTHENTICATED:
            raise ConnectionError("it wants another user or password")
        command = socks.SOCKS5CommandRequest.from_address(socks.SOCKS5Command.CONNECT, (host, port))
        if (code := (await ask(command)).reply_code) != socks.SOCKS5ReplyCode.SUCCEEDED:
            raise ConnectionError(f"it answered {code.name}")


def find_proxy(url: str) -> Proxy | None:
    proxies = urllib.request.getproxies()
    named = (proxies.get("https") or proxies.get("all") or "").strip()
    if not named or urllib.request.proxy_bypass(urlsplit(url).netloc):
        return None
    source = "the proxy in " + ("HTTPS_PROXY" if proxies.get("https") else "ALL_PROXY")
    try:
        parts = urlsplit(named if "://" in named else f"http://{named}")
        port = parts.port or PROXY_PORTS.get(parts.scheme)
    except ValueError:
        port = None
    if not port or not parts.hostname or parts.scheme not in PROXY_PORTS:
        raise ConfigurationError(f"{source} must look like http://HOST:PORT, or https or socks5")
    if parts.scheme == "https" and sys.version_info < (3, 11):  # asyncio lacks TLS within TLS
        raise ConfigurationError(f"{source} is an https:// one, which needs Python 3.11")
    if parts.scheme.startswith("socks"):
        try:
            importlib.import_module("socksio")
        except ImportError:
            advice = "install socksio, or name the server's host in NO_PROXY"
            raise ConfigurationError(f"{source} is a SOCKS proxy; {advice}") from None
    user, password = (unquote(each or "").encode() for each in (parts.username, parts.password))
    return Proxy(parts.scheme, parts.hostname, port, user, password)


async def connect(url: str, tls: ssl.SSLContext, proxy: Proxy | None) -> Wire:
    parts = urlsplit(url)
    host, port = parts.hostname or "", parts.port or 443
    wire = await (_dial(proxy.host, proxy.port) if proxy else _dial(host, port))
    try:
        if proxy and proxy.scheme == "https":
            await wire.secure(ssl.create_default_context(), proxy.host)
        if proxy:
            await proxy.tunnel(wire, host, port)
        await wire.secure(tls, host)
    except BaseException:
        wire.close()
        raise
    return wire
