"""An address with its parts, for the address headers of an `EmailMessage`."""

from __future__ import annotations

from email.message import _Address

__all__ = ["Address"]


class Address(_Address):
    def __new__(
        cls, display_name: str = "", username: str = "", domain: str = "", addr_spec: str | None = None
    ) -> Address:
        if addr_spec is not None:
            if username or domain:
                raise TypeError("addrspec specified when username and/or domain also specified")
            username, _, domain = addr_spec.partition("@")
        if any(mark in display_name + username + domain for mark in "\r\n"):
            raise ValueError("invalid arguments; address parts cannot contain CR or LF")
        return super().__new__(cls, display_name, username, domain)
