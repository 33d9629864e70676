"""The package of `urllib.parse`, `urllib.request` and `urllib.error`."""

__all__ = []
