"""The folder of `tempfile`, in the run's own memory. The file builtins come here for a path that is in it.

Each function has a builtin's name. It gets the normal form of the path, then always two more arguments.
"""

from __future__ import annotations

__all__ = []

FOLDER = "/tmp/tidegate-memory"

_ERRORS = {
    2: (FileNotFoundError, "No such file or directory"),
    16: (OSError, "Device or resource busy"),
    17: (FileExistsError, "File exists"),
    18: (OSError, "Invalid cross-device link"),
    20: (NotADirectoryError, "Not a directory"),
    21: (IsADirectoryError, "Is a directory"),
    22: (OSError, "Invalid argument"),
    39: (OSError, "Directory not empty"),
}

# A folder is a dict of its entries, and a file is a list of the pieces of its content.
_root = {}


def _error(number: int, path: str) -> OSError:
    kind, reason = _ERRORS[number]
    return kind(number, reason, path)


def _is_inside(path: str) -> bool:
    return (path + "/").startswith(FOLDER + "/")


def _find(path: str) -> dict | list | None:
    entry = _root
    for name in path[len(FOLDER) :].split("/")[1:]:
        entry = entry.get(name) if isinstance(entry, dict) else None
    return entry


def _folder(path: str, asked: str) -> dict:
    entry = _find(path)
    if not isinstance(entry, dict):
        raise _error(2 if entry is None else 20, asked)
    return entry


def _file(path: str) -> list:
    entry = _find(path)
    if not isinstance(entry, list):
        raise _error(2 if entry is None else 21, path)
    return entry


def _place(path: str) -> tuple[dict, str]:
    """The folder that holds `path`, and its name there."""
    if path == FOLDER:
        raise _error(16, path)
    above, _, name = path.rpartition("/")
    return _folder(above, path), name


def read_bytes(path: str, start: int | None = None, *_: object) -> bytes:
    pieces = _file(path)
    if len(pieces) != 1:
        pieces[:] = [b"".join(pieces)]
    return pieces[0] if start is None else pieces[0][start : start + (1 << 22)]


def read_file(path: str, *_: object) -> str:
    return read_bytes(path).decode()


def hash_file(path: str, *_: object) -> str:
    from hashlib import sha256

    return sha256(read_bytes(path)).hexdigest()


def list_dir(path: str, *_: object) -> list[str]:
    return sorted(_folder(path, path))


def scan_dir(path: str, *_: object) -> list[list]:
    entries = _folder(path, path)
    return [[name, "dir" if isinstance(entries[name], dict) else "file", False] for name in sorted(entries)]


def path_exists(path: str, *_: object) -> bool:
    return _find(path) is not None


def stat_file(path: str, *_: object) -> dict | None:
    """The times are zero, since reading the clock is a request."""
    entry = _find(path)
    if entry is None:
        return None
    kind, mode, size = ("dir", 0o700, 0) if isinstance(entry, dict) else ("file", 0o600, sum(map(len, entry)))
    return {"kind": kind, "size": size, "mode": mode, "mtime": 0.0, "atime": 0.0, "ctime": 0.0, "path": path}


def open_write(path: str, mode: str, *_: object) -> int:
    entry = _find(path)
    if isinstance(entry, dict) or (mode == "x" and entry is not None):
        raise _error(17 if mode == "x" else 21, path)
    _place(path)
    return sum(map(len, entry or ()))


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else bytes(content)


def write_file(path: str, content: str | bytes, *_: object) -> None:
    open_write(path, "w")
    folder, name = _place(path)
    folder[name] = [_as_bytes(content)]


def append_file(path: str, content: str | bytes, *_: object) -> None:
    if not isinstance(_find(path), list):
        write_file(path, b"")
    _file(path).append(_as_bytes(content))


def make_dir(path: str, parents: bool | None, exist_ok: bool | None) -> None:
    entry = _find(path)
    if entry is None:
        if parents is None or parents:
            make_dir(path.rpartition("/")[0], True, True)
        folder, name = _place(path)
        folder[name] = {}
    elif isinstance(entry, list) or not (exist_ok is None or exist_ok):
        raise _error(17, path)


def remove_file(path: str, *_: object) -> None:
    _file(path)
    discard(path)


def remove_dir(path: str, *_: object) -> None:
    if _folder(path, path):
        raise _error(39, path)
    discard(path)


def discard(path: str) -> None:
    """Remove whatever is at `path`."""
    if _find(path) is not None:
        folder, name = _place(path)
        del folder[name]


def rename_file(path: str, destination: str, *_: object) -> None:
    if not _is_inside(path):
        raise _error(18, path)
    entry = _find(path)
    if entry is None:
        raise _error(2, path)
    if not _is_inside(destination):
        _write_out(path, destination)
    elif destination != path:
        there = _find(destination)
        if destination.startswith(path + "/"):
            raise _error(22, path)
        if there is not None and (type(there) is not type(entry) or (isinstance(there, dict) and there)):
            raise _error(20 if isinstance(there, list) else 21 if isinstance(entry, list) else 39, path)
        folder, name = _place(destination)
        folder[name] = entry
    if destination != path:
        discard(path)


def _write_out(path: str, destination: str) -> None:
    """Copy to a real path, by governed writes."""
    import shutil

    (shutil.copytree if isinstance(_find(path), dict) else shutil.copyfile)(path, destination)
