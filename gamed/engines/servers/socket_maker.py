"""A script that joins a sandbox's network, and makes sockets there for gamed.

A socket belongs for good to the network in which it was made. gamed can't join one itself, since
a process that has threads may not enter a user namespace. This script stays outside the sandbox in
every other way, so the engine can neither see nor signal it.

Its argument is an open descriptor of the network's namespace. Its stdin is a Unix socket, on which
it sends a byte when it is ready. For each byte that it then reads, it sends back a new TCP socket
of the address family of that number.
"""

import ctypes
import fcntl
import os
import socket
import sys
from contextlib import suppress

_NS_GET_USERNS = 0xB701


def _join(namespace: int) -> None:
    if ctypes.CDLL(None, use_errno=True).setns(namespace, 0):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _main() -> None:
    network = int(sys.argv[1])
    # Whoever made a user namespace has every right in it, including that of joining its network.
    _join(fcntl.ioctl(network, _NS_GET_USERNS))
    _join(network)
    # Windows and macOS let anyone listen on port 80, so some servers do.
    with suppress(OSError), open("/proc/sys/net/ipv4/ip_unprivileged_port_start", "w") as setting:
        setting.write("0")
    with socket.socket(fileno=0) as channel:
        channel.send(b"!")
        while family := channel.recv(1):
            with socket.socket(family[0]) as made:
                socket.send_fds(channel, [family], [made.fileno()])


if __name__ == "__main__":
    _main()
