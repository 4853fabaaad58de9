"""What an author is told of their own submissions. docs/api.md explains each field."""

import math
from typing import TypedDict

from gamed.core.record_json import timestamp
from gamed.store.submissions import Submission
from gamed.submissions.contest import Contest
from gamed.submissions.rules import deadline_with_extension
from gamed.tournaments.formats.base import TournamentFormat
from gamed.tournaments.marks import MarkSheet
from gamed.tournaments.roster import Author, SubmissionStatus, VersionId
from gamed.tournaments.tally import VersionTotals

_NOT_RUNNING = "waiting for the organiser to start the tournament again"


class SubmissionJson(TypedDict):
    """One version. It never has the URL, if it is one."""

    version: int
    version_hash: str | None
    status: SubmissionStatus
    received: str | None
    filename: str | None
    size: int
    log: str
    progress: str | None
    check_match: str | None
    wins: int
    draws: int
    losses: int


class AuthorPage(TypedDict):
    """Everything about one account in one tournament."""

    name: str
    joined: bool
    withdrawn: bool
    deadline: str | None
    marks: MarkSheet | None
    submissions: list[SubmissionJson]


def author_page(
    name: str, tournament: TournamentFormat | None, contest: Contest | None
) -> AuthorPage:
    """`contest` is None unless the tournament is running, and `tournament` until it has started.

    A version that has its verdict has its log in the store, and the caller is to add that.
    """
    has_roster = contest or tournament
    assert has_roster
    author = has_roster.roster.authors.get(name)
    if contest:
        deadline = contest.rules.deadline_for(name)
    else:
        rules = tournament.stored.submissions if tournament else None
        deadline = deadline_with_extension(rules.deadline if rules else None, author)
    has_marks = tournament and tournament.stored.baselines
    newest_first = sorted(author.versions, reverse=True) if author else []
    return AuthorPage(
        name=name,
        joined=contest.rules.has_joined(name) if contest else bool(author),
        withdrawn=bool(author and author.stored.withdrawn),
        deadline=timestamp(deadline) if deadline < math.inf else None,
        marks=tournament.marks.sheet(name, author.playing if author else None)
        if tournament and has_marks
        else None,
        submissions=[
            _submission(author, author.versions[number], tournament, contest)
            for number in newest_first
            if author
        ],
    )


def _submission(
    author: Author,
    submission: Submission,
    tournament: TournamentFormat | None,
    contest: Contest | None,
) -> SubmissionJson:
    assert submission.version
    log, progress = "", None
    if submission.passed is None:
        log, progress = contest.progress(submission) if contest else ("", _NOT_RUNNING)
    version = VersionId(author.name, submission.version)
    totals = tournament.tally.totals(version) if tournament else VersionTotals(version)
    return SubmissionJson(
        version=submission.version,
        version_hash=submission.version_hash,
        status=author.status(submission),
        received=timestamp(submission.received),
        filename=submission.file_name,
        size=submission.size,
        log=log,
        progress=progress,
        check_match=submission.check_match,
        wins=totals.wins,
        draws=totals.draws,
        losses=totals.losses,
    )
