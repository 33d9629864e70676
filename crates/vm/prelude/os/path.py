"""Paths as POSIX strings. Only the functions that look at a file ask the policy."""

import _host

__all__ = [
    "abspath",
    "altsep",
    "basename",
    "commonpath",
    "commonprefix",
    "curdir",
    "dirname",
    "exists",
    "expanduser",
    "expandvars",
    "extsep",
    "getatime",
    "getctime",
    "getmtime",
    "getsize",
    "isabs",
    "isdir",
    "isfile",
    "islink",
    "join",
    "lexists",
    "normcase",
    "normpath",
    "pardir",
    "pathsep",
    "realpath",
    "relpath",
    "samefile",
    "sep",
    "split",
    "splitdrive",
    "splitext",
]

sep = "/"
altsep = None
extsep = "."
pathsep = ":"
curdir = "."
pardir = ".."

# Where scripts and child processes see the workspace. Its place on the host is not theirs to know.
_WORKSPACE = "/workspace"


def _text(path: object) -> str:
    if isinstance(path, str):
        return path
    if hasattr(path, "__fspath__"):
        return path.__fspath__()
    if isinstance(path, bytes):
        raise TypeError("paths are str here; decode the bytes first")
    raise TypeError(f"expected str, bytes or os.PathLike object, not {type(path).__name__}")


def _missing(path: str) -> OSError:
    return FileNotFoundError(2, "No such file or directory", path)


def _respell(error: OSError, path: str) -> bool:
    """If `error` is about `path`, name it as the script did, and not in its normal form."""
    is_about = error.filename is not None and abspath(error.filename) == abspath(path)
    if is_about:
        error.filename = path
    return is_about


def _status(path: object, follow: bool = True) -> dict:
    path = _text(path)
    status = stat_file(path, follow) if path else None
    if status is None:
        raise _missing(path)
    return status


def _kind(path: object, follow: bool = True) -> str | None:
    path = _text(path)
    status = stat_file(path, follow) if path and "\0" not in path else None
    return None if status is None else status["kind"]


def _entries(folder: str) -> list:
    """Each entry as (name, kind, whether it is a link); none where `folder` is no folder."""
    try:
        return _host.scan_dir(folder or ".")
    except (FileNotFoundError, NotADirectoryError):
        return []


def join(path: object, *paths: object) -> str:
    joined = _text(path)
    for part in paths:
        if not isinstance(part, str):
            if not hasattr(part, "__fspath__"):
                kind = type(part).__name__
                raise TypeError(f"join() argument must be str, bytes, or os.PathLike object, not '{kind}'")
            part = part.__fspath__()
        if part.startswith("/") or not joined:
            joined = part
        else:
            joined = joined + part if joined.endswith("/") else f"{joined}/{part}"
    return joined


def split(p: object) -> tuple[str, str]:
    head, slash, tail = _text(p).rpartition("/")
    return head.rstrip("/") or head + slash, tail


def basename(p: object) -> str:
    return _text(p).rpartition("/")[2]


def dirname(p: object) -> str:
    return split(p)[0]


def splitext(p: object) -> tuple[str, str]:
    path = _text(p)
    _, dot, extension = basename(path).lstrip(".").rpartition(".")
    return (path[: -len(extension) - 1], dot + extension) if dot else (path, "")


def splitdrive(p: object) -> tuple[str, str]:
    return "", _text(p)


def normcase(s: object) -> str:
    return _text(s)


def isabs(s: object) -> bool:
    return _text(s).startswith("/")


def _root(path: str) -> str:
    # POSIX lets exactly two leading slashes mean something else than one.
    slashes = len(path) - len(path.lstrip("/"))
    return "//" if slashes == 2 else "/" if slashes else ""


def _names(path: str) -> list[str]:
    return [name for name in path.split("/") if name and name != "."]


def normpath(path: object) -> str:
    path = _text(path)
    root = _root(path)
    kept = []
    for name in _names(path):
        if name == ".." and kept and kept[-1] != "..":
            kept.pop()
        elif name != ".." or not root:
            kept.append(name)
    return root + "/".join(kept) or "."


def abspath(path: object) -> str:
    return normpath(join(_WORKSPACE, _text(path)))


def realpath(filename: object, *, strict: bool = False) -> str:
    path = abspath(filename)
    if strict:
        return abspath(_status(path)["path"])
    absent = []
    while path.startswith(_WORKSPACE + "/"):
        if (status := stat_file(path)) is not None:
            path = abspath(status["path"])
            break
        path, name = split(path)
        absent.append(name)
    return join(path, *reversed(absent))


def _shared(first: object, second: object) -> int:
    """The length of the prefix that two sequences share."""
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count


def relpath(path: object, start: object = None) -> str:
    if not _text(path):
        raise ValueError("no path specified")
    names, origin = _names(abspath(path)), _names(abspath("." if start is None else start))
    shared = _shared(names, origin)
    return "/".join([".."] * (len(origin) - shared) + names[shared:]) or "."


def commonprefix(m: object) -> object:
    items = [item if isinstance(item, (list, tuple)) else _text(item) for item in m]
    if not items:
        return ""
    least = min(items)
    return least[: _shared(least, max(items))]


def commonpath(paths: object) -> str:
    paths = [_text(path) for path in paths]
    if not paths:
        raise ValueError("commonpath() arg is an empty sequence")
    if len({isabs(path) for path in paths}) > 1:
        raise ValueError("Can't mix absolute and relative paths")
    return ("/" if isabs(paths[0]) else "") + "/".join(commonprefix([_names(path) for path in paths]))


def expanduser(path: object) -> str:
    """A script's home is the workspace."""
    path = _text(path)
    return _WORKSPACE + path[1:] if path == "~" or path.startswith("~/") else path


def expandvars(path: object) -> str:
    import os
    import re

    def value(found: object) -> str:
        return os.environ.get(found[1] or found[2], found[0])

    return re.sub(r"\$(?:([A-Za-z0-9_]+)|\{([^}]+)\})", value, _text(path))


def exists(path: object) -> bool:
    path = _text(path)
    return bool(path) and "\0" not in path and path_exists(path)


def lexists(path: object) -> bool:
    return _kind(path, False) is not None


def isfile(path: object) -> bool:
    return _kind(path) == "file"


def isdir(s: object) -> bool:
    return _kind(s) == "dir"


def islink(path: object) -> bool:
    return _kind(path, False) == "symlink"


def getsize(filename: object) -> int:
    return _status(filename)["size"]


def getmtime(filename: object) -> float:
    return _status(filename)["mtime"]


def getatime(filename: object) -> float:
    return _status(filename)["atime"]


def getctime(filename: object) -> float:
    return _status(filename)["ctime"]


def samefile(f1: object, f2: object) -> bool:
    return _status(f1)["path"] == _status(f2)["path"]
