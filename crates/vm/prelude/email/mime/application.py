"""A part that is a file of any kind."""

from __future__ import annotations

from email.mime.base import MIMEBase

__all__ = ["MIMEApplication"]


class MIMEApplication(MIMEBase):
    def __init__(self, _data: bytes | str, _subtype: str = "octet-stream", **_params: str) -> None:
        super().__init__("application", _subtype, **_params)
        self._encode_body(_data.encode() if isinstance(_data, str) else _data, "base64")
