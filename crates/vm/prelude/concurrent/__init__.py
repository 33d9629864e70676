"""Only `concurrent.futures`."""

__all__ = []
