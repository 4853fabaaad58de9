"""IP addresses, and whom each is counted against."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address


def parse_address(text: str) -> Address | None:
    """An IPv4 address that is dressed as IPv6 comes out as itself."""
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def caller(host: str | None) -> str | None:
    """An IPv4 address or an IPv6 /64. It is None for loopback, and for a Unix socket's None."""
    address = parse_address(host or "127.0.0.1")
    if address and address.is_loopback:
        return None
    if isinstance(address, IPv6Address):
        return str(ip_network((int(address), 64), strict=False))
    return str(address or host)
