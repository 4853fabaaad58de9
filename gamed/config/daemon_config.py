"""The daemon's config file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    create_model,
)

from gamed import games
from gamed.core.settings import ARENA_NAME, Duration, Model, Settings
from gamed.engines.entrants import Entrant, EntrantReader
from gamed.hosted import HostedGame
from gamed.net import ports
from gamed.net.endpoints import Listen, interface, port_number
from gamed.net.limits import Limits
from gamed.util.user_file import FilePath, UserFile
from gamed.util.wording import Where, nearest


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value or ()


Networks = Annotated[tuple[IPvAnyNetwork, ...], BeforeValidator(_listed)]


class Web(Model):
    listen: Listen
    trusted_proxies: Networks = ()
    head_images: bool = False


class Console(Model):
    listen: Listen


class Webhooks(Model):
    allow: Networks = ()


class Sections(Model):
    data_dir: FilePath = Field(default=Path("data"), validate_default=True)
    drain_time: Duration = 60.0
    log_format: Literal["text", "json"] = "text"
    sandbox: bool = True
    share: tuple[FilePath, ...] = ()
    web: Web | None = None
    console: Console | None = None
    webhooks: Webhooks = Webhooks()
    limits: Limits = Limits()
    arenas: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class ArenaConfig:
    game: HostedGame
    listen: tuple[str, ...]
    settings: Settings
    residents: list[Entrant]


@dataclass(frozen=True)
class Config:
    path: Path
    sections: Sections
    arenas: dict[str, ArenaConfig]

    def endpoints(self) -> list[tuple[Where, str]]:
        """Each endpoint, after the path of the section that has it."""
        return list(_endpoints(self.sections, self.arenas))


def load(path: Path) -> Config:
    """Read and check a config, or raise `BadFile` with all that is wrong."""
    file = UserFile(path)
    # A section with every line commented out is as good as left out.
    data = {k: v for k, v in file.data.items() if v is not None or k not in Sections.model_fields}
    sections = file.validate(Sections, data)
    listed = data.get("arenas")
    arenas = {}
    for name, keys in listed.items() if isinstance(listed, dict) else ():
        if arena := _arena(file, name, keys, sections):
            arenas[name] = arena
    if not listed and sections and not (sections.web or sections.console):
        file.add_problem(
            ("arenas",), "there is nothing to serve; add one, such as gomoku: {listen: 7104}"
        )
    _check_ports(file, list(_endpoints(sections, arenas)))
    file.check()
    assert sections
    return Config(path, sections, arenas)


@cache
def _arena_model(settings: type[Settings]) -> type[Settings]:
    return create_model(
        "Arena", __base__=settings, listen=(Listen, ...), game=(str, ""), residents=(Any, None)
    )


def _arena(file: UserFile, name: str, keys: Any, sections: Sections | None) -> ArenaConfig | None:
    where = ("arenas", name)
    if not ARENA_NAME.fullmatch(name):
        file.add_problem(where, "an arena's name is up to 64 letters, digits, dots, dashes and _")
    if not isinstance(keys, dict):
        file.add_problem(where, "should be a set of keys, such as {listen: 7101}")
        return None
    title = str(keys.get("game", name))
    if title.lower() not in games.names():
        hint = nearest(title, games.names())
        if "game" in keys:
            file.add_problem((*where, "game"), f"unknown game; {hint}")
        else:
            file.add_problem(where, f"is named after no game, so it needs the key game; {hint}")
        return None
    game = games.load(title.lower())
    model: Any = file.validate(_arena_model(game.settings), keys, where)
    residents = []
    if keys.get("residents") is not None:
        residents = _residents(file, (*where, "residents"), keys["residents"], game, sections)
    if not model:
        return None
    if why := model.unfit_for_port():
        file.add_problem(where, why)
    own = {key: getattr(model, key) for key in game.settings.model_fields}
    return ArenaConfig(game, model.listen, game.settings.model_construct(**own), residents)


def _residents(
    file: UserFile, where: Where, listed: Any, game: HostedGame, sections: Sections | None
) -> list[Entrant]:
    sections = sections or Sections()
    reader = EntrantReader(
        file, game, in_sandbox=sections.sandbox, share=sections.share, secrets=[sections.data_dir]
    )
    reader.add_listed(listed, where)
    residents = reader.finish()
    for resident in residents:
        if resident.account or resident.team or not game.think:
            file.add_problem(
                where, f"{resident.name} should be a program, a URL or the house, with moves"
            )
    return residents


def _endpoints(
    sections: Sections | None, arenas: dict[str, ArenaConfig]
) -> Iterator[tuple[Where, str]]:
    for name in ("web", "console"):
        if section := getattr(sections, name, None):
            yield from (((name,), endpoint) for endpoint in section.listen)
    for name, arena in arenas.items():
        yield from ((("arenas", name), endpoint) for endpoint in arena.listen)


def _check_ports(file: UserFile, endpoints: list[tuple[Where, str]]) -> None:
    users: dict[int, list[tuple[Where, str]]] = {}
    for where, endpoint in endpoints:
        try:
            if not endpoint.startswith("systemd:"):  # Its sockets exist only under systemd.
                ports.parse(None, endpoint)
        except ports.CannotListen as error:
            file.add_problem((*where, "listen"), str(error))
        if number := port_number(endpoint):
            address = interface(endpoint)
            for other, taken in users.setdefault(number, []):
                if address == taken or not address or not taken:
                    file.add_problem(
                        (*where, "listen"), f"port {number} is already that of {other[-1]}"
                    )
            users[number].append((where, address))
