"""Reads the players that a file lists: a tournament's entrants, or an arena's residents."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from gamed.core.accounts import appearance
from gamed.engines import bot_file, environment, sandbox
from gamed.engines.accounting import memory
from gamed.engines.command_line import CannotStart
from gamed.engines.entrant_keys import DefaultKeys, ListedKeys, with_engine_options
from gamed.engines.privacy import PrivatePaths
from gamed.engines.program import Allowance, Program
from gamed.hosted import HostedGame
from gamed.net.webhooks.url import UrlRefused, parse_url
from gamed.util.json_types import JsonObject, JsonValue
from gamed.util.text import NAME_LENGTH, clean, exact_name
from gamed.util.user_file import BadFile, UserFile
from gamed.util.wording import Where

# A listed entrant has just one of these keys.
_NON_PROGRAM_KINDS = ("account", "url", "house", "team")
_KINDS = ("command", *_NON_PROGRAM_KINDS)


class Entrant(msgspec.Struct, kw_only=True):
    """A named competitor. It is a program, an account, a URL, the house bot or a team."""

    name: str
    program: Program | None = None
    account: bool = False
    url: str | None = None
    house: bool = False
    team: JsonValue = None
    """What the game's `read_team` made of its file."""
    from_folder: bool = False
    """It came from a folder of hand-ins, so a problem of its own stops nobody else."""
    problem: str | None = None
    """The problem with its files, if there is one."""


class EntrantReader:
    """Reads the entrants of one file, and adds their problems to that file.

    Call `add_listed` or `add_folders`, and then `finish`. `secrets` are paths that no program may
    read. If `runs_elsewhere`, the programs will run on other machines, so this one isn't checked.
    """

    def __init__(
        self,
        file: UserFile,
        game: HostedGame,
        *,
        in_sandbox: bool,
        share: Iterable[Path],
        secrets: Iterable[Path],
        defaults: JsonValue = None,
        runs_elsewhere: bool = False,
    ) -> None:
        self._file, self._game, self._in_sandbox = file, game, in_sandbox
        self._runs_here = not runs_elsewhere
        self._share = tuple(str(path) for path in share)
        self._secrets = [path.resolve() for path in (file.path, *secrets)]
        self._entrants: list[tuple[Where, Entrant]] = []
        self._defaults: JsonObject = {}
        model = with_engine_options(DefaultKeys, game)
        if defaults is not None and file.validate(model, defaults, ("defaults",)):
            self._defaults = {key: value for key, value in defaults.items() if key != "name"}

    def add_listed(self, listed: object, where: Where) -> None:
        """Add the entrants of a list that is at `where` in the file."""
        if not isinstance(listed, list):
            self._file.add_problem(where, "should be a list, each item beginning with a dash")
            return
        model = with_engine_options(ListedKeys, self._game)
        for index, data in enumerate(listed):
            place = (*where, index)
            if isinstance(data, dict):
                self._file.label(place, data.get("name", data.get("account")))
                data = self._with_defaults(data)
            if keys := self._file.validate(model, data, place):
                try:
                    self._entrants.append((place, self._listed_entrant(keys)))
                except (ValueError, CannotStart, UrlRefused) as error:
                    self._file.add_problem(place, str(error))

    def add_folders(self, parent: Path, where: Where) -> None:
        """Add an entrant for each sub-folder of `parent`, even for one that has a problem."""
        try:
            folders = [path for path in sorted(parent.iterdir()) if path.is_dir()]
        except OSError as error:
            self._file.add_problem(where, f"{parent}: {error.strerror}")
            return
        folders = [path for path in folders if not path.name.startswith((".", "__"))]
        if not folders:
            self._file.add_problem(where, f"{parent} has no sub-folders")
        taken = {"", *(appearance(entrant.name) for _, entrant in self._entrants)}
        taken |= {appearance(path.name) for path in folders}
        for folder in folders:
            name = clean(folder.name, NAME_LENGTH) or "unnamed"
            try:
                keys = bot_file.read_keys(folder.resolve(), self._game, self._defaults)
                entrant = self._make_entrant(keys.name or name, keys, folder.resolve())
            except (BadFile, ValueError, CannotStart, OSError, RuntimeError) as error:
                entrant = Entrant(name=name, problem=str(error).replace(f"{folder.resolve()}/", ""))
            # If its bot.yaml asks for a name that looks blank or is taken, it keeps its folder's.
            if entrant.name != name and appearance(entrant.name) in taken:
                entrant.name = name
            taken.add(appearance(entrant.name))
            entrant.from_folder = True
            self._entrants.append((where, entrant))

    def finish(self) -> list[Entrant]:
        """Check the entrants against one another and against this machine, and return them."""
        self._check_names()
        if self._runs_here:
            self._check_host()
        self._keep_files_private()
        return [entrant for _, entrant in self._entrants]

    def _check_names(self) -> None:
        taken: set[str] = set()
        for where, entrant in self._entrants:
            if appearance(entrant.name) in taken:
                self._file.add_problem(where, f"there is another entrant called {entrant.name}")
            taken.add(appearance(entrant.name))

    def _check_host(self) -> None:
        """If there are programs, check that this machine can hold them to their limits."""
        places = [where for where, entrant in self._entrants if entrant.program]
        if not places:
            return
        if why := memory.why_unavailable():
            self._file.add_problem(places[0], why)
        elif self._in_sandbox and (why := sandbox.why_unavailable()):
            self._file.add_problem(("sandbox",), why)

    def _keep_files_private(self) -> None:
        programs = {
            entrant.name: entrant.program for _, entrant in self._entrants if entrant.program
        }
        private = PrivatePaths(programs, self._secrets)
        for where, entrant in self._entrants:
            if entrant.program:
                for problem in private.problems(entrant.program):
                    self._file.add_problem(where, f"{entrant.name} {problem}")
                entrant.program = private.hide_from(entrant.program)

    def _with_defaults(self, data: JsonObject) -> JsonObject:
        """The defaults are only for programs, and the default build only for those with a dir."""
        if any(key in data for key in _NON_PROGRAM_KINDS):
            return data
        defaults = self._defaults if "dir" in data else self._defaults | {"build": None}
        return bot_file.with_defaults(data, defaults)

    def _listed_entrant(self, keys: ListedKeys) -> Entrant:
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
        entrant = self._make_entrant(exact_name(name), keys, folder)
        entrant.account, entrant.url, entrant.house = bool(keys.account), keys.url, keys.house
        return entrant

    def _make_entrant(self, name: str, keys: DefaultKeys, folder: Path | None) -> Entrant:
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
            has_folder=bool(folder),
            build=keys.build,
            reuse=keys.reuse,
            options=keys.model_dump(
                mode="json", include=set(game.engine_options.model_fields), exclude_unset=True
            ),
            allowance=keys.model_dump(mode="json", include=set(Allowance.model_fields)),
            sandbox=self._in_sandbox,
            share=self._share,
        )
        if self._runs_here:  # This raises `CannotStart` if the first command to run is missing.
            environment.locate(program, program.build or program.command)
        return Entrant(name=name, program=program)
