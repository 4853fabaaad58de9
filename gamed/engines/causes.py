"""Says why a program couldn't be built or started, in words that its author can act on."""

import re
from collections.abc import Mapping, Sequence

from gamed.core.record import Fault, Reason
from gamed.engines.failures import EntrantFailed
from gamed.util.text import excerpt

Offered = Mapping[str, Sequence[str]]
"""The packages on offer, by language."""
Transcript = Sequence[tuple[bool, str]]
"""The lines that were exchanged, each with whether it was gamed that sent it."""

# For each language: its key in `packages`, what it calls a package, and how its tools miss one.
_MISSING_PACKAGE = (
    ("python", "the Python package", r"No module named '?([\w-]+)"),
    ("node", "the Node package", r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)"),
    ("java", "the Java package", r"error: package ([\w.]+) does not exist"),
    (
        "rust",
        "the crate",
        r"(?:no matching package named|searched package name:) `([\w-]+)`",
    ),
    ("c", "the header", r"fatal error: '?([\w./+-]+)'?:? (?:No such file|file not found)"),
)
_ERROR_LINE = re.compile(r"(?i)error|exception|undefined reference|not found|no such|\*\*\*|panick")
_NOISE = re.compile(r"\s|Picked up JAVA_TOOL_OPTIONS|Node\.js v|\}$")


def build_failure(error: EntrantFailed, packages: Offered) -> EntrantFailed:
    """The same failure, with the cause that its log shows."""
    if missing := missing_package(error.log, packages):
        return EntrantFailed(f"can't build: {missing}", error.log)
    first_error = next(filter(_ERROR_LINE.search, _unindented_lines(error.log)), None)
    return EntrantFailed(f"{error}: {excerpt(first_error)}", error.log) if first_error else error


def start_failure(fault: Fault, transcript: Transcript, packages: Offered) -> EntrantFailed:
    """The failure of a program that didn't get as far as being seated."""
    stderr = fault.stderr or ""
    cause = fault.detail
    if fault.line and fault.line[:40] not in cause:
        cause = f"it printed `{fault.line}` on stdout, but {cause}; print other text to stderr"
    elif fault.reason is Reason.CRASHED and (missing := missing_package(stderr, packages)):
        cause = missing
    elif fault.reason is Reason.CRASHED and (lines := _unindented_lines(stderr)):
        # An interpreter's last error is the one that ended it.
        last = next(filter(_ERROR_LINE.search, reversed(lines)), lines[-1])
        cause = f"{cause}, after saying: {excerpt(last)}"
    elif fault.exit_status == 0:
        cause = f"{cause} before it had answered; it must keep running"
    sections = [f"Its stderr:\n{stderr.rstrip()}\n"] if stderr.strip() else []
    if transcript:
        lines = transcript_lines(transcript, 200)
        sections.insert(0, "The lines exchanged:\n" + "".join(f"{line}\n" for line in lines))
    return EntrantFailed(f"can't start: {cause}", "".join(sections))


def missing_package(output: str, packages: Offered) -> str | None:
    """If a program's output says that a package is missing, name it and those on offer."""
    for language, noun, pattern in _MISSING_PACKAGE:
        if found := re.search(pattern, output):
            offered = packages.get(language)
            offer = f"the packages on offer are {', '.join(offered)}" if offered else None
            return (
                f"it needs {noun} {excerpt(found[1], 80)}, which is neither among its files nor "
                f"installed; {offer or 'no packages are on offer for its language'}"
            )
    return None


def transcript_lines(transcript: Transcript, width: int) -> list[str]:
    return [f"{'gamed' if sent else '  bot'}: {excerpt(line, width)}" for sent, line in transcript]


def _unindented_lines(output: str) -> list[str]:
    return [line for line in output.splitlines() if line and not _NOISE.match(line)]
