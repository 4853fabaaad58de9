"""Logging the start and the end of each match, in a form that a script can parse."""

import msgspec
from twisted.logger import Logger

from gamed.core.match import Match
from gamed.core.record import Participant
from gamed.core.scheduler import Listener

log = Logger()


class MatchLog(Listener):
    """Logs a line when a match that will be stored starts, and another when it ends.

    Each line is made both as `key=value` text and as fields, and `LogWriter` uses what its format
    needs. Whatever a player chose is quoted in the text, so that it can't pose as another key.
    """

    def match_started(self, match: Match) -> None:
        if match.options.stored:
            names = ",".join(_quoted(name) for name in match.names)
            _log_event("match_started", match, f"players={names}", {"players": match.names})

    def match_ended(self, match: Match) -> None:
        if not match.options.stored:
            return
        record = match.record
        if record.detail:
            ending = f"detail={_quoted(record.detail)}"
        else:
            ending = "result=" + ",".join(_player_text(player) for player in record.ranked)
        text = f"status={record.status} turns={record.turns} {ending}"
        fields: dict[str, object] = {
            "status": record.status,
            "turns": record.turns,
            "detail": record.detail,
            "players": [_player_fields(player) for player in record.players],
        }
        _log_event("match_ended", match, text, fields)


def _player_text(player: Participant) -> str:
    text = f"{player.rank}:{_quoted(player.name)}:{player.reason}"
    return f"{text}:{_quoted(player.detail)}" if player.fault else text


def _player_fields(player: Participant) -> dict[str, object]:
    fields: dict[str, object] = {"name": player.name, "rank": player.rank, "reason": player.reason}
    if player.fault:
        fields |= {"detail": player.detail, "line": player.fault.line}
    return fields


def _log_event(event: str, match: Match, text: str, fields: dict[str, object]) -> None:
    arena = match.record.arena
    log.info(
        "{text}",
        text=f"{event} match={match.id} arena={arena} {text}",
        fields={"event": event, "match": match.id, "arena": arena, **fields},
    )


def _quoted(text: str | None) -> str:
    return msgspec.json.encode(text).decode()
