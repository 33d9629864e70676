"""The older way to compose mail: a class for each kind of part."""

__all__ = []
