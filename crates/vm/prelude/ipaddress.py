"""IPv4 and IPv6 addresses and networks, as values. Nothing here touches a network."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, total_ordering
from typing import Any

__all__ = [
    "AddressValueError",
    "IPv4Address",
    "IPv4Network",
    "IPv6Address",
    "IPv6Network",
    "NetmaskValueError",
    "collapse_addresses",
    "ip_address",
    "ip_network",
    "summarize_address_range",
]

# From IANA's registries of special-purpose addresses.
_RANGES = {
    "is_loopback": "127.0.0.0/8 ::1/128",
    "is_link_local": "169.254.0.0/16 fe80::/10",
    "is_multicast": "224.0.0.0/4 ff00::/8",
    "is_unspecified": "0.0.0.0/32 ::/128",
    "is_reserved": "240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9",
    "is_private": "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 "
    "192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 "
    "::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10",
    "_is_shared": "100.64.0.0/10",
}


class AddressValueError(ValueError):
    """Not an address."""


class NetmaskValueError(ValueError):
    """Not a prefix length or a mask."""


@cache
def _ranges(kind: str) -> list[_Network]:
    return [ip_network(text) for text in _RANGES[kind].split()]


def _same_version(left: Any, right: Any) -> None:
    if left.version != right.version:
        raise TypeError(f"{left} and {right} are not of the same version")


@total_ordering
class _Span:
    """Consecutive addresses: one, or a network's."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __hash__(self) -> int:
        return hash((self._first, self._last))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (self._first, self._last) == (other._first, other._last)

    def __lt__(self, other: Any) -> bool:
        if not isinstance(other, _Span) or isinstance(other, _Network) != isinstance(self, _Network):
            return NotImplemented
        _same_version(self, other)
        return (self._first, -self._last) < (other._first, -other._last)

    def _within(self, other: _Span) -> bool:
        return self.version == other.version and other._first <= self._first and self._last <= other._last

    def __getattr__(self, name: str) -> bool:
        if name not in _RANGES:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return any(self._within(network) for network in _ranges(name))

    @property
    def is_global(self) -> bool:
        return not self.is_private and not self._is_shared

    @property
    def compressed(self) -> str:
        return str(self)


