"""The log: one line for each event, as text or JSON."""

import os
import re
import time
from contextlib import suppress
from typing import Any, TextIO

import msgspec
from twisted.logger import ILogObserver, LogEvent, LogLevel, formatEvent
from zope.interface import implementer

from gamed.core.record_json import timestamp
from gamed.net.limits import TokenBucket
from gamed.util.text import blank_tokens

_PRIORITIES = {"debug": 7, "info": 6, "warn": 4, "error": 3, "critical": 2}
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_REPEATS_A_MINUTE = 20


@implementer(ILogObserver)
class LineLog:
    def __init__(self, out: TextIO, log_format: str) -> None:
        self.format = log_format
        self._out = out
        stat = os.fstat(out.fileno())
        self._journal = os.environ.get("JOURNAL_STREAM") == f"{stat.st_dev}:{stat.st_ino}"
        self._repeats: dict[Any, TokenBucket] = {}

    def __call__(self, event: LogEvent) -> None:
        level = event.get("log_level", LogLevel.info)
        own = event.get("log_namespace", "").startswith("gamed")
        if level < LogLevel.warn and not own:
            return
        failure = event.get("log_failure")
        limited = failure or not own or level is LogLevel.warn
        if limited and not self._may_repeat(event, failure):
            return
        message = event["text"] if "fields" in event else formatEvent(event)
        trace = failure.getTraceback() if failure else None
        if self.format == "json":
            entry = {"time": timestamp(event["log_time"]), "level": level.name, "message": message}
            entry |= event.get("fields", {}) | ({"traceback": trace} if trace else {})
            lines = [msgspec.json.encode(entry).decode()]
        else:
            lines = [message, *(f"    {line}" for line in (trace or "").splitlines())]
        if self._journal:
            prefix = f"<{_PRIORITIES[level.name]}>"
        elif self.format == "json":
            prefix = ""
        else:
            prefix = time.strftime("%Y-%m-%dT%H:%M:%S%z ", time.localtime(event["log_time"]))
            prefix += f"{level.name}: " * (level is not LogLevel.info)
        escaped = (_UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", line) for line in lines)
        with suppress(OSError):  # A full disk must not take the daemon with it.
            self._out.write(blank_tokens("".join(f"{prefix}{line}\n" for line in escaped)))
            self._out.flush()

    def _may_repeat(self, event: LogEvent, failure: Any) -> bool:
        """Whatever a client can provoke, it can't fill the log with."""
        kind = event.get("log_namespace"), failure and failure.type
        return self._repeats.setdefault(kind, TokenBucket(_REPEATS_A_MINUTE, 60)).take()
