"""Keyed message digests, as RFC 2104 defines them."""

import _hashlib

__all__ = ["HMAC", "digest", "new"]


class HMAC:
    """A keyed digest in progress."""

    def __init__(self, key: bytes, msg: bytes | None = None, digestmod: object = "") -> None:
        if not isinstance(key, (bytes, bytearray)):
            raise TypeError(f"key: expected bytes or bytearray, but got {type(key).__name__!r}")
        if not digestmod:
            raise TypeError("Missing required parameter 'digestmod'.")
        blank = _hashlib.new(digestmod) if isinstance(digestmod, str) else digestmod()
        self.name, self.digest_size, self.block_size = (
            f"hmac-{blank.name}",
            blank.digest_size,
            blank.block_size,
        )
        key = (_extended(blank, key).digest() if len(key) > blank.block_size else key).ljust(
            blank.block_size, b"\0"
        )
        self._inner = _extended(blank, bytes([byte ^ 0x36 for byte in key]))
        self._outer = _extended(blank, bytes([byte ^ 0x5C for byte in key]))
        if msg is not None:
            self.update(msg)

    def update(self, msg: bytes) -> None:
        self._inner.update(msg)

    def copy(self) -> "HMAC":
        twin = object.__new__(type(self))
        twin.name, twin.digest_size, twin.block_size = self.name, self.digest_size, self.block_size
        twin._inner, twin._outer = self._inner.copy(), self._outer
        return twin

    def digest(self) -> bytes:
        return _extended(self._outer, self._inner.digest()).digest()

    def hexdigest(self) -> str:
        return self.digest().hex()


def _extended(state: object, data: bytes) -> object:
    state = state.copy()
    state.update(data)
    return state


new = HMAC


def digest(key: bytes, msg: bytes, digest: object) -> bytes:
    return HMAC(key, msg, digest).digest()
