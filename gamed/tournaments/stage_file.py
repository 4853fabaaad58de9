"""The key `then` as a tournament's file of its own, with what it inherits filled in."""

from gamed.core.settings import Settings
from gamed.tournaments.tournament_keys import TournamentKeys, name_of
from gamed.util.user_file import UserFile

# The entrants come from the earlier stage as they are, so what made them can't be changed.
_FIXED = (
    "game",
    "arena",
    "entrants",
    "entrants_from",
    "submissions",
    "defaults",
    "sandbox",
    "share",
    "packages",
    "hand_in_limits",
)
_INHERITED = ("openings", "ponder", "startup_time", "concurrency", "cluster")


def of(file: UserFile, keys: TournamentKeys, settings: Settings) -> UserFile:
    """The next stage of the tournament that has this file, keys and settings. Raises `BadFile`."""
    stage = file.part(("then",))
    for key in _FIXED:
        if key in stage.data:
            stage.add_problem((key,), "is inherited from the stage before, and can't be changed")
            del stage.data[key]
    inherited = {key: file.data[key] for key in _INHERITED if key in file.data}
    inherited |= {"name": f"{name_of(file)[:58]}-final", "log_size": keys.kept_log_size or None}
    if keys.seed is not None and not keys.submissions:  # Authors may have been given the file.
        inherited["seed"] = (keys.seed + 1) % 2**128
    stage.data = inherited | {
        key: value for key, value in stage.data.items() if value is not None or key == "then"
    }
    if isinstance(changes := stage.data.get("settings", {}), dict):
        stage.data["settings"] = settings.model_dump(mode="json") | changes
    return stage
