"""A part of any type."""

from __future__ import annotations

from email.message import Message

__all__ = ["MIMEBase"]


class MIMEBase(Message):
    def __init__(self, _maintype: str, _subtype: str, *, policy: str | None = None, **_params: str) -> None:
        super().__init__(policy)
        self.add_header("Content-Type", f"{_maintype}/{_subtype}", **_params)
        self["MIME-Version"] = "1.0"
