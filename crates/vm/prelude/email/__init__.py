"""Reading and composing mail. Nothing here sends it."""

from __future__ import annotations

from typing import Any

__all__ = ["message_from_binary_file", "message_from_bytes", "message_from_file", "message_from_string"]


def message_from_string(s: str, *, policy: Any = None) -> Any:
    from email.parser import Parser

    return Parser(policy=policy).parsestr(s)


def message_from_bytes(s: bytes, *, policy: Any = None) -> Any:
    from email.parser import BytesParser

    return BytesParser(policy=policy).parsebytes(s)


def message_from_file(fp: Any, *, policy: Any = None) -> Any:
    return message_from_string(fp.read(), policy=policy)


def message_from_binary_file(fp: Any, *, policy: Any = None) -> Any:
    return message_from_bytes(fp.read(), policy=policy)
