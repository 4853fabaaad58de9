"""Connecting with a socket that the caller makes.

`connectTCP` always makes its own socket, which is in gamed's network. To reach an engine in the
sandbox, the socket must have been made in the sandbox's. Twisted's client has a method for making
it, and its connector has one for making the client, but neither is public.
"""

import socket
from collections.abc import Callable
from typing import cast

from twisted.internet import tcp
from twisted.internet.interfaces import IConnector
from twisted.internet.protocol import ClientFactory, Protocol

from gamed.util.reactor import Reactor

SocketMaker = Callable[[], socket.socket]
"""Returns a new TCP socket that doesn't block, or raises OSError."""


def connect_with(
    reactor: Reactor,
    make_socket: SocketMaker,
    host: str,
    port: int,
    factory: ClientFactory[Protocol],
) -> IConnector:
    """Do as `reactor.connectTCP` does, with no time limit."""
    connector = _Connector(host, port, factory, cast(float, None), None, reactor)
    connector.make_socket = make_socket
    connector.connect()
    return connector


class _Connector(tcp.Connector):
    make_socket: SocketMaker

    def _makeTransport(self) -> tcp.Client:
        return _Client(self)


class _Client(tcp.Client):
    def __init__(self, connector: _Connector) -> None:
        self._make_socket = connector.make_socket
        super().__init__(connector.host, connector.port, None, connector, connector.reactor)

    def createInternetSocket(self) -> socket.socket:
        return self._make_socket()
