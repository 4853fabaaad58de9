"""A Twisted request that needs no connection."""

from io import BytesIO

from twisted.internet.address import IPv4Address
from twisted.web.test.requesthelper import DummyRequest


def fake_request(method="GET", path="/", content=b"", peer="127.0.0.1"):
    request = DummyRequest([])
    request.client = IPv4Address("TCP", peer, 1234)
    request.method = method.encode()
    request.uri = path.encode()
    request.path = request.uri.partition(b"?")[0]
    request.content = BytesIO(content)
    request.channel = object()  # The router writes only to a request that has one.
    return request
