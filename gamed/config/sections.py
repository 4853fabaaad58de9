"""The models of the config's sections. docs/config.md describes each key."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BeforeValidator,
    Field,
    IPvAnyNetwork,
)

from gamed.core.settings import Duration, Model
from gamed.engines.common_keys import CommonEngineKeys
from gamed.net.endpoints import Listen
from gamed.net.limits import Limits
from gamed.util.json_types import JsonObject, JsonValue
from gamed.util.user_file import FilePath


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value or ()


Networks = Annotated[tuple[IPvAnyNetwork, ...], BeforeValidator(_as_list)]


class WebSection(Model):
    """The port of the pages, the API and the lobby."""

    listen: Listen
    trusted_proxies: Networks = ()
    head_images: bool = False


class ConsoleSection(Model):
    """The port of the operator's console."""

    listen: Listen


class WebhooksSection(Model):
    """Which private networks a bot's URL may lead to."""

    allow: Networks = ()


class Sections(CommonEngineKeys):
    """The keys at the top of the config. Each arena is checked later, by its game's settings."""

    data_dir: FilePath = Field(default=Path("data"), validate_default=True)
    drain_time: Duration = 60.0
    log_format: Literal["text", "json"] = "text"
    web: WebSection | None = None
    console: ConsoleSection | None = None
    webhooks: WebhooksSection = WebhooksSection()
    limits: Limits = Limits()
    tournaments: Annotated[tuple[JsonValue, ...], BeforeValidator(_as_list)] = ()
    arenas: JsonObject = Field(default_factory=dict)
