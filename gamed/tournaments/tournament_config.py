"""Reading and checking a tournament's YAML file. docs/tournaments.md describes its keys."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt

from gamed import games
from gamed.core.arena import Arena
from gamed.core.chance import generator
from gamed.core.settings import ARENA_NAME, Duration, Settings
from gamed.engines.accounting import method as accounting
from gamed.engines.common_keys import CommonEngineKeys
from gamed.engines.entrants import MOST_ENTRANTS, Entrant, EntrantReader, OnProgress
from gamed.engines.failures import HostFailed
from gamed.engines.hand_ins.listing import HandIn
from gamed.engines.hand_ins.scratch import Scratch
from gamed.hosted import EngineOptions, HostedGame, Openings, OrderedOpenings
from gamed.tournaments.formats import FORMATS
from gamed.tournaments.formats.swiss import Swiss
from gamed.tournaments.sprt import Sprt
from gamed.tournaments.stored import FormatName, StoredTournament
from gamed.util.json_types import JsonObject, JsonValue
from gamed.util.user_file import FilePath, UserFile
from gamed.util.wording import nearest

_MOST_MATCHES_OF_A_TEST = 100_000
_DEFAULT_ROUNDS = 3
_IN_THE_DAEMON = "use gamed ctl tournament start FILE, or tournament check with -c CONFIG"
_AT_ONCE_WITH_NO_ENGINE = 16


class TournamentKeys(CommonEngineKeys):
    """The keys at the top of the file, as they were written. The last three are checked later."""

    name: str | None = None
    game: str | None = None
    arena: str | None = None
    settings: JsonObject = Field(default_factory=dict)
    format: FormatName = FormatName.ROUND_ROBIN
    table_size: Annotated[int, Field(ge=2)] | None = None
    matches_per_pairing: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    rounds: Annotated[int, Field(ge=1, le=1000)] | None = None
    concurrency: Annotated[PositiveInt, Field(le=2000)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**128)] | None = None
    ponder: bool = False
    startup_time: Annotated[Duration, Field(gt=0)] = 60.0
    sprt: Sprt | None = None
    entrants_from: FilePath | None = None
    openings: JsonValue = None
    defaults: JsonValue = None
    entrants: JsonValue = None


@dataclass(frozen=True)
class TournamentConfig:
    """A tournament's file after it has been checked, with its defaults filled in."""

    path: Path
    name: str
    game: HostedGame
    settings: Settings
    keys: TournamentKeys
    table_size: int
    matches_per_pairing: int
    rounds: int | None
    entrants: list[Entrant]
    openings: Openings | None
    arena: Arena | None
    """The daemon's arena to which its accounts connect."""
    notes: list[str]
    """Sentences for the organiser on how `entrants_from` was read, and what was skipped."""
    scratch: Scratch
    """It holds the unpacked hand-ins until they are frozen."""

    @property
    def accounts(self) -> set[str]:
        return {entrant.name for entrant in self.entrants if entrant.account}

    @property
    def cores_for_a_match(self) -> int | None:
        """The most cores that one match's engines use at once, or None if there are no engines."""
        needs = sorted(
            (entrant.program.cores for entrant in self.entrants if entrant.program), reverse=True
        )
        thinking = 1 if self.game.in_turns and not self.keys.ponder else self.table_size
        return sum(needs[:thinking]) or None

    @property
    def matches_at_once(self) -> int:
        """By default, it is as many as can run while each thinking engine has its own cores."""
        if cores := self.cores_for_a_match:
            return accounting.matches_at_once(self.keys.concurrency, cores)
        return self.keys.concurrency or _AT_ONCE_WITH_NO_ENGINE

    def opening(self, seed: str, number: int) -> JsonObject:
        """The settings that make up this opening, given the tournament's seed."""
        is_ordered = isinstance(self.openings, OrderedOpenings)
        rng = generator(int(seed), "order of openings" if is_ordered else f"opening {number}")
        return self.openings(number, rng) if self.openings else {}

    def longest_match(self) -> float:
        """The seconds that a match would take if every player used all its time."""
        control, seats = self.settings.time_control(), self.table_size
        turns = self.settings.most_turns(seats)
        by_clock = seats * control.total + (turns * control.increment if control.increment else 0)
        return min(turns * (control.move + control.grace), by_clock) if self.game.think else 0.0


def name_of(file: UserFile) -> str:
    return str(file.data.get("name") or re.sub(r"[^\w.-]+", "-", file.path.stem).strip("-.")[:64])


