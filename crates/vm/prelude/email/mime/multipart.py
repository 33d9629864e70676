"""A part that holds others."""

from __future__ import annotations

from email.mime.base import MIMEBase

__all__ = ["MIMEMultipart"]


class MIMEMultipart(MIMEBase):
    def __init__(
        self,
        _subtype: str = "mixed",
        boundary: str | None = None,
        _subparts: list | None = None,
        **_params: str,
    ) -> None:
        super().__init__("multipart", _subtype, **_params)
        self._payload = list(_subparts or ())
        if boundary:
            self.set_boundary(boundary)
