"""The addresses at which a server on this machine can be reached."""

import ipaddress
import socket

import ifaddr


def reachable_urls(host: str, port: int) -> list[str]:
    """The best one for links comes first. For "every interface" that is one that a phone can open."""
    if host not in ("0.0.0.0", "::"):
        return [_url(host, port)]
    found = [ipaddress.ip_address(str(ip.ip)) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    # Home networks use 192.168 far more often than container bridges do.
    found.sort(key=lambda ip: (ip.is_loopback, ip.is_link_local, not str(ip).startswith("192.168.")))
    name = socket.gethostname().lower().removesuffix(".local")
    return [_url(str(each), port) for each in [*found, name, f"{name}.local"]]


def _url(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"
