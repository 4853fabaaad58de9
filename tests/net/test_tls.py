"""Which certificates `gamed connect` and the webhook client accept."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import certifi
import pytest
import trustme
from OpenSSL import SSL
from pytest_twisted import ensureDeferred

from gamed.cli.tls import tls_context
from gamed.net.resumption_wire import BYE
from gamed.net.webhooks import tls
from gamed.util.text import TOKEN_PREFIX
from tests.support.daemon import PATIENCE, gamed

TOKEN = TOKEN_PREFIX + "a" * 40


class Server:
    """Takes one TLS connection on loopback, and keeps the first line that it is sent."""

    def __init__(self, certificate):
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate.configure_cert(self._context)
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._socket.settimeout(PATIENCE)
        self.port = self._socket.getsockname()[1]
        self.heard = ThreadPoolExecutor(1).submit(self._listen)

    def _listen(self):
        with self._socket, self._socket.accept()[0] as plain, suppress(OSError):
            plain.settimeout(PATIENCE)
            with self._context.wrap_socket(plain, server_side=True) as secure:
                heard = secure.recv(1000).decode()
                if heard.startswith("/resumable"):
                    secure.sendall(b"# resumable secret\n")
                    heard += secure.recv(1000).decode()
                    secure.sendall(BYE)
                return heard
        return ""


@pytest.fixture
def authority(tmp_path):
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "ca.pem")
    return made


@pytest.mark.parametrize(
    ("host", "name"),
    [("localhost", "localhost"), ("localhost", "other.example"), ("127.0.0.1", "other.example")],
)
def test_connect_gives_its_token_only_to_the_host_that_it_named(tmp_path, authority, host, name):
    server = Server(authority.issue_cert(name))
    (tmp_path / "token").write_text(TOKEN)
    options = ["--once", "--ca-file", tmp_path / "ca.pem", "--token-file", tmp_path / "token"]
    done = gamed("connect", f"{host}:{server.port}", *options, "--", "cat")
    assert (TOKEN in server.heard.result()) == (name == host)
    assert ("the certificate is for another host name" in done.stderr) == (name != host)


async def connect_trusts(server):
    with (
        socket.create_connection(("127.0.0.1", server.port)) as plain,
        suppress(ssl.SSLError),
        tls_context(None).wrap_socket(plain, server_hostname="127.0.0.1") as secure,
    ):
        secure.sendall(b"hello")
        server.heard.result()
    return bool(server.heard.result())


async def webhooks_trust(server):
    connection = tls.TlsPeer("127.0.0.1").clientConnectionForTLS(None)
    with socket.create_connection(("127.0.0.1", server.port)) as plain, suppress(SSL.Error):
        secure = SSL.Connection(connection.get_context(), plain)
        secure.set_connect_state()
        secure.sendall(b"hello")
        server.heard.result()
    return bool(server.heard.result())


@pytest.mark.parametrize("trusts", [connect_trusts, webhooks_trust])
@pytest.mark.parametrize(
    ("roots", "trusted"),
    [
        ({"certifi": "ca.pem"}, True),
        ({"certifi": "other.pem"}, False),
        ({"certifi": "other.pem", "system": "ca.pem"}, True),
        ({"certifi": "ca.pem", "system": "other.pem"}, False),
        ({"certifi": "ca.pem", "environment": "other.pem"}, False),
    ],
)
@ensureDeferred
async def test_certifi_is_used_only_where_there_are_no_other_roots(
    tmp_path, monkeypatch, authority, trusts, roots, trusted
):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    (tmp_path / "empty").mkdir()
    files = {source: str(tmp_path / name) for source, name in roots.items()}
    paths = ssl.get_default_verify_paths()._replace(
        cafile=files.get("system"), capath=str(tmp_path / "empty")
    )
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    monkeypatch.setattr(certifi, "where", lambda: files["certifi"])
    monkeypatch.setattr(tls, "_context", tls._context.__wrapped__)  # Without its cache.
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(variable, raising=False)
    if "environment" in files:
        monkeypatch.setenv("SSL_CERT_FILE", files["environment"])
    assert await trusts(Server(authority.issue_cert("127.0.0.1"))) == trusted
