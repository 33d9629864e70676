"""Universally unique identifiers (RFC 4122): random ones, and those made from a name."""

from __future__ import annotations

__all__ = [
    "NAMESPACE_DNS",
    "NAMESPACE_OID",
    "NAMESPACE_URL",
    "NAMESPACE_X500",
    "RESERVED_FUTURE",
    "RESERVED_MICROSOFT",
    "RESERVED_NCS",
    "RFC_4122",
    "UUID",
    "uuid1",
    "uuid3",
    "uuid4",
    "uuid5",
]

RESERVED_NCS = "reserved for NCS compatibility"
RFC_4122 = "specified in RFC 4122"
RESERVED_MICROSOFT = "reserved for Microsoft compatibility"
RESERVED_FUTURE = "reserved for future definition"

_FIELD_BITS = (32, 16, 16, 8, 8, 48)


def _from_hex(text: str) -> int:
    digits = text.removeprefix("urn:").removeprefix("uuid:").strip("{}").replace("-", "")
    if len(digits) != 32:
        raise ValueError("badly formed hexadecimal UUID string")
    return int(digits, 16)


def _from_bytes(data: bytes, name: str) -> int:
    if len(data) != 16:
        raise ValueError(f"{name} is not a 16-char string")
    return int.from_bytes(data, "big")


def _from_fields(fields: tuple) -> int:
    if len(fields) != 6:
        raise ValueError("fields is not a 6-tuple")
    number = 0
    for place, (field, bits) in enumerate(zip(fields, _FIELD_BITS), 1):
        if field >> bits:
            raise ValueError(f"field {place} out of range (need a {bits}-bit value)")
        number = number << bits | field
    return number


def _swapped(data: bytes) -> bytes:
    return data[:4][::-1] + data[4:6][::-1] + data[6:8][::-1] + data[8:]


class UUID:
    """A 128-bit identifier."""

    def __init__(
        self,
        hex: str | None = None,
        bytes: bytes | None = None,
        bytes_le: bytes | None = None,
        fields: tuple | None = None,
        int: int | None = None,
        version: int | None = None,
    ) -> None:
        if sum(given is not None for given in (hex, bytes, bytes_le, fields, int)) != 1:
            raise TypeError("one of the hex, bytes, bytes_le, fields, or int arguments must be given")
        number = int
        if hex is not None:
            number = _from_hex(hex)
        elif bytes is not None:
            number = _from_bytes(bytes, "bytes")
        elif bytes_le is not None:
            number = _from_bytes(_swapped(bytes_le), "bytes_le")
        elif fields is not None:
            number = _from_fields(fields)
        if number >> 128:
            raise ValueError("int is out of range (need a 128-bit value)")
        if version is not None:
            if not 1 <= version <= 5:
                raise ValueError("illegal version number")
            number = number & ~(15 << 76 | 3 << 62) | version << 76 | 2 << 62
        self._number = number

    @property
    def int(self) -> int:
        return self._number

    @property
    def hex(self) -> str:
        return f"{self._number:032x}"

    @property
    def bytes(self) -> bytes:
        return self._number.to_bytes(16, "big")

    @property
    def bytes_le(self) -> bytes:
        return _swapped(self.bytes)

    @property
    def urn(self) -> str:
        return f"urn:uuid:{self}"

    @property
    def fields(self) -> tuple:
        shifts = (96, 80, 64, 56, 48, 0)
        return tuple((self._number >> shift) % (1 << bits) for shift, bits in zip(shifts, _FIELD_BITS))

    @property
    def time(self) -> int:
        low, middle, high = self.fields[:3]
        return high % 4096 << 48 | middle << 32 | low

    @property
    def clock_seq(self) -> int:
        return (self._number >> 48) % 16384

    @property
    def node(self) -> int:
        return self.fields[5]

    @property
    def variant(self) -> str:
        variants = [RESERVED_NCS] * 4 + [RFC_4122, RFC_4122, RESERVED_MICROSOFT, RESERVED_FUTURE]
        return variants[self._number >> 61 & 7]

    @property
    def version(self) -> int | None:
        return self._number >> 76 & 15 if self.variant == RFC_4122 else None

    def __str__(self) -> str:
        digits = self.hex
        return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}('{self}')"

    def __int__(self) -> int:
        return self._number

    def __hash__(self) -> int:
        return hash(self._number)

    def __eq__(self, other: object) -> object:
        return self._number == other._number if isinstance(other, UUID) else NotImplemented

    def __lt__(self, other: object) -> object:
        return self._number < other._number if isinstance(other, UUID) else NotImplemented

    def __le__(self, other: object) -> object:
        return self._number <= other._number if isinstance(other, UUID) else NotImplemented


def uuid1(node: int | None = None, clock_seq: int | None = None) -> UUID:
    """From the clock. The host's address is never used: the node is random, and marked as such."""
    import secrets
    import time

    ticks = time.time_ns() // 100 + 122_192_928_000_000_000  # tenths of a microsecond since 15 October 1582
    node = secrets.randbits(48) | 1 << 40 if node is None else node
    high, low = divmod((secrets.randbits(14) if clock_seq is None else clock_seq) % 16384, 256)
    return UUID(fields=(ticks % 2**32, (ticks >> 32) % 2**16, ticks >> 48, high, low, node), version=1)


def uuid4() -> UUID:
    import secrets

    return UUID(int=secrets.randbits(128), version=4)


def _named(algorithm: str, version: int, namespace: UUID, name: str | bytes) -> UUID:
    import hashlib

    data = namespace.bytes + (name if isinstance(name, bytes) else name.encode())
    return UUID(bytes=hashlib.new(algorithm, data).digest()[:16], version=version)


def uuid3(namespace: UUID, name: str | bytes) -> UUID:
    return _named("md5", 3, namespace, name)


def uuid5(namespace: UUID, name: str | bytes) -> UUID:
    return _named("sha1", 5, namespace, name)


NAMESPACE_DNS = UUID("6ba7b810-9dad-11d1-80b4-00c04fd430c8")
NAMESPACE_URL = UUID("6ba7b811-9dad-11d1-80b4-00c04fd430c8")
NAMESPACE_OID = UUID("6ba7b812-9dad-11d1-80b4-00c04fd430c8")
NAMESPACE_X500 = UUID("6ba7b814-9dad-11d1-80b4-00c04fd430c8")
