"""Stands between a client and the stack, to count requests and to make the network fail."""

import asyncio
import contextlib
import re
import ssl
import time
from typing import NamedTuple


class Seen(NamedTuple):
    path: str
    body: bytes
    at: float


def reply_of(status, body, header="Server: relay"):
    return f"HTTP/1.1 {status} No\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def refusal_of(status, code, retry_after=0):
    body = f'{{"error": "{code}", "message": "from the relay"}}'
    return reply_of(status, body, f"Retry-After: {retry_after}")


# What proxies and gateways answer when they have no route to the server.
FOREIGN_REPLIES = [
    reply_of(404, "404 page not found"),
    reply_of(404, '{"error": "Not Found", "message": "No route matches"}'),
    reply_of(403, "<h1>Forbidden</h1>"),
    reply_of(302, "", "Location: /maintenance"),
    reply_of(200, "<h1>Back soon</h1>"),
    reply_of(200, '{"status": "maintenance"}'),
]


class Relay:
    def __init__(self, stack):
        self._stack = stack
        self._writers = set()
        self._links = set()
        self.requests = []
        self.replied_bytes = 0
        self.is_down = False
        # A request with one of these in its path or body takes it, and its reply is lost.
        self.to_lose = []
        # The next requests get these as their replies, and go no further.
        self.to_answer = []
        # The next request with a key in its path gets the value as its reply.
        self.to_answer_at = {}
        # While this is set, it is the reply to every request.
        self.stand_in = None
        # While this is set, new connections are silent too.
        self.is_hung = False
        self._silent = set()

    async def __aenter__(self):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self._stack.dir / "tls.crt", self._stack.dir / "tls.key")
        self._trust = ssl.create_default_context(cafile=self._stack.dir / "tls.crt")
        self._server = await asyncio.start_server(self._link, "127.0.0.1", 0, ssl=tls)
        self.url = f"https://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *exception):
        self._server.close()
        self.go_down()
        await asyncio.gather(*self._links)

    @property
    def open_connections(self):
        return sum(not link.done() for link in self._links)

    def cut(self):
        while self._writers:
            self._writers.pop().transport.abort()

    def go_down(self):
        self.is_down = True
        self.cut()

    def silence(self):
        """The open connections stay open, and nothing passes. As when a NAT forgets them."""
        self._silent |= self._writers

    def hang(self):
        self.is_hung = True
        self.silence()

    def refuse_next(self, status, code, retry_after=0):
        self.to_answer.append(refusal_of(status, code, retry_after))

    def refuse_all(self, status, code):
        self.stand_in = refusal_of(status, code)

    def _own_reply(self, path):
        for part in self.to_answer_at:
            if part in path:
                return self.to_answer_at.pop(part)
        return self.to_answer.pop(0) if self.to_answer else self.stand_in

    async def _link(self, client, to_client):
        self._links.add(asyncio.current_task())
        server, to_server = await asyncio.open_connection(
            "127.0.0.1", self._stack.port, ssl=self._trust
        )
        self._writers |= {to_client, to_server}
        loses = asyncio.Event()
        flows = [
            asyncio.create_task(self._pass_requests(client, to_client, to_server, loses)),
            asyncio.create_task(self._pass_replies(server, to_client, loses)),
        ]
        if not self.is_down:
            await asyncio.wait(flows, return_when=asyncio.FIRST_COMPLETED)
        for flow in flows:
            flow.cancel()
        for writer in (to_client, to_server):
            writer.transport.abort()

    async def _pass_requests(self, client, to_client, to_server, loses):
        with contextlib.suppress(OSError, EOFError):
            while head := await client.readuntil(b"\r\n\r\n"):
                length = re.search(rb"content-length: (\d+)", head, re.IGNORECASE)
                body = await client.readexactly(int(length[1]) if length else 0)
                self.requests.append(Seen(head.split()[1].decode(), body, time.monotonic()))
                if self.is_hung or to_client in self._silent:
                    continue
                if reply := self._own_reply(self.requests[-1].path):
                    to_client.write(reply)
                    continue
                for mark in [mark for mark in self.to_lose if mark.encode() in head + body]:
                    self.to_lose.remove(mark)
                    loses.set()
                to_server.write(head + body)

    async def _pass_replies(self, server, to_client, loses):
        with contextlib.suppress(OSError):
            while (part := await server.read(1 << 16)) and not loses.is_set():
                if to_client not in self._silent:
                    to_client.write(part)
                    self.replied_bytes += len(part)
            if to_client in self._silent:  # nor does the end pass
                await asyncio.Future()