def default_results_folder(path: Path) -> Path:
    """Where the results go when the tournament runs with no daemon and no --data-dir."""
    return path.absolute().with_name(f"{path.stem}-results")


def load(
    path: Path,
    secrets: Iterable[Path],
    arenas: Mapping[str, Arena] | None = None,
    *,
    on_cluster: bool = False,
    begun: StoredTournament | None = None,
    on_progress: OnProgress | None = None,
) -> TournamentConfig:
    """Read and check the file, or raise `BadFile`.

    `secrets` are paths that no engine may read. `arenas` is None outside the daemon. `on_cluster`
    skips the checks of this machine's programs and sandbox. `begun` is what is stored of a
    tournament that has results, which keeps its settings and accounts if the daemon's change.
    """
    file = UserFile(path)
    keys = _read_keys(file)
    name = name_of(file)
    if not ARENA_NAME.fullmatch(name):
        file.add_problem(("name",), "should be up to 64 letters, digits, dots, dashes and _")
    elif name in (arenas or ()):
        file.add_problem(("name",), "is that of an arena; choose another")
    game, arena, settings = _game_and_settings(file, keys, arenas, begun)
    reader = EntrantReader(
        file,
        game,
        keys,
        secrets=[path, *secrets],
        defaults=keys.defaults,
        runs_elsewhere=on_cluster,
    )
    if keys.entrants is not None:
        reader.add_listed(keys.entrants, ("entrants",))
    if keys.entrants_from:
        reader.add_hand_ins(keys.entrants_from, ("entrants_from",), on_progress)
    entrants = reader.finish()
    known = {entrant.name for entrant in begun.entrants} if begun else set()
    _check_accounts(file, entrants, arena, known, in_daemon=arenas is not None)
    _check_format(file, keys, _table_size(keys, settings), len(entrants), settings)
    return _make_config(file, keys, game, arena, settings, reader, entrants)


def load_for_trial(file: UserFile, hand_in: Path) -> TournamentConfig:
    """Read the file with one hand-in in place of its own entrants, or raise `BadFile`."""
    keys = _read_keys(file)
    game, _, settings = _game_and_settings(file, keys, None, None)
    reader = EntrantReader(file, game, keys, secrets=(), defaults=keys.defaults)
    try:
        reader.add_each([HandIn.at(hand_in.resolve())], ())
    except HostFailed as error:
        file.add_problem((), str(error))
    return _make_config(file, keys, game, None, settings, reader, reader.finish())


def _read_keys(file: UserFile) -> TournamentKeys:
    data = {
        key: value
        for key, value in file.data.items()
        if value is not None or key not in TournamentKeys.model_fields
    }
    # The keys that are right are still used, so that every other problem is found too.
    return file.validate(TournamentKeys, data) or _valid_keys_only(file, data)


def _game_and_settings(
    file: UserFile,
    keys: TournamentKeys,
    arenas: Mapping[str, Arena] | None,
    begun: StoredTournament | None,
) -> tuple[HostedGame, Arena | None, Settings | None]:
    arena = _arena(file, keys, arenas)
    game_name = (keys.game or (arena.game.name if arena else "")).lower()
    if keys.arena and arenas is None and not game_name:
        file.add_problem(("arena",), f"only the daemon has arenas; {_IN_THE_DAEMON}")
        file.check()
    if game_name not in games.names():
        file.add_problem(
            ("game",),
            f"{'unknown game' if game_name else 'is missing'}; {nearest(game_name, games.names())}",
        )
        file.check()
    game = games.load(game_name)
    if arena and arena.game is not game:
        file.add_problem(("arena",), f"is for {arena.game.title}, not {game.title}")
        arena = None
    inherited = arena.settings.model_dump(mode="json") if arena else {}
    if arena and begun and begun.game == game.name:
        inherited |= begun.settings
    return game, arena, file.validate(game.settings, inherited | keys.settings, ("settings",))


def _table_size(keys: TournamentKeys, settings: Settings | None) -> int:
    return keys.table_size or max(2, settings.seats()[0] if settings else 2)