class _Address(_Span):
    def __init__(self, address: Any) -> None:
        size = self.max_prefixlen // 8
        if isinstance(address, bytes) and len(address) == size:
            address = int.from_bytes(address, "big")
        number = address if isinstance(address, int) else self._parse(str(address))
        if not 0 <= number < 256**size:
            bound = "< 0" if number < 0 else f">= 2**{size * 8}"
            raise AddressValueError(f"{number} ({bound}) is not permitted as an IPv{self.version} address")
        self._first = self._last = number

    def __int__(self) -> int:
        return self._first

    def __add__(self, other: int) -> _Address:
        return type(self)(self._first + other)

    def __sub__(self, other: int) -> _Address:
        return type(self)(self._first - other)

    @property
    def packed(self) -> bytes:
        return self._first.to_bytes(self.max_prefixlen // 8, "big")


class IPv4Address(_Address):
    version, max_prefixlen = 4, 32

    def _parse(self, text: str) -> int:
        octets = text.split(".")
        if len(octets) != 4:
            raise AddressValueError(f"Expected 4 octets in {text!r}" if text else "Address cannot be empty")
        for octet in octets:
            if not (octet.isascii() and octet.isdigit()):
                raise AddressValueError(f"Only decimal digits permitted in {octet!r} in {text!r}")
            if octet != str(int(octet)):
                raise AddressValueError(f"Leading zeros are not permitted in {octet!r} in {text!r}")
            if int(octet) > 255:
                raise AddressValueError(f"Octet {octet} (> 255) not permitted in {text!r}")
        return int.from_bytes(bytes([int(octet) for octet in octets]), "big")

    def __str__(self) -> str:
        return ".".join([str(octet) for octet in self.packed])

    @property
    def exploded(self) -> str:
        return str(self)

    @property
    def reverse_pointer(self) -> str:
        return ".".join(str(self).split(".")[::-1]) + ".in-addr.arpa"


class IPv6Address(_Address):
    version, max_prefixlen = 6, 128

    def _parse(self, text: str) -> int:
        start, _, last = text.rpartition(":")
        plain = f"{start}:{IPv4Address(last).packed.hex(':', 2)}" if "." in last else text
        before, gap, after = plain.partition("::")
        before, after = before.split(":") if before else [], after.split(":") if after else []
        groups = before + ["0"] * (gap and max(8 - len(before) - len(after), 1) or 0) + after
        if len(groups) != 8 or not all(re.fullmatch(r"[0-9a-fA-F]{1,4}", group) for group in groups):
            raise AddressValueError(f"Expected 8 groups of up to 4 hex digits in {text!r}")
        return int("".join(group.zfill(4) for group in groups), 16)

    def __str__(self) -> str:
        text = ":" + ":".join(group.lstrip("0") or "0" for group in self.exploded.split(":")) + ":"
        zeros = max(re.findall(r":(?:0:){2,}", text), key=len, default=None)
        before, gap, after = text.partition(zeros or "::")
        return before.strip(":") + (gap and "::") + after.strip(":")

    @property
    def exploded(self) -> str:
        return self.packed.hex(":", 2)

    @property
    def reverse_pointer(self) -> str:
        return ".".join(self.packed.hex()[::-1]) + ".ip6.arpa"

    @property
    def ipv4_mapped(self) -> IPv4Address | None:
        return IPv4Address(self._first & 0xFFFFFFFF) if self._first >> 32 == 0xFFFF else None

    @property
    def is_private(self) -> bool:
        return self.ipv4_mapped.is_private if self.ipv4_mapped else self.__getattr__("is_private")


class _Network(_Span):
    def __init__(self, address: Any, strict: bool = True) -> None:
        if not isinstance(address, tuple):
            address = [address] if isinstance(address, (int, bytes)) else str(address).split("/", 1)
        given = self._address(address[0])
        self.prefixlen = self._length(str(address[1])) if len(address) > 1 else self.max_prefixlen
        self.num_addresses = 1 << self.max_prefixlen - self.prefixlen
        self._first, self._last = int(given) & -self.num_addresses, int(given) | self.num_addresses - 1
        if strict and self._first != int(given):
            raise ValueError(f"{given}/{self.prefixlen} has host bits set")
        self.network_address, self.broadcast_address = self._address(self._first), self._address(self._last)
        self.hostmask = self._address(self.num_addresses - 1)
        self.netmask = self._address((1 << self.max_prefixlen) - self.num_addresses)

    def _length(self, mask: str) -> int:
        if mask.isascii() and mask.isdigit() and int(mask) <= self.max_prefixlen:
            return int(mask)
        if self.version == 4 and mask.count(".") == 3:
            bits = f"{int(IPv4Address(mask)):032b}"
            if re.fullmatch("1*0*|0*1*", bits):
                return bits.count("0" if "01" in bits else "1")
        raise NetmaskValueError(f"{mask!r} is not a valid netmask")

    def __str__(self) -> str:
        return f"{self.network_address}/{self.prefixlen}"

    def __contains__(self, other: _Address) -> bool:
        return other._within(self) and not isinstance(other, _Network)

    def __getitem__(self, index: int) -> _Address:
        if not -self.num_addresses <= index < self.num_addresses:
            raise IndexError("address out of range")
        return self.network_address + index % self.num_addresses

    def __iter__(self) -> Iterator[_Address]:
        return (self._address(number) for number in _numbers(self._first, self._last, 1))

    @property
    def exploded(self) -> str:
        return f"{self.network_address.exploded}/{self.prefixlen}"

    @property
    def with_prefixlen(self) -> str:
        return str(self)

    @property
    def with_netmask(self) -> str:
        return f"{self.network_address}/{self.netmask}"

    def hosts(self) -> Iterator[_Address]:
        edge = self.num_addresses > 2
        numbers = _numbers(self._first + edge, self._last - (edge and self.version == 4), 1)
        return (self._address(number) for number in numbers)

    def overlaps(self, other: _Network) -> bool:
        return self._within(other) or other._within(self)

    def subnet_of(self, other: _Network) -> bool:
        _same_version(self, other)
        return self._within(other)

    def supernet_of(self, other: _Network) -> bool:
        return other.subnet_of(self)

    def subnets(self, prefixlen_diff: int = 1, new_prefix: int | None = None) -> Iterator[_Network]:
        length = self.prefixlen + prefixlen_diff if new_prefix is None else new_prefix
        length = length if self.num_addresses > 1 else self.prefixlen
        if length < self.prefixlen:
            raise ValueError("new prefix must be longer")
        if length > self.max_prefixlen:
            raise ValueError(f"prefix length diff {length} is invalid for netblock {self}")
        for first in _numbers(self._first, self._last, 1 << self.max_prefixlen - length):
            yield type(self)((first, length))

    def supernet(self, prefixlen_diff: int = 1, new_prefix: int | None = None) -> _Network:
        length = self.prefixlen - prefixlen_diff if new_prefix is None else new_prefix
        if length > self.prefixlen:
            raise ValueError("new prefix must be shorter")
        return type(self)((self._first, length if self.prefixlen else 0), strict=False)

    def address_exclude(self, other: _Network) -> Iterator[_Network]:
        if not other.subnet_of(self):
            raise ValueError(f"{other} not contained in {self}")
        for length in range(self.prefixlen + 1, other.prefixlen + 1):
            half = other.supernet(new_prefix=length)
            yield type(self)((half._first ^ half.num_addresses, length))


class IPv4Network(_Network):
    version, max_prefixlen, _address = 4, 32, IPv4Address


class IPv6Network(_Network):
    version, max_prefixlen, _address = 6, 128, IPv6Address


def _numbers(first: int, last: int, step: int) -> Iterator[int]:
    """A `range` stops at 64 bits."""
    while first <= last:
        yield first
        first += step


def _either(kinds: tuple[type, type], noun: str, address: Any, *rest: bool) -> Any:
    for kind in kinds:
        try:
            return kind(address, *rest)
        except (AddressValueError, NetmaskValueError):
            continue
    raise ValueError(f"{address!r} does not appear to be an IPv4 or IPv6 {noun}")


def ip_address(address: Any) -> _Address:
    return _either((IPv4Address, IPv6Address), "address", address)


def ip_network(address: Any, strict: bool = True) -> _Network:
    return _either((IPv4Network, IPv6Network), "network", address, strict)


def _cover(first: int, last: int, version: int) -> Iterator[_Network]:
    kind = IPv4Network if version == 4 else IPv6Network
    while first <= last:
        room = (last - first + 1).bit_length() - 1
        bits = min(room, (first & -first).bit_length() - 1) if first else room
        yield kind((first, kind.max_prefixlen - bits))
        first += 1 << bits


def summarize_address_range(first: _Address, last: _Address) -> Iterator[_Network]:
    if last < first:
        raise ValueError("last IP address must be greater than first")
    return _cover(int(first), int(last), first.version)


def collapse_addresses(addresses: Iterable[_Span]) -> Iterator[_Network]:
    spans, runs = sorted(addresses, key=lambda span: span._first), []
    for span in spans:
        _same_version(spans[0], span)
        if runs and span._first <= runs[-1][1] + 1:
            runs[-1][1] = max(runs[-1][1], span._last)
        else:
            runs.append([span._first, span._last])
    return (network for first, last in runs for network in _cover(first, last, spans[0].version))
