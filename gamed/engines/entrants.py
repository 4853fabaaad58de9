"""The players that a file lists: a tournament's entrants, or an arena's residents."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from pydantic import AfterValidator, create_model

from gamed.core.accounts import appearance
from gamed.core.settings import Model
from gamed.engines import environment, sandbox
from gamed.engines.accounting import memory
from gamed.engines.command_line import CannotStart
from gamed.engines.privacy import Privacy
from gamed.engines.program import Allowance, Command, Program
from gamed.hosted import HostedGame
from gamed.net.webhooks.url import UrlRefused, parse_url
from gamed.util.text import NAME_LENGTH, clean, exact_name
from gamed.util.user_file import BadFile, UserFile
from gamed.util.wording import Where

BOT_FILE = "bot.yaml"

_KINDS = ("command", "account", "url", "house", "team")


class _Bot(Model):
    """The keys that an entrant's own `bot.yaml` may have."""

    name: Annotated[str, AfterValidator(exact_name)] | None = None
    command: Command | None = None
    build: Command | None = None
    reuse: bool = False
    team: str | None = None


class _Defaults(Allowance, _Bot):
    pass


class _Listed(_Defaults):
    dir: str | None = None
    account: str | None = None
    url: str | None = None
    house: bool = False


@cache
def _with_options(base: type[Model], options: type[Model]) -> type[Model]:
    return create_model("Entrant", __base__=(base, options))


class Entrant(msgspec.Struct, kw_only=True):
    name: str
    program: Program | None = None
    account: bool = False
    url: str | None = None
    house: bool = False
    team: Any = None
    found: bool = False
    """It came from a folder of entrants, so a fault of its own stops nobody else."""
    fault: str | None = None
    """What is wrong with a found one's files."""


