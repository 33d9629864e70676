"""A part that is text."""

from __future__ import annotations

from email.mime.base import MIMEBase

__all__ = ["MIMEText"]


class MIMEText(MIMEBase):
    def __init__(
        self, _text: str, _subtype: str = "plain", _charset: str | None = None, *, policy: str | None = None
    ) -> None:
        charset = (_charset or ("us-ascii" if _text.isascii() else "utf-8")).lower()
        super().__init__("text", _subtype, policy=policy, charset=charset)
        self._encode_body(_text.encode(charset), "7bit" if charset in ("us-ascii", "ascii") else "base64")
