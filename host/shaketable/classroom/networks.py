"""This computer's addresses. They are read from the system: nothing is sent to find them."""

import re
import socket
from ipaddress import ip_address
from typing import NamedTuple

import psutil

LOOPBACK = "127.0.0.1"
_WINDOWS_HOTSPOT = "192.168.137.1"
_WIRELESS = re.compile(r"wi-?fi|wl|en0$", re.IGNORECASE)
_VIRTUAL = re.compile(r"virtual|vmware|vmnet|vbox|veth|docker|br-|virbr|tun|tap|vpn|wg|tailscale", re.IGNORECASE)

ONLY_HERE = "Only this computer can open this address. Join it to the class's network, and invite the class again."
ADDRESS_LOST = "This computer has left the network that the address belongs to. Rejoin it, or invite the class again."
WHY_UNREACHED = (
    "Phones must be on this computer's Wi-Fi, not on mobile data.",
    "School networks often keep devices apart. Use a travel router, or a hotspot: that of Windows takes 8 devices.",
    "A firewall may block it. On Windows, an administrator must allow shaketable's Python on this network.",
    "Meanwhile, groups can hand you their files, to import under Runs.",
)


class Network(NamedTuple):
    """An address of this computer, with the system's name for its adapter."""

    host: str
    name: str


def networks() -> list[Network]:
    """The one that pupils are likeliest to share comes first, and the loopback address last."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        Network(each.address, name)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET
    ]
    usable = [each for each in found if not (is_loopback(each.host) or ip_address(each.host).is_link_local)]
    return [*sorted(usable, key=_unlikeliness), Network(LOOPBACK, "This computer only")]


def is_loopback(host: str) -> bool:
    """Whether no other device can reach an address."""
    return ip_address(host).is_loopback


def _unlikeliness(network: Network) -> tuple[bool, ...]:
    return (
        network.host != _WINDOWS_HOTSPOT,  # it is on only if somebody turned it on
        _VIRTUAL.search(network.name) is not None,
        not ip_address(network.host).is_private,
        _WIRELESS.match(network.name) is None,
    )
