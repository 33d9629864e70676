"""Message digests. The hash functions are native; this holds what is built on them."""

import _hashlib

__all__ = ["algorithms_available", "algorithms_guaranteed", "file_digest", "pbkdf2_hmac"]

algorithms_available = algorithms_guaranteed = set(_hashlib.algorithms())


def file_digest(fileobj: object, digest: object, /) -> object:
    state = _hashlib.new(digest) if isinstance(digest, str) else digest()
    while block := fileobj.read(1 << 20):
        state.update(block)
    return state


def pbkdf2_hmac(
    hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None
) -> bytes:
    import hmac

    keyed = hmac.new(password, None, hash_name)
    length = keyed.digest_size if dklen is None else dklen
    if iterations < 1:
        raise ValueError("iteration value must be greater than 0.")
    if length < 1:
        raise ValueError("key length must be greater than 0.")
    blocks = []
    while len(blocks) * keyed.digest_size < length:
        link = salt + (len(blocks) + 1).to_bytes(4, "big")
        mixed = 0
        for _ in range(iterations):
            step = keyed.copy()
            step.update(link)
            link = step.digest()
            mixed ^= int.from_bytes(link, "big")
        blocks.append(mixed.to_bytes(keyed.digest_size, "big"))
    return b"".join(blocks)[:length]
