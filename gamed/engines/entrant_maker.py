"""Makes one entrant from its files and its keys: a listed one, a hand-in or a submission."""

import errno
import shutil
from functools import partial
from pathlib import Path

from gamed.engines import bot_file, environment, toolchains
from gamed.engines.common_keys import CommonEngineKeys
from gamed.engines.entrant import Entrant
from gamed.engines.entrant_keys import DefaultKeys, with_engine_options
from gamed.engines.failures import HostFailed
from gamed.engines.hand_ins import reading
from gamed.engines.hand_ins.limits import BadHandIn, NoProgram
from gamed.engines.hand_ins.listing import HandIn
from gamed.engines.hand_ins.reading import Contents
from gamed.engines.program import HOME_OF_UNPACKED, Allowance, Program, Serves
from gamed.hosted import HostedGame
from gamed.util.json_types import JsonObject
from gamed.util.text import excerpt
from gamed.util.user_file import BadFile

# These errors come from reading an entrant's own files. Any other is the host's failure.
_ENTRANTS_ERRORS = (errno.EACCES, errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)
_LONGEST_PROBLEM = 2000


class EntrantMaker:
    """Holds what all the entrants of one file share. Its methods block, and keep no state."""

    def __init__(
        self, game: HostedGame, keys: CommonEngineKeys, defaults: JsonObject, *, runs_here: bool
    ) -> None:
        self._game, self._keys, self._defaults = game, keys, defaults
        self._runs_here = runs_here

    @property
    def default_cores(self) -> int:
        """The cores of an entrant that the organiser gave no keys of its own."""
        return with_engine_options(DefaultKeys, self._game).model_validate(self._defaults).cores

    def from_hand_in(self, hand_in: HandIn, entry: JsonObject, scratch: Path) -> Entrant:
        """Read a hand-in, and unpack it into the new folder `scratch` if it needs that.

        `entry` has the keys that the organiser gave it. Raises ValueError or `CannotStart` for the
        hand-in's own problem, or `HostFailed`.
        """
        read_keys = partial(
            bot_file.read_keys, game=self._game, defaults=self._defaults, entry=entry
        )
        try:
            contents = reading.read(hand_in, scratch, self._keys.hand_in_limits, read_keys)
            if hand_in.student_id and self._keys.sandbox:
                # The folder's name has the id, and a bot may print its path where all can see.
                contents = contents._replace(shown_at_own_path=False)
            return self.from_contents(contents, has_folder=True)
        except (BadFile, ValueError, OSError, RuntimeError) as error:
            shutil.rmtree(scratch, ignore_errors=True)
            if isinstance(error, OSError) and error.errno not in _ENTRANTS_ERRORS:
                raise HostFailed(
                    f"can't unpack {hand_in.name} into {scratch.parent}: {error.strerror}; "
                    "the variable TMPDIR names another folder"
                ) from None
            why = str(error)
            if isinstance(error, OSError):
                why = f"can't read {error.filename}: {error.strerror}"
            elif isinstance(error, NoProgram) and not self._game.think:
                why = f"it has no team; name the team's file in a {bot_file.BOT_FILE}"
            for folder in filter(None, (scratch, hand_in.folder and hand_in.folder.resolve())):
                why = why.replace(f"{folder}/", "")
            lines = (
                excerpt(line, _LONGEST_PROBLEM) for line in why[:_LONGEST_PROBLEM].splitlines()
            )
            raise BadHandIn("\n".join(lines)) from None

    def from_contents(self, contents: Contents, *, has_folder: bool) -> Entrant:
        """An entrant with the name that its keys give, if any."""
        game, keys, name = self._game, contents.keys, contents.keys.name or ""
        if keys.team:
            if not game.read_team:
                raise ValueError(f"{game.title} has no teams")
            try:
                return Entrant(name=name, team=game.read_team(contents.folder / keys.team))
            except ValueError as error:
                raise ValueError(f"{keys.team}: {error}") from None
        if not keys.command:
            return Entrant(name=name)
        if not game.think:
            raise ValueError(f"{game.title} has no moves for a program to make")
        if keys.serves is Serves.HTTP and not game.calls:
            raise ValueError(f"{game.title} has no bots that are web servers")
        first_words = {command[0] for command in (keys.command, keys.build) if command}
        program = Program(
            command=keys.command,
            home=str(contents.folder) if contents.shown_at_own_path else HOME_OF_UNPACKED,
            unpacked_in=None if contents.shown_at_own_path else str(contents.folder),
            has_folder=has_folder,
            build=keys.build,
            runs_what_is_built=contents.runs_what_is_built,
            passed_over=contents.passed_over,
            serves=keys.serves,
            tools=tuple(t for t in toolchains.KNOWN_TOOLS if t in {*contents.tools, *first_words}),
            packages=self._keys.packages.offered,
            reuse=keys.reuse,
            options=keys.model_dump(
                mode="json", include=set(game.engine_options.model_fields), exclude_unset=True
            ),
            allowance=keys.model_dump(mode="json", include=set(Allowance.model_fields)),
            sandbox=self._keys.sandbox,
            share=tuple(map(str, self._keys.share)),
        )
        if self._runs_here:
            environment.check_can_begin(program)
        return Entrant(name=name, program=program)
