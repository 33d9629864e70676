"""Conversions between bytes and ASCII. The functions are native."""

__all__ = ["Error"]


class Error(ValueError):
    """The text is not in the encoding that was asked for."""
