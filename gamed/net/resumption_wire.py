"""The words by which a client comes back to its seat. docs/resuming.md describes the exchange.

Both the daemon and `gamed connect` import this, so it imports nothing.
"""

ASK = "/resumable"
GRANTED = "# resumable "
"""The secret follows this."""
RESUME = "/resume"
RESUMED = "# resumed "
"""The number of bytes that the daemon has had follows this."""
REFUSED = "# There is nothing to come back to."

MARK = b"\x1e"
"""A signal runs from this byte to the next newline. It is no part of the game's own stream."""
SEEN = MARK + b"seen "
"""The number of bytes that its sender has had follows this. The daemon answers it in kind."""
BYE = MARK + b"bye\n"
"""Its sender is closing for good."""
