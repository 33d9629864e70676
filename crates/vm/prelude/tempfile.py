"""Temporary files and folders. They are in the run's own memory, whatever `dir` says, and need no grant."""

from __future__ import annotations

import _files
import _scratch

__all__ = [
    "NamedTemporaryFile",
    "SpooledTemporaryFile",
    "TemporaryDirectory",
    "TemporaryFile",
    "gettempdir",
    "gettempprefix",
    "mkdtemp",
    "mkstemp",
]

_made = 0


def gettempdir() -> str:
    return _scratch.FOLDER


def gettempprefix() -> str:
    return "tmp"


def _count() -> int:
    global _made
    _made += 1
    return _made


def _new_path(suffix: str | None, prefix: str | None, folder: object) -> str:
    """No one else can make a name here, so it need not be hard to guess."""
    name = f"{'tmp' if prefix is None else prefix}{_count():08x}{suffix or ''}"
    if "/" in name:
        raise ValueError("the prefix and the suffix of a temporary name can't hold a slash")
    folder = "" if folder is None else _files.fspath(folder).rstrip("/")
    is_ours = _scratch._is_inside(folder) and ".." not in folder.split("/")
    return f"{folder if is_ours else _scratch.FOLDER}/{name}"


def mkdtemp(suffix: str | None = None, prefix: str | None = None, dir: object = None) -> str:
    path = _new_path(suffix, prefix, dir)
    _scratch.make_dir(path, False, False)
    return path


def _new_file(suffix: str | None, prefix: str | None, folder: object) -> str:
    path = _new_path(suffix, prefix, folder)
    _scratch.write_file(path, b"")
    return path


def mkstemp(
    suffix: str | None = None, prefix: str | None = None, dir: object = None, text: bool = False
) -> tuple[int, str]:
    path = _new_file(suffix, prefix, dir)
    return _files.new_descriptor(path), path


class TemporaryDirectory:
    def __init__(
        self,
        suffix: str | None = None,
        prefix: str | None = None,
        dir: object = None,
        ignore_cleanup_errors: bool = False,
        *,
        delete: bool = True,
    ) -> None:
        self.name = mkdtemp(suffix, prefix, dir)
        self._delete = delete

    def __repr__(self) -> str:
        return f"<TemporaryDirectory {self.name!r}>"

    def __enter__(self) -> str:
        return self.name

    def __exit__(self, *exception: object) -> None:
        if self._delete:
            self.cleanup()

    def cleanup(self) -> None:
        _files._flush_all()
        _scratch.discard(self.name)


class _TemporaryFileWrapper:
    """An open file that may be deleted when it is closed, or when its `with` ends."""

    def __init__(self, file: object, name: str, delete: bool, delete_on_close: bool) -> None:
        self.file, self.name, self.delete = file, name, delete
        self._delete_on_close = delete_on_close

    def __getattr__(self, name: str) -> object:
        return getattr(self.file, name)

    def __iter__(self) -> object:
        return iter(self.file)

    def __enter__(self) -> _TemporaryFileWrapper:
        return self

    def __exit__(self, *exception: object) -> None:
        self._delete_on_close = True
        self.close()

    def close(self) -> None:
        self.file.close()
        if self.delete and self._delete_on_close:
            _scratch.discard(self.name)


def NamedTemporaryFile(
    mode: str = "w+b",
    buffering: int = -1,
    encoding: str | None = None,
    newline: str | None = None,
    suffix: str | None = None,
    prefix: str | None = None,
    dir: object = None,
    delete: bool = True,
    *,
    errors: str | None = None,
    delete_on_close: bool = True,
) -> _TemporaryFileWrapper:
    path = _new_file(suffix, prefix, dir)
    file = _files.open(path, mode.replace("x", "w"), buffering, encoding, errors, newline)
    return _TemporaryFileWrapper(file, path, delete, delete_on_close)


def TemporaryFile(mode: str = "w+b", *args: object, **options: object) -> _TemporaryFileWrapper:
    return NamedTemporaryFile(mode, *args, **options)


def SpooledTemporaryFile(max_size: int = 0, *args: object, **options: object) -> _TemporaryFileWrapper:
    return NamedTemporaryFile(*args, **options)
