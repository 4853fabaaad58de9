"""The parts of the config that the web port needs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network

Networks = Collection[IPv4Network | IPv6Network]


@dataclass
class WebPolicy:
    """What the web port allows. It is read for each request, so a reload changes it in place."""

    allow: Networks = ()
    """Networks that aren't public, but that a bot's URL may point to."""
    own_ports: Collection[int] = ()
    """The ports that the daemon listens on, which a bot's URL may not point to on this host."""
    trusted_proxies: Networks = ()
    """The peers whose X-Forwarded-For header is believed."""
    head_images: bool = False
    """Pages may load bots' pictures from other sites."""
    arena_ports: Mapping[str, Collection[tuple[int, bool]]] = field(default_factory=dict)
    """Each arena's port numbers, and whether they speak TLS."""
