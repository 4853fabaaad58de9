"""A proxy on loopback that breaks the connections which pass through it."""

import socket
import struct
import threading
from contextlib import suppress
from random import Random


class CuttingProxy:
    """Cuts a connection at any byte, on average once in `bytes_per_cut`, in either direction.

    A cut is a reset or an orderly close, and one side may not be told of it at all. `cut_all` and
    `is_down` break connections on demand.
    """

    def __init__(self, port, bytes_per_cut=0, seed=0):
        self.cuts = 0
        self.is_down = self.is_silent = False
        self._target, self._bytes_per_cut, self._rng = port, bytes_per_cut, Random(seed)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._sockets = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._end(self._listener)
        self.cut_all()

    def cut_all(self):
        for each in list(self._sockets):
            self._end(each)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self.is_down:
                    self._end(client)
                    continue
                server = socket.create_connection(("127.0.0.1", self._target))
                self._sockets |= {client, server}
                is_cut = threading.Event()
                for each in (client, server):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for source in (client, server):
                    arguments = client, server, source, is_cut
                    threading.Thread(target=self._relay, args=arguments, daemon=True).start()

    def _relay(self, client, server, source, is_cut):
        sink = server if source is client else client
        left = self._rng.expovariate(1 / self._bytes_per_cut) if self._bytes_per_cut else 2**62
        with suppress(OSError):
            while data := source.recv(65536):
                if self.is_silent:  # From now on, this connection loses all and tells nobody.
                    is_cut.set()
                if is_cut.is_set():
                    continue
                sink.sendall(data[: int(left)])
                left -= len(data)
                if left < 0:
                    self.cuts += 1
                    is_cut.set()
                    if self._rng.random() < 0.5:
                        client.setsockopt(
                            socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                        )
                    self._end(client)
                    if self._rng.random() < 0.7:
                        self._end(server)
        self._end(source)
        if not is_cut.is_set():
            self._end(sink)

    def _end(self, sock):
        self._sockets.discard(sock)
        with suppress(OSError):
            sock.shutdown(socket.SHUT_RDWR)
        sock.close()
