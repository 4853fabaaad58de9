"""Running gamed as users do: its commands, a real twistd process, and blocking clients for it."""

import json
import re
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support import forking

BIN = forking.BIN
ROOT = Path(__file__).parents[2]
PATIENCE = 30
"""The seconds that a test waits for something that should happen, before it fails."""
_LONGEST_COMMAND = 90


def gamed(*args, input=None, **options):
    """Run the gamed command to its end. Any options are those of `subprocess.Popen`."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    if input is not None:
        return subprocess.run([BIN / "gamed", *map(str, args)], input=input, **options)
    with forking.start([BIN / "gamed", *args], **options) as process:
        try:
            output = process.communicate(timeout=_LONGEST_COMMAND)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, *output)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def eventually(condition, what="the condition", patience=PATIENCE):
    """Wait for a true value, and return it."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def http(url, method="GET", body=None, headers=None):
    """Make a request, and return the status and the body, which is parsed if it is JSON."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url, data, headers or {}, method=method)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = direct.open(request, timeout=PATIENCE)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        text = response.read().decode()
    is_json = "json" in response.headers.get("Content-Type", "")
    return response.status, json.loads(text) if is_json else text


def api(port, path):
    return http(f"http://127.0.0.1:{port}{path}")[1]


class Client:
    """A blocking client for a line protocol."""

    def __init__(self, sock):
        self.socket = sock
        self._file = sock.makefile("rb")

    def send(self, *lines):
        """Send text or JSON data as lines, and bytes as they are."""
        for line in lines:
            if not isinstance(line, bytes):
                line = (line if isinstance(line, str) else json.dumps(line)).encode() + b"\n"
            self.socket.sendall(line)

    def line(self):
        """The next line, or None at the end."""
        try:
            line = self._file.readline()
        except ConnectionResetError:
            return None
        return line.decode(errors="replace").removesuffix("\n") if line else None

    def json(self):
        return json.loads(self.line())

    def until(self, start):
        """Skip to the next line that begins with `start`, and return it."""
        while (line := self.line()) is not None:
            if line.startswith(start):
                return line
        raise AssertionError(f"the connection closed with no line that begins with {start}")

    def rest(self):
        return list(iter(self.line, None))

    def close(self):
        self._file.close()
        self.socket.close()


class Console(Client):
    """A client for the operator's console."""

    def ask(self, command, fails=False):
        self.send(command)
        lines = []
        while (line := self.line()) != "ok" and not line.startswith("error: "):
            lines.append(line.removeprefix("  "))
        assert (line != "ok") == fails, [*lines, line]
        return "\n".join([*lines, line] if fails else lines)


class Daemon:
    """A twistd process that serves a config. Its ports are read from its log, so they can be 0."""

    def __init__(self, folder, config, prefix=(), **options):
        self.folder = folder
        self.config = folder / "config.yaml"
        self.config.write_text(config if isinstance(config, str) else json.dumps(config))
        self.bugs_expected = False
        self._command = [*prefix, BIN / "twistd", "-n", "--pidfile=", "gamed", "-c", self.config]
        self._options = options
        self._log = folder / "daemon.log"
        self._clients = []
        self.process = None

    def start(self):
        with self._log.open("wb") as log:
            self.process = forking.start(
                self._command, cwd=self.folder, stdout=log, stderr=log, **self._options
            )
        eventually(lambda: "gamed is ready" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        return self

    @property
    def log(self):
        return self._log.read_text()

    def logs(self, pattern):
        """Wait for the log to match."""
        return eventually(lambda: re.search(pattern, self.log), f"{pattern} in the log")

    def port(self, name):
        return int(re.findall(rf"\b{name} is listening on [^\s\"]*:(\d+)", self.log)[-1])

    def address(self, name):
        return f"127.0.0.1:{self.port(name)}"

    def console(self):
        console = self.connect("console", Console)
        console.ask((self.folder / "data/console.secret").read_text().strip())
        return console

    def connect(self, name, kind=Client):
        client = kind(socket.create_connection(("127.0.0.1", self.port(name)), PATIENCE))
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._clients.append(client)
        return client

    def http(self, method, path, body=None, headers=None):
        return http(f"http://{self.address('web')}{path}", method, body, headers)

    def get(self, path):
        status, body = self.http("GET", path)
        assert status == 200, body
        return body

    def skip(self, seconds):
        """Move on the `SkippingClock` that the daemon was given as its option `clock`.

        The daemon first handles all the input that has come, and afterwards runs the timers that
        are due. Each request here shows that its reactor has made another pass.
        """
        self.get("/api/arenas")
        self._options["clock"].skip(seconds)
        self.get("/api/arenas")

    def stop(self):
        for client in self._clients:
            client.close()
        if self.process:
            # If a prefix changes the user, twistd is the prefix's child, and would outlive it.
            if self._command[0] != BIN / "twistd" and self.process.poll() is None:
                for child in psutil.Process(self.process.pid).children():
                    with suppress(psutil.NoSuchProcess):
                        if str(self.config) in child.cmdline():
                            child.kill()
            self.process.kill()
            self.process.wait()
            assert self.bugs_expected or "Traceback" not in self.log, self.log
