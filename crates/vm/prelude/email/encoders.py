"""Giving a part's payload a transfer encoding."""

from __future__ import annotations

from email.message import Message

__all__ = ["encode_base64"]


def encode_base64(msg: Message) -> None:
    msg._encode_body(msg.get_payload(decode=True), "base64")