def _make_config(
    file: UserFile,
    keys: TournamentKeys,
    game: HostedGame,
    arena: Arena | None,
    settings: Settings | None,
    reader: EntrantReader,
    entrants: list[Entrant],
) -> TournamentConfig:
    size = _table_size(keys, settings)
    openings = _openings(file, game, keys, settings, entrants) if settings else None
    file.check()
    assert settings
    matches_per_pairing = keys.matches_per_pairing or (
        _MOST_MATCHES_OF_A_TEST if keys.sprt else size
    )
    rounds = keys.rounds or (_DEFAULT_ROUNDS if size > 2 else None)
    return TournamentConfig(
        file.path.absolute(),
        name_of(file),
        game,
        settings,
        keys,
        size,
        matches_per_pairing,
        rounds,
        entrants,
        openings,
        arena,
        reader.notes,
        reader.scratch,
    )


def _valid_keys_only(file: UserFile, data: JsonObject) -> TournamentKeys:
    return TournamentKeys.model_validate(
        {key: value for key, value in data.items() if not file.has_problem((key,))},
        context={"folder": file.folder},
    )


def _arena(
    file: UserFile, keys: TournamentKeys, arenas: Mapping[str, Arena] | None
) -> Arena | None:
    if keys.arena and arenas is not None and keys.arena not in arenas:
        file.add_problem(("arena",), f"there is no such arena; {nearest(keys.arena, arenas)}")
    return (arenas or {}).get(keys.arena or "")


def _check_accounts(
    file: UserFile, entrants: list[Entrant], arena: Arena | None, known: set[str], in_daemon: bool
) -> None:
    for entrant in entrants:
        if not entrant.account:
            continue
        if not in_daemon:
            why = f"can play only in the daemon; {_IN_THE_DAEMON}"
        elif not arena:
            why = "the file needs the key arena, to say where it connects"
        elif (
            entrant.name not in known
            and arena.scheduler.accounts.find(entrant.name) != entrant.name
        ):
            near = arena.scheduler.accounts.find(entrant.name)
            hint = f"did you mean {near}?" if near else "see account list"
            why = f"no account has that name; {hint}"
        elif not arena.game.think:
            why = f"{arena.game.title} has no moves to make; enter a team"
        else:
            continue
        file.add_problem(
            file.labelled(entrant.name) or ("entrants",),
            f"{entrant.name} is entered as an account, but {why}",
        )


def _check_format(
    file: UserFile, keys: TournamentKeys, size: int, count: int, settings: Settings | None
) -> None:
    fewest, most = settings.seats() if settings else (2, math.inf)
    if not fewest <= size <= most:
        takes = f"{fewest} to {most}" if fewest < most else most
        file.add_problem(("table_size",), f"with these settings a match takes {takes} players")
    format_class = FORMATS[keys.format]
    if size > 2 and format_class.tables_of_two_only:
        file.add_problem(
            ("format",), f"{keys.format} is for tables of 2; use round_robin or gauntlet"
        )
    counted = not file.has_problem(("entrants",)) and not file.has_problem(("entrants_from",))
    if counted and not size <= count <= MOST_ENTRANTS:
        file.add_problem(
            ("entrants",), f"there are {count}, and it takes {size} to {MOST_ENTRANTS}"
        )
    if keys.rounds and keys.format is not FormatName.SWISS and size == 2:
        file.add_problem(
            ("rounds",), "is for swiss and larger tables; you may want matches_per_pairing"
        )
    if (
        counted
        and keys.format is FormatName.SWISS
        and (keys.rounds or 0) > Swiss.most_rounds(count)
    ):
        file.add_problem(
            ("rounds",), f"is more than {count} entrants can play without meeting twice"
        )
    if keys.sprt:
        if size > 2 or (counted and count != 2) or not format_class.schedule_is_fixed:
            file.add_problem(("sprt",), "is for a round_robin or gauntlet of just two entrants")
        if (keys.matches_per_pairing or 0) % 2:
            file.add_problem(("matches_per_pairing",), "should be even, since sprt counts pairs")


def _openings(
    file: UserFile,
    game: HostedGame,
    keys: TournamentKeys,
    settings: Settings,
    entrants: list[Entrant],
) -> Openings | None:
    if not game.openings:
        if keys.openings is not None:
            file.add_problem(("openings",), f"{game.title} has none")
        return None
    options: list[EngineOptions | Settings | None] = []
    for entrant in entrants:
        if entrant.program:
            options.append(game.engine_options.model_validate(entrant.program.options))
        else:
            options.append(settings if entrant.account else None)
    try:
        return game.openings(keys.openings, file.folder, settings, options)
    except ValueError as error:
        for line in str(error).splitlines():
            file.add_problem(("openings",), line)
        return None
