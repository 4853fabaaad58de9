"""The keys at the top of a tournament's file, and the checks that they fit together."""

import math
import re
from typing import Annotated, Literal

from pydantic import ByteSize, Field, PositiveInt

from gamed.core.seat_log import DEFAULT_LOG_SIZE
from gamed.core.settings import ARENA_NAME, Duration, Settings
from gamed.engines.common_keys import CommonEngineKeys
from gamed.engines.entrant import MOST_ENTRANTS
from gamed.tournaments.contest_keys import SubmissionKeys
from gamed.tournaments.formats import FORMATS
from gamed.tournaments.formats.swiss import Swiss
from gamed.tournaments.sprt import Sprt
from gamed.tournaments.stored import FormatName
from gamed.util.json_types import JsonObject, JsonValue
from gamed.util.user_file import FilePath, UserFile

_DEFAULT_MATCHES_PER_DAY = 10_000
_ONLY_FOR_A_LADDER = ("matches", "matches_per_day")
_NOT_FOR_A_LADDER = ("matches_per_pairing", "rounds", "sprt")


class TournamentKeys(CommonEngineKeys):
    """The keys as they were written. The last four are checked later."""

    name: str | None = None
    game: str | None = None
    arena: str | None = None
    settings: JsonObject = Field(default_factory=dict)
    format: FormatName = FormatName.ROUND_ROBIN
    table_size: Annotated[int, Field(ge=2)] | None = None
    matches_per_pairing: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    rounds: Annotated[int, Field(ge=1, le=1000)] | None = None
    advance: PositiveInt | None = None
    pace: Literal["auto", "manual"] = "auto"
    matches: PositiveInt | None = None
    matches_per_day: PositiveInt | None = None
    concurrency: Annotated[PositiveInt, Field(le=2000)] | None = None
    cluster: str | None = None
    seed: Annotated[int, Field(ge=0, lt=2**128)] | None = None
    ponder: bool = False
    startup_time: Annotated[Duration, Field(gt=0)] = 60.0
    log_size: Annotated[ByteSize, Field(ge=1024, le=4 * 2**20)] | None = None
    sprt: Sprt | None = None
    submissions: SubmissionKeys | None = None
    entrants_from: FilePath | None = None
    openings: JsonValue = None
    defaults: JsonValue = None
    entrants: JsonValue = None
    then: JsonValue = None

    @property
    def kept_log_size(self) -> int:
        """The bytes kept of a seat's stderr, and of its lines. With 0, no logs are kept."""
        return int(self.log_size or (DEFAULT_LOG_SIZE if self.submissions else 0))

    @property
    def most_matches_per_day(self) -> int | None:
        return self.matches_per_day or (_DEFAULT_MATCHES_PER_DAY if self.submissions else None)


class StageKeys(TournamentKeys):
    """The value of the key `then`, together with what it inherits."""

    top: Annotated[int, Field(ge=2)] | None = None


def name_of(file: UserFile) -> str:
    return str(file.data.get("name") or re.sub(r"[^\w.-]+", "-", file.path.stem).strip("-.")[:64])


def read_keys(file: UserFile, model: type[TournamentKeys] = TournamentKeys) -> TournamentKeys:
    """Add the keys' problems to the file, and return the keys that are right.

    Those are still used, so that every other problem is found too.
    """
    data = {k: v for k, v in file.data.items() if v is not None or k not in model.model_fields}
    if "submissions" in file.data:  # With nothing beneath it, it asks for the defaults.
        data.setdefault("submissions", {})
    keys = file.validate(model, data) or model.model_validate(
        {key: value for key, value in data.items() if not file.has_problem((key,))},
        context={"folder": file.folder},
    )
    if not ARENA_NAME.fullmatch(name_of(file)):
        file.add_problem(("name",), "should be up to 64 letters, digits, dots, dashes and _")
    if not file.has_problem(("format",)):
        _check_ladder(file, keys)
    if keys.submissions:
        _check_submissions(file, keys, keys.submissions)
    return keys


def table_size(keys: TournamentKeys, settings: Settings | None) -> int:
    return keys.table_size or max(2, settings.seats()[0] if settings else 2)


def check_format(
    file: UserFile, keys: TournamentKeys, settings: Settings | None, count: int | None
) -> None:
    """`count` is how many entrants will play, if that is known."""
    size = table_size(keys, settings)
    fewest, most = settings.seats() if settings else (2, math.inf)
    if not fewest <= size <= most:
        takes = f"{fewest} to {most}" if fewest < most else most
        file.add_problem(("table_size",), f"with these settings a match takes {takes} players")
    format_class = FORMATS[keys.format]
    needed = format_class.fewest_entrants(size)
    if count is not None and not needed <= count <= MOST_ENTRANTS:
        where = ("top",) if isinstance(keys, StageKeys) else ("entrants",)
        file.add_problem(where, f"there are {count}, and it takes {needed} to {MOST_ENTRANTS}")
    if keys.advance and keys.format is not FormatName.KNOCKOUT:
        file.add_problem(("advance",), "is only for format: knockout; a later stage has top")
    elif keys.advance and keys.advance >= size:
        file.add_problem(("advance",), f"should be less than table_size, which is {size}")
    if keys.rounds and keys.format is FormatName.KNOCKOUT:
        file.add_problem(("rounds",), "isn't for a knockout; you may want matches_per_pairing")
    elif keys.rounds and keys.format is not FormatName.SWISS and size == 2:
        file.add_problem(
            ("rounds",), "is for swiss and larger tables; you may want matches_per_pairing"
        )
    is_swiss_in_pairs = keys.format is FormatName.SWISS and size == 2
    if count and is_swiss_in_pairs and (keys.rounds or 0) > Swiss.most_rounds(count):
        file.add_problem(
            ("rounds",), f"is more than {count} entrants can play without meeting twice"
        )
    if keys.sprt:
        if size > 2 or count not in (None, 2) or not format_class.schedule_is_fixed:
            file.add_problem(("sprt",), "is for a round_robin or gauntlet of just two entrants")
        if (keys.matches_per_pairing or 0) % 2:
            file.add_problem(("matches_per_pairing",), "should be even, since sprt counts pairs")


def _check_ladder(file: UserFile, keys: TournamentKeys) -> None:
    is_ladder = keys.format is FormatName.LADDER
    for key in _NOT_FOR_A_LADDER if is_ladder else _ONLY_FOR_A_LADDER:
        if getattr(keys, key):
            why = (
                "isn't for a ladder, which chooses its own matches"
                if is_ladder
                else "is only for format: ladder"
            )
            file.add_problem((key,), why)
    if keys.pace == "manual" and (is_ladder or keys.sprt):
        file.add_problem(("pace",), "is for a schedule of tables, such as a final under `then`")


def _check_submissions(file: UserFile, keys: TournamentKeys, rules: SubmissionKeys) -> None:
    where = ("submissions",)
    if not keys.sandbox:
        file.add_problem(where, "would run strangers' code unconfined; leave out sandbox: false")
    if keys.format is not FormatName.LADDER and not rules.deadline:
        file.add_problem(where, f"needs a deadline, after which the {keys.format} is played")
    if keys.matches:
        file.add_problem(("matches",), "is for a fixed field; with submissions, give a deadline")
    if keys.sprt:
        file.add_problem(("sprt",), "is for two listed entrants, and can't take submissions")
    if rules.urls and keys.cluster:
        file.add_problem((*where, "urls"), "can't be used with cluster, whose workers guard no URL")
