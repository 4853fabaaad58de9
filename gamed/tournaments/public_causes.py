"""What the public is told of why an entrant was left out, or why a tournament is stopped.

An entrant's own cause may quote its files or its output, so no word of that is passed on. It only
chooses one of the sentences here.
"""

import re

from gamed.tournaments.stored import StoredTournament

_KINDS_OF_FAILURE = (
    (r"it needs the \w+ .* neither among its files", "it needs a package that isn't installed"),
    (r"^can't build", "its build failed"),
    (r"^can't start: it printed `", "it printed something that the protocol doesn't allow"),
    (r"^can't start: it (exited|was killed)", "it ended before it had answered"),
    (r"^can't start: [^:]*\bwithin \d", "it didn't answer in time"),
    (r"\((disk|memory)\)", "it went over a limit on memory or disk"),
    (r"^can't read|^its folders", "its files couldn't be read"),
)


def kind_of_failure(cause: str) -> str:
    kinds = (kind for pattern, kind in _KINDS_OF_FAILURE if re.search(pattern, cause))
    return next(kinds, "no program that speaks the protocol could be started from its files")


def why_stopped(stored: StoredTournament) -> str:
    if stored.halted:
        return "the organiser stopped it"
    if stored.host_failed:
        return "the host failed some of its matches, which must be played again"
    return "it was interrupted, and hasn't been started again"
