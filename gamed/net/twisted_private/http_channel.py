"""An HTTP channel that can refuse a request before its body comes.

twisted.web answers `Expect: 100-continue` by itself, in the private `_send100Continue`. After a
refusal, that would invite the client to send the very body that was refused.
"""

from twisted.web.http import HTTPChannel


class RefusingChannel(HTTPChannel):
    """Sends no `100 Continue` once `refused` is set."""

    refused = False

    def _send100Continue(self) -> None:
        if not self.refused:
            super()._send100Continue()
