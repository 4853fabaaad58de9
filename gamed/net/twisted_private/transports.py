"""Reaching the concrete objects behind Twisted's transport interfaces.

The interfaces hide the socket beneath TLS, and don't say whether a write has left the process.
The fair clock needs both, so it relies on how `tcp.Connection` and the TLS wrapper are built.
"""

import socket
from contextlib import suppress
from typing import cast

from OpenSSL import SSL
from twisted.internet import tcp
from twisted.internet.interfaces import IProtocol, ITransport
from twisted.protocols.policies import ProtocolWrapper
from twisted.protocols.tls import TLSMemoryBIOProtocol


def socket_transport(transport: ITransport | None) -> tcp.Connection:
    """The socket's own transport, beneath TLS and any other wrapper."""
    while isinstance(transport, ProtocolWrapper):
        transport = transport.transport
    return cast(tcp.Connection, transport)


def replace_protocol(transport: ITransport, protocol: IProtocol) -> None:
    """Have the transport call another protocol from now on."""
    if isinstance(transport, ProtocolWrapper):
        transport.wrappedProtocol = protocol
    else:
        cast(tcp.Connection, transport).protocol = protocol


def limit_read_size(stream: tcp.Connection, size: int) -> None:
    """Have the transport read at most this many bytes in one pass of the reactor."""
    stream.bufferSize = size


def flush(stream: tcp.Connection) -> None:
    """Send what the transport has buffered now, where Twisted would wait for the next poll."""
    stream.doWrite()


def deliver(stream: tcp.Connection, data: bytes) -> None:
    """Pass on bytes that the caller read from the socket, as if the transport had read them."""
    stream.protocol.dataReceived(data)


def has_unread_tls_record(tls: TLSMemoryBIOProtocol) -> bool:
    """Whether the TLS layer holds more input, which it will deliver in this same read."""
    with suppress(SSL.Error):
        return bool(tls.getHandle().recv(1, socket.MSG_PEEK))
    return False
