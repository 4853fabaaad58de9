"""A line in the log for each match's start and end."""

from typing import Any

import msgspec
from twisted.logger import Logger

from gamed.core.match import Match
from gamed.core.scheduler import Listener

log = Logger()


class MatchLog(Listener):
    """Names are quoted, so that none can pose as another field."""

    def match_started(self, match: Match) -> None:
        if match.options.stored:
            players = ",".join(map(_quoted, match.names))
            _event("match_started", match, f"players={players}", players=match.names)

    def match_ended(self, match: Match) -> None:
        record = match.record
        if match.options.stored:
            players = [
                {"name": p.name, "rank": p.rank, "reason": p.reason}
                | ({"detail": p.detail, "line": p.fault.line} if p.fault else {})
                for p in record.players
            ]
            how = ",".join(
                f"{p.rank}:{_quoted(p.name)}:{p.reason}" + (f":{_quoted(p.detail)}" * bool(p.fault))
                for p in record.ranked
            )
            text = f"detail={_quoted(record.detail)}" if record.detail else f"result={how}"
            fields = {"status": record.status, "turns": record.turns, "detail": record.detail}
            text = f"status={record.status} turns={record.turns} {text}"
            _event("match_ended", match, text, **fields, players=players)


def _event(name: str, match: Match, text: str, **fields: Any) -> None:
    fields = {"event": name, "match": match.id, "arena": match.record.arena, **fields}
    log.info(
        "{text}", text=f"{name} match={match.id} arena={match.record.arena} {text}", fields=fields
    )


def _quoted(text: str | None) -> str:
    return msgspec.json.encode(text).decode()
