"""The setting `map`, which is a built-in map's name or an organiser's own picture.

A file is read once, when the setting is validated, and its picture takes the place of its path. So
records, stored tournaments and a cluster's workers have the map itself, and never need the file.

A path is followed only if the validation's context has a `folder`. That is so for the operator's
own files and flags, and not for a request or a record.
"""

import os
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator, ValidationInfo
from typing_extensions import TypedDict

from gamed.games.battlesnake.maps.catalogue import MAPS
from gamed.games.battlesnake.maps.fixed import OrganisersMap
from gamed.games.battlesnake.maps.layout import read_layout
from gamed.games.battlesnake.maps.standard import GameMap
from gamed.util.files import as_text, read_bytes
from gamed.util.text import NAME_LENGTH, clean
from gamed.util.wording import nearest

_MOST_FILE_MIB = 1


class Picture(TypedDict):
    """An organiser's map, as a record keeps it."""

    name: str
    picture: str


def is_path(text: str) -> bool:
    """A map's name has no dot or slash, so anything that has one is a path."""
    return any(mark in text for mark in (".", "/", os.sep))


def read_choice(value: object, folder: Path | None) -> str | Picture:
    """Check what was given as `map`, and read any file that it names. Raises ValueError."""
    if isinstance(value, dict) and value.keys() == {"name", "picture"}:
        return _checked_picture(str(value["name"]), str(value["picture"]))
    if not isinstance(value, str):
        raise ValueError("should be a map's name, or the path of a file")
    if value.lower() in MAPS:
        return value.lower()
    if not is_path(value):
        hint = nearest(value[:NAME_LENGTH], list(MAPS))
        raise ValueError(f"is neither one of gamed's maps nor a path such as ./name; {hint}")
    if folder is None:
        raise ValueError("can name a file only in a config, a tournament's file or a command")
    path = folder / os.path.expanduser(value)
    try:
        return _checked_picture(path.stem, as_text(read_bytes(path, _MOST_FILE_MIB)))
    except ValueError as error:
        raise ValueError(f"names a file that can't be used: {error}") from None


def chosen_map(choice: str | Picture) -> GameMap:
    return MAPS[choice] if isinstance(choice, str) else _organisers_map(**choice)


def _checked_picture(name: str, text: str) -> Picture:
    game_map = _organisers_map(clean(name, NAME_LENGTH), text)
    return {"name": game_map.name, "picture": game_map.layout.picture}


@lru_cache(maxsize=16)
def _organisers_map(name: str, picture: str) -> OrganisersMap:
    return OrganisersMap(name, "A map from a file.", read_layout(picture))


def folder_of(info: ValidationInfo) -> Path | None:
    folder: Path | None = (info.context or {}).get("folder")
    return folder


MapChoice = Annotated[
    str | Picture,
    PlainValidator(lambda value, info: read_choice(value, folder_of(info))),
    PlainSerializer(lambda choice: choice),
]
