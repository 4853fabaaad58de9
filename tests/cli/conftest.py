import socket

import pytest


@pytest.fixture
def reserved_port():
    """A loopback port that refuses connections until the test starts a server on it.

    Linux gives a bound port to nobody who asks for any port. While this socket doesn't listen, a
    server that names the port and sets SO_REUSEADDR can still have it.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
