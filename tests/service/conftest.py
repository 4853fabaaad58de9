import socket

import pytest


@pytest.fixture
def reserved_port():
    """The number of a port on which a daemon can listen, and which no other test will be given.

    The socket that holds it doesn't listen, so connections are refused unless the daemon does.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