class EntrantReader:
    """Reads entrants, and notes their faults in the file."""

    def __init__(
        self,
        file: UserFile,
        game: HostedGame,
        *,
        in_sandbox: bool,
        share: Iterable[Path],
        secrets: Iterable[Path],
        defaults: Any = None,
        travels: bool = False,
    ) -> None:
        self._file, self._game, self._in_sandbox = file, game, in_sandbox
        self._travels = travels
        self._share = tuple(str(path) for path in share)
        self._secrets = [path.resolve() for path in (file.path, *secrets)]
        self._entrants: list[tuple[Where, Entrant]] = []
        self._defaults: dict[str, Any] = {}
        model = _with_options(_Defaults, game.engine_options)
        if defaults is not None and file.validate(model, defaults, ("defaults",)):
            self._defaults = {key: value for key, value in defaults.items() if key != "name"}

    def add_listed(self, listed: Any, where: Where) -> None:
        if not isinstance(listed, list):
            self._file.add_problem(where, "should be a list, each item beginning with a dash")
            return
        model = _with_options(_Listed, self._game.engine_options)
        for at, data in enumerate(listed):
            place = (*where, at)
            label = data.get("name", data.get("account")) if isinstance(data, dict) else None
            if isinstance(data, dict) and not any(key in data for key in _KINDS[1:]):
                usual = self._defaults if "dir" in data else {**self._defaults, "build": None}
                data = usual | ({"build": None} if "command" in data else {}) | data
            self._file.label(place, label)
            if keys := self._file.validate(model, data, place):
                try:
                    self._entrants.append((place, self._listed(keys)))
                except (ValueError, CannotStart, UrlRefused) as error:
                    self._file.add_problem(place, str(error))

    def add_folders(self, parent: Path, where: Where) -> None:
        try:
            folders = [path for path in sorted(parent.iterdir()) if path.is_dir()]
        except OSError as error:
            self._file.add_problem(where, f"{parent}: {error.strerror}")
            return
        folders = [path for path in folders if not path.name.startswith((".", "__"))]
        if not folders:
            self._file.add_problem(where, f"{parent} has no sub-folders")
        names = {"", *(appearance(entrant.name) for _, entrant in self._entrants)}
        names |= {appearance(path.name) for path in folders}
        for folder in folders:
            name = clean(folder.name, NAME_LENGTH) or "unnamed"
            try:
                entrant = self._found(folder.resolve(), name)
            except (BadFile, ValueError, CannotStart, OSError, RuntimeError) as error:
                entrant = Entrant(name=name, fault=str(error).replace(f"{folder.resolve()}/", ""))
            # A name that looks blank, or like someone else's, can't be had by asking for it.
            if entrant.name != name and appearance(entrant.name) in names:
                entrant.name = name
            names.add(appearance(entrant.name))
            entrant.found = True
            self._entrants.append((where, entrant))

    def finish(self) -> list[Entrant]:
        """Check the entrants against one another, and return them."""
        names: set[str] = set()
        for where, entrant in self._entrants:
            if appearance(entrant.name) in names:
                self._file.add_problem(where, f"there is another entrant called {entrant.name}")
            names.add(appearance(entrant.name))
        programs = {own.name: own.program for _, own in self._entrants if own.program}
        if programs and not self._travels:
            if why := memory.trouble():
                self._file.add_problem(
                    next(where for where, own in self._entrants if own.program), why
                )
            elif self._in_sandbox and (why := sandbox.trouble()):
                self._file.add_problem(("sandbox",), why)
        privacy = Privacy(programs, self._secrets)
        for where, entrant in self._entrants:
            if entrant.program:
                for breach in privacy.breaches(entrant.program):
                    self._file.add_problem(where, f"{entrant.name} {breach}")
                entrant.program = privacy.shield(entrant.program)
        return [entrant for _, entrant in self._entrants]

    def _listed(self, keys: Any) -> Entrant:
        if sum(bool(getattr(keys, kind)) for kind in _KINDS) != 1:
            raise ValueError(f"needs just one of {', '.join(_KINDS)}")
        name = keys.name or keys.account or (keys.dir and Path(keys.dir).name)
        if not name:
            raise ValueError("needs a name")
        if keys.account and exact_name(keys.account) != name:
            raise ValueError("an account plays under its own name; leave name out")
        if keys.url:
            if not self._game.calls:
                raise ValueError(f"{self._game.title} has no bots that are web servers")
            parse_url(keys.url)
        if keys.build and not keys.dir:
            raise ValueError("build needs a dir to build in")
        folder = (self._file.folder / Path(keys.dir).expanduser()).resolve() if keys.dir else None
        if folder and not folder.is_dir():
            raise ValueError(f"there is no folder {folder}")
        entrant = self._entrant(exact_name(name), keys, folder)
        entrant.account, entrant.url, entrant.house = bool(keys.account), keys.url, keys.house
        return entrant

    def _found(self, folder: Path, name: str) -> Entrant:
        data, path = self._defaults, folder / BOT_FILE
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise ValueError(f"{BOT_FILE} should be a plain file")
        if not path.exists() and (near := _misnamed(folder)):
            raise ValueError(f"{near} should be called {BOT_FILE}")
        if path.exists():
            own = UserFile(path)
            own.validate(_with_options(_Bot, self._game.engine_options), own.data)
            own.check()
            # Its own way of running replaces the usual one. The allowance isn't its to choose.
            data = data | ({"build": None} if "command" in own.data else {}) | own.data
        keys: Any = _with_options(_Defaults, self._game.engine_options).model_validate(data)
        if not (keys.command or keys.team):
            raise ValueError(f"no command: there is none in a {BOT_FILE}, or in defaults")
        organisers = [(self._defaults.get(key) or "")[:1] for key in ("command", "build")]
        for word in (keys.command and keys.command[0], keys.build and keys.build[0], keys.team):
            # A launch reads .. as text, and not through links, so it is never allowed.
            reaches = word and (
                ".." in Path(word).parts or not (folder / word).resolve().is_relative_to(folder)
            )
            if reaches and path.exists() and [word] not in organisers and not _installed(word):
                raise ValueError(f"{word} is outside its own folder")
        return self._entrant(keys.name or name, keys, folder)

    def _entrant(self, name: str, keys: Any, folder: Path | None) -> Entrant:
        game, home = self._game, folder or self._file.folder.resolve()
        if keys.team:
            if not game.read_team:
                raise ValueError(f"{game.title} has no teams")
            try:
                return Entrant(name=name, team=game.read_team(home / keys.team))
            except ValueError as error:
                raise ValueError(f"{keys.team}: {error}") from None
        if not keys.command:
            return Entrant(name=name)
        if not game.think:
            raise ValueError(f"{game.title} has no moves for a program to make")
        program = Program(
            command=keys.command,
            home=str(home),
            whole=bool(folder),
            build=keys.build,
            reuse=keys.reuse,
            options=keys.model_dump(
                mode="json", include=set(game.engine_options.model_fields), exclude_unset=True
            ),
            allowance=keys.model_dump(mode="json", include=set(Allowance.model_fields)),
            sandbox=self._in_sandbox,
            share=self._share,
        )
        if not self._travels:
            environment.locate(program, program.build or program.command)
        return Entrant(name=name, program=program)


def _misnamed(folder: Path) -> str | None:
    names = (path.name for path in folder.iterdir())
    return next((name for name in names if re.fullmatch(r"(?i)bot\.ya?ml(\.txt)?", name)), None)


def _installed(word: str) -> bool:
    return os.path.dirname(word) in environment.SYSTEM_PATH.split(":")
