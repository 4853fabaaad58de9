"""Parsing IP addresses, and grouping them for the limits that apply to each caller."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address


def parse_address(text: str) -> Address | None:
    """None if it isn't an address. An IPv4 address that is mapped into IPv6 is unmapped."""
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def caller(host: str | None) -> str | None:
    """Whom a connection counts against: its IPv4 address, or the /64 of its IPv6 address.

    The answer is None for the daemon's own host. A Unix socket has no `host`, and counts as that.
    """
    address = parse_address(host or "127.0.0.1")
    if address and address.is_loopback:
        return None
    if isinstance(address, IPv6Address):
        return str(ip_network((int(address), 64), strict=False))
    return str(address or host)
