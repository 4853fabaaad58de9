"""Writing the daemon's log, with one line for each event, as text or as JSON.

Much of what is logged comes from players. So control characters are escaped, to keep a name from
forging a line, and tokens are blanked. Events that a client could cause at will are rate limited.
"""

import os
import re
import time
from contextlib import suppress
from typing import Literal, TextIO

import msgspec
from twisted.logger import ILogObserver, LogEvent, LogLevel, formatEvent
from twisted.python.failure import Failure
from zope.interface import implementer

from gamed.core.record_json import timestamp
from gamed.net.limits import TokenBucket
from gamed.util.text import blank_tokens

_SYSLOG_PRIORITIES = {"debug": 7, "info": 6, "warn": 4, "error": 3, "critical": 2}
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_REPEATS_PER_MINUTE = 20


@implementer(ILogObserver)
class LogWriter:
    """A log observer that writes gamed's own events, and the warnings and errors of libraries.

    An event that has `fields` gives its message whole, as `text`. The JSON format also includes
    those fields.
    """

    def __init__(self, out: TextIO, log_format: Literal["text", "json"]) -> None:
        self.format = log_format
        self._out = out
        stat = os.fstat(out.fileno())
        self._writes_to_journal = os.environ.get("JOURNAL_STREAM") == f"{stat.st_dev}:{stat.st_ino}"
        self._rate_limits: dict[tuple[str, object], TokenBucket] = {}
        """There is one for each logger and type of exception."""

    def __call__(self, event: LogEvent) -> None:
        event = {"log_level": LogLevel.info, **event}
        if not self._should_write(event):
            return
        prefix = self._prefix(event)
        text = "".join(f"{prefix}{_escaped(line)}\n" for line in self._lines(event))
        with suppress(OSError):  # A full disk must not stop the daemon.
            self._out.write(blank_tokens(text))
            self._out.flush()

    def _should_write(self, event: LogEvent) -> bool:
        level, namespace = event["log_level"], event.get("log_namespace", "")
        failure: Failure | None = event.get("log_failure")
        from_gamed = namespace.startswith("gamed")
        if not from_gamed and level < LogLevel.warn:
            return False
        if from_gamed and not failure and level is not LogLevel.warn:
            return True
        # A client may be able to cause this event again and again, and must not fill the log.
        key = namespace, failure.type if failure else None
        return self._rate_limits.setdefault(key, TokenBucket(_REPEATS_PER_MINUTE, 60)).take()

    def _lines(self, event: LogEvent) -> list[str]:
        message = event["text"] if "fields" in event else formatEvent(event)
        failure: Failure | None = event.get("log_failure")
        traceback = failure.getTraceback() if failure else ""
        if self.format == "text":
            return [message, *(f"    {line}" for line in traceback.splitlines())]
        fields = {
            "time": timestamp(event["log_time"]),
            "level": event["log_level"].name,
            "message": message,
            **event.get("fields", {}),
        }
        if traceback:
            fields["traceback"] = traceback
        return [msgspec.json.encode(fields).decode()]

    def _prefix(self, event: LogEvent) -> str:
        level = event["log_level"]
        if self._writes_to_journal:  # systemd's journal adds the time, and reads the level so.
            return f"<{_SYSLOG_PRIORITIES[level.name]}>"
        if self.format == "json":
            return ""
        when = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(event["log_time"]))
        return f"{when} " if level is LogLevel.info else f"{when} {level.name}: "


def _escaped(line: str) -> str:
    return _CONTROL_CHARACTER.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
