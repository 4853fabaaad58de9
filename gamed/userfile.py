"""Reading a YAML file that a person wrote, and saying all that is wrong with it at once."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ValidationError, ValidationInfo

from gamed import yamlsyntax
from gamed.core.text import excerpt
from gamed.files import read_bytes
from gamed.wording import Where, dotted, explain

EX_CONFIG = 78
M = TypeVar("M", bound=BaseModel)

_MOST_VALUES = 200_000
_NULLS = ("", "~", "null", "Null", "NULL")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class BadFile(Exception):
    """Its text is every fault, one to a line."""


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / os.path.expanduser(path)


FilePath = Annotated[Path, AfterValidator(_beside_file)]
"""A path in a file, which starts from that file's folder."""


class UserFile:
    """A file's data, with every scalar left as text, so that `no` and `010` mean what they say.

    It gathers faults until `check` raises them.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.absolute().parent
        self._faults: list[tuple[int, str]] = []
        self._lines: dict[Where, int] = {}
        self._faulty: set[Where] = set()
        self._labels: dict[Where, str] = {}
        try:
            root = yaml.compose(read_bytes(path, 1), yamlsyntax.Loader)
            self.data: Any = {} if root is None else self._read(root, ())
        except ValueError as error:
            raise BadFile(f"{path}: {error}") from None
        except RecursionError:
            raise BadFile(f"{path}: is nested too deeply, or refers to itself") from None
        except yaml.MarkedYAMLError as error:
            line, cause = yamlsyntax.describe(error)
            raise BadFile(f"{path}:{line}: {cause}") from None
        except yaml.YAMLError as error:
            cause = str(error).splitlines()[0]
            raise BadFile(f"{path}: isn't text in UTF-8; save it as that ({cause})") from None
        if not isinstance(self.data, dict):
            raise BadFile(f"{path}: should be lines of the form key: value, with that space")

    def label(self, where: Where, name: Any) -> None:
        """Call an item of a list by its name, in faults."""
        if isinstance(name, str):
            self._labels[where] = name

    def labelled(self, name: str) -> Where:
        return next((where for where, label in self._labels.items() if label == name), ())

    def fault(self, where: Where, message: str) -> None:
        known = next((where[:n] for n in range(len(where), 0, -1) if where[:n] in self._lines), ())
        self._add(self._lines.get(known, 0), where, message)

    def validate(self, model: type[M], data: Any, where: Where = ()) -> M | None:
        try:
            checked = model.model_validate(data, context={"folder": self.folder})
        except ValidationError as error:
            for place, message in explain(model, error):
                self.fault(where + place, message)
            return None
        self._refuse_thousands(checked, data, where)
        return checked

    def is_faulty(self, where: Where) -> bool:
        return any(place[: len(where)] == where for place in self._faulty)

    def check(self) -> None:
        if self._faults:
            ordered = sorted(dict.fromkeys(self._faults), key=lambda fault: fault[0])
            raise BadFile("\n".join(text for _, text in ordered))

    def _refuse_thousands(self, checked: Any, given: Any, where: Where) -> None:
        """Pydantic reads 2.000 as the whole number 2, and much of the world means 2000."""
        if isinstance(given, dict):
            for key, value in given.items():
                self._refuse_thousands(getattr(checked, key, None), value, (*where, key))
        elif isinstance(checked, int) and _THOUSANDS.fullmatch(str(given)):
            self.fault(where, f"write {checked} or {given.replace('.', '')} (it is '{given}')")

    def _add(self, line: int, where: Where, message: str) -> None:
        self._faulty.add(where)
        place = f"{self.path}:{line}" if line else str(self.path)
        labels = (
            f" ({self._labels[where[:n]]})"
            for n in range(len(where) + 1)
            if where[:n] in self._labels
        )
        parts = (place, excerpt(dotted(where) + "".join(labels)), message)
        self._faults.append((line, ": ".join(filter(None, parts))))

    def _read(self, node: yaml.Node, where: Where) -> Any:
        self._lines.setdefault(where, node.start_mark.line + 1)
        if len(self._lines) > _MOST_VALUES:
            raise BadFile(f"{self.path}: has more than {_MOST_VALUES} values")
        if isinstance(node, yaml.ScalarNode):
            if why := yamlsyntax.slip(node):
                self.fault(where, why)
            return None if not node.style and node.value in _NULLS else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._read(item, (*where, at)) for at, item in enumerate(node.value)]
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key_node, value in node.value:
            key, line = str(key_node.value), key_node.start_mark.line + 1
            place = (*where, key)
            if key in own:
                self._add(line, place, f"is given twice, first on line {self._lines[place]}")
            elif key == "<<":
                bases = self._read(value, place)
                for base in bases if isinstance(bases, list) else [bases]:
                    if isinstance(base, dict):
                        merged = base | merged
                    else:
                        self._add(line, place, "only a set of keys can be merged")
            else:
                self._lines[place] = line
                own[key] = self._read(value, place)
        return merged | own


def data_folder(config: Path) -> Path:
    """A config's `data_dir`, even if the rest of the file is wrong or names files out of reach."""
    file = UserFile(config)
    folder = file.data.get("data_dir") or "data"
    if not isinstance(folder, str):
        raise BadFile(f"{config}: data_dir: should be the path of a folder")
    return file.folder / os.path.expanduser(folder)
