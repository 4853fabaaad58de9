"""Reading a YAML file that a person wrote, and saying everything that is wrong with it at once."""

import os
import re
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import AfterValidator, ValidationInfo

from gamed.util import yaml_syntax
from gamed.util.files import read_bytes
from gamed.util.json_types import JsonObject, JsonValue
from gamed.util.problems import ModelT, Problems
from gamed.util.text import excerpt
from gamed.util.wording import Where, dotted

EX_CONFIG = 78
"""The exit status for a bad file, from sysexits.h."""

_MOST_VALUES = 200_000
_AFTER_ALL_LINES = 10**9
_NULLS = ("", "~", "null", "Null", "NULL")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class BadFile(Exception):
    """A user's file can't be used. The text has every problem, one to a line."""


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / os.path.expanduser(path)


FilePath = Annotated[Path, AfterValidator(_beside_file)]
"""A path that is written in a file. If it is relative, it starts from that file's folder."""


class UserFile(Problems):
    """A YAML file's `data`, with the problems found in it so far. `check` raises them.

    Every scalar is left as text for the models to convert, so `no` and `010` stay as written. A
    file that can't be parsed at all raises `BadFile` at once.
    """

    def __init__(self, path: Path, data: JsonObject | None = None) -> None:
        """Given `data`, nothing is read, and `path` only names where that came from."""
        self.path = path
        self.folder = path.absolute().parent
        super().__init__({"folder": self.folder})
        self._lines: dict[Where, int] = {}
        self._labels: dict[Where, str] = {}
        self._above: Where = ()
        self._reports: list[tuple[int, str]] = []
        """Each problem's line number, and its message as it will be shown."""
        data = self._parse() if data is None else data
        if not isinstance(data, dict):
            raise BadFile(f"{path}: should be lines of the form key: value, with that space")
        self.data: JsonObject = data

    def part(self, where: Where) -> "UserFile":
        """The set of keys at `where`, as a file with its own problems. Raises `BadFile`."""
        data: JsonValue = self.data
        for step in where:
            data = data[step]
        if not isinstance(data, dict | None):
            self.add_problem(where, "should be a set of keys, each of the form key: value")
            self.check()
        part = UserFile(self.path, dict(data or {}))
        part._above = self._above + where
        beneath = (place for place in self._lines if place[: len(where)] == where)
        part._lines = {place[len(where) :]: self._lines[place] for place in beneath}
        return part

    def label(self, where: Where, name: object) -> None:
        """Have the problems of a list's item show its name, as well as its index."""
        if isinstance(name, str):
            self._labels[where] = name

    def labelled(self, name: str) -> Where:
        """The path of the item that was given this label."""
        return next((where for where, label in self._labels.items() if label == name), ())

    def add_problem(self, where: Where, message: str, line: int | None = None) -> None:
        """By default the line is that of `where`, or of the nearest key above it that exists."""
        super().add_problem(where, message)
        paths = [where[:length] for length in range(len(where) + 1)]
        located = paths if self._above else paths[1:]
        line = line or next(filter(None, map(self._lines.get, located[::-1])), 0)
        labels = "".join(f" ({self._labels[path]})" for path in paths if path in self._labels)
        place = f"{self.path}:{line}" if line else str(self.path)
        parts = (place, excerpt(dotted(self._above + where) + labels), message)
        self._reports.append((line, ": ".join(filter(None, parts))))

    def add_problems_of(self, other: "UserFile") -> None:
        """Report the problems of a part, or of another file, after this file's own."""
        self._reports += [(_AFTER_ALL_LINES + line, text) for line, text in other._reports]

    def validate(self, model: type[ModelT], data: object, where: Where = ()) -> ModelT | None:
        checked = super().validate(model, data, where)
        self._refuse_thousands(checked, data, where)
        return checked

    def check(self) -> None:
        if self._reports:
            ordered = sorted(dict.fromkeys(self._reports), key=lambda report: report[0])
            raise BadFile("\n".join(text for _, text in ordered))

    def _refuse_thousands(self, checked: object, given: object, where: Where) -> None:
        """Pydantic reads 2.000 as the whole number 2, but in much of the world it means 2000."""
        if isinstance(given, dict):
            for key, value in given.items():
                self._refuse_thousands(getattr(checked, key, None), value, (*where, key))
        elif isinstance(checked, int) and _THOUSANDS.fullmatch(text := str(given)):
            self.add_problem(where, f"write {checked} or {text.replace('.', '')} (it is '{text}')")

    def _parse(self) -> JsonValue:
        try:
            root = yaml.compose(read_bytes(self.path, 1), yaml_syntax.Loader)
            return {} if root is None else self._read(root, ())
        except ValueError as error:
            raise BadFile(f"{self.path}: {error}") from None
        except RecursionError:
            raise BadFile(f"{self.path}: is nested too deeply, or refers to itself") from None
        except yaml.MarkedYAMLError as error:
            line, cause = yaml_syntax.describe(error)
            raise BadFile(f"{self.path}:{line}: {cause}") from None
        except yaml.YAMLError as error:
            cause = str(error).splitlines()[0]
            raise BadFile(f"{self.path}: isn't text in UTF-8; save it as that ({cause})") from None

    def _read(self, node: yaml.Node, where: Where) -> JsonValue:
        """Turn a node into data, and note the line of each value."""
        self._lines.setdefault(where, node.start_mark.line + 1)
        if len(self._lines) > _MOST_VALUES:
            raise BadFile(f"{self.path}: has more than {_MOST_VALUES} values")
        if isinstance(node, yaml.ScalarNode):
            if why := yaml_syntax.likely_mistake(node):
                self.add_problem(where, why)
            return None if not node.style and node.value in _NULLS else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._read(item, (*where, at)) for at, item in enumerate(node.value)]
        written: JsonObject = {}
        merged: JsonObject = {}
        for key_node, value in node.value:
            key, line = str(key_node.value), key_node.start_mark.line + 1
            place = (*where, key)
            if key in written:
                self.add_problem(place, f"is given twice, first on line {self._lines[place]}", line)
            elif key == "<<":
                bases = self._read(value, place)
                for base in bases if isinstance(bases, list) else [bases]:
                    if isinstance(base, dict):
                        merged = base | merged
                    else:
                        self.add_problem(place, "only a set of keys can be merged", line)
            else:
                self._lines[place] = line
                written[key] = self._read(value, place)
        return merged | written


def data_folder(config: Path) -> Path:
    """A config's `data_dir`, even if the rest of the file is wrong or names files out of reach."""
    file = UserFile(config)
    folder = file.data.get("data_dir") or "data"
    if not isinstance(folder, str):
        raise BadFile(f"{config}: data_dir: should be the path of a folder")
    return file.folder / os.path.expanduser(folder)
