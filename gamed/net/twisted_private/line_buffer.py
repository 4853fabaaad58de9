"""Reading a `LineReceiver`'s private `_buffer`.

The public `clearLineBuffer` returns the buffer only by emptying it. gamed needs to look without
that, to time an unfinished request, and to tell an author that a line had no newline.
"""

from twisted.protocols.basic import LineReceiver


def unfinished_line(receiver: LineReceiver) -> bytes:
    """The bytes that the receiver holds because no delimiter has followed them."""
    return receiver._buffer
