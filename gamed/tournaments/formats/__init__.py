"""The tournament formats. Each is one class, which says what to play next and how entrants stand.

To add one, subclass `TournamentFormat`, give it a `FormatName`, and list it here.
"""

from gamed.tournaments.formats.base import TournamentFormat
from gamed.tournaments.formats.gauntlet import Gauntlet
from gamed.tournaments.formats.heats import Heats
from gamed.tournaments.formats.knockout import Knockout
from gamed.tournaments.formats.ladder import Ladder
from gamed.tournaments.formats.round_robin import RoundRobin
from gamed.tournaments.formats.sprt_match import SprtMatch
from gamed.tournaments.formats.swiss import Swiss
from gamed.tournaments.results import MatchResult
from gamed.tournaments.roster import Roster
from gamed.tournaments.stored import FormatName, StoredTournament
from gamed.tournaments.tally import Tally

FORMATS: dict[FormatName, type[TournamentFormat]] = {
    FormatName.ROUND_ROBIN: RoundRobin,
    FormatName.GAUNTLET: Gauntlet,
    FormatName.SWISS: Swiss,
    FormatName.KNOCKOUT: Knockout,
    FormatName.LADDER: Ladder,
}


def make_format(
    stored: StoredTournament,
    results: dict[str, MatchResult],
    tally: Tally | None = None,
    roster: Roster | None = None,
) -> TournamentFormat:
    """The format of a tournament with these results, none of which it has counted yet."""
    format_class = FORMATS[stored.format]
    if stored.sprt:
        format_class = SprtMatch
    elif format_class is Knockout and stored.table_size > 2:
        format_class = Heats
    tournament = format_class(stored, results)
    tournament.tally, tournament.roster = tally or tournament.tally, roster or tournament.roster
    return tournament
