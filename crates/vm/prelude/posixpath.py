"""The functions of `os.path` that only work on text, as for the paths of URLs."""

from os.path import basename, commonpath, dirname, isabs, join, normpath, relpath, sep, split, splitext

__all__ = [
    "basename",
    "commonpath",
    "dirname",
    "isabs",
    "join",
    "normpath",
    "relpath",
    "sep",
    "split",
    "splitext",
]
