"""A web server on loopback that writes exactly the bytes that a test tells it to."""

import json
import socket
import threading
from contextlib import suppress
from typing import NamedTuple

import pytest

from tests.support.daemon import PATIENCE

CLOSE = object()


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes
    connection: int

    @property
    def json(self):
        return json.loads(self.body)


def response(body=b"{}", status=200, headers=""):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


class Server:
    """`answer` takes a request, and returns bytes, or several, among which `CLOSE` hangs up."""

    def __init__(self, answer, tls=None):
        self.requests = []
        self.answered = []
        """The requests whose answers have been written, for connections that stayed open."""
        self.connections = 0
        self.closed = threading.Semaphore(0)
        self._answer, self._tls = answer, tls
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self.port = self._listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._accept, daemon=True).start()

    def paths(self):
        return [request.path for request in self.requests]

    def wait_for_close(self):
        assert self.closed.acquire(timeout=PATIENCE)

    def stop(self):
        for sock in self._sockets[:]:
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                sock, _ = self._listener.accept()
                self.connections += 1
                arguments = (sock, self.connections)
                threading.Thread(target=self._serve, args=arguments, daemon=True).start()

    def _serve(self, sock, number):
        with suppress(OSError):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock = self._tls.wrap_socket(sock, server_side=True) if self._tls else sock
            self._sockets.append(sock)
            with sock, sock.makefile("rb") as file:
                self._converse(sock, file, number)
        self.closed.release()

    def _converse(self, sock, file, number):
        while (first := file.readline()).endswith(b"HTTP/1.1\r\n"):
            headers = {}
            while line := file.readline().decode().strip():
                name, _, value = line.partition(": ")
                headers[name.lower()] = value
            body = file.read(int(headers.get("content-length", 0)))
            request = Request(*first.decode().split()[:2], headers, body, number)
            self.requests.append(request)
            answer = self._answer(request)
            for part in [answer] if isinstance(answer, bytes) else answer:
                if part is CLOSE:
                    return
                sock.sendall(part)
            self.answered.append(request)


@pytest.fixture
def web_bot():
    """Start a scripted server, which is stopped when the test ends."""
    servers = []

    def start(answer, **options):
        servers.append(Server(answer, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
