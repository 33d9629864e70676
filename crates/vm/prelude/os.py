"""Files, folders and variables, over the governed primitives."""

import os.path as path
from os.path import _WORKSPACE, _missing, _status, _text

import _host

__all__ = [
    "F_OK",
    "R_OK",
    "SEEK_CUR",
    "SEEK_END",
    "SEEK_SET",
    "W_OK",
    "X_OK",
    "DirEntry",
    "PathLike",
    "access",
    "altsep",
    "close",
    "cpu_count",
    "curdir",
    "environ",
    "error",
    "extsep",
    "fdopen",
    "fsdecode",
    "fsencode",
    "fspath",
    "fsync",
    "getcwd",
    "getenv",
    "linesep",
    "listdir",
    "lstat",
    "makedirs",
    "mkdir",
    "name",
    "pardir",
    "path",
    "pathsep",
    "remove",
    "removedirs",
    "rename",
    "renames",
    "replace",
    "rmdir",
    "scandir",
    "sep",
    "stat",
    "stat_result",
    "unlink",
    "urandom",
    "walk",
    "write",
]

name = "posix"
sep = "/"
altsep = None
extsep = "."
pathsep = ":"
linesep = "\n"
curdir = "."
pardir = ".."
error = OSError
F_OK, X_OK, W_OK, R_OK = 0, 1, 2, 4
SEEK_SET, SEEK_CUR, SEEK_END = 0, 1, 2

# Most functions here call a parameter `path`, which hides the module.
_paths = path
_KIND_BITS = {"file": 0o100000, "dir": 0o040000, "symlink": 0o120000, "other": 0}


class PathLike:
    @classmethod
    def __class_instancecheck__(cls, instance: object) -> bool:
        return hasattr(type(instance), "__fspath__") if cls is PathLike else cls in type(instance).__mro__

    def __class_getitem__(cls, item: object) -> type:
        return cls


def fspath(path: object) -> str | bytes:
    return path if isinstance(path, bytes) else _text(path)


def fsencode(filename: object) -> bytes:
    return filename if isinstance(filename, bytes) else _text(filename).encode()


def fsdecode(filename: object) -> str:
    return filename.decode() if isinstance(filename, bytes) else _text(filename)


def getcwd() -> str:
    return _WORKSPACE


def cpu_count() -> int:
    """A script computes on one."""
    return 1


def fdopen(fd: int, mode: str = "r", *args: object, **kwargs: object) -> object:
    from _files import path_behind

    return open(path_behind(fd, True), mode, *args, **kwargs)


def write(fd: int, data: bytes, /) -> int:
    from _files import path_behind

    append_file(path_behind(fd, False), b"" + data)
    return len(data)


def close(fd: int) -> None:
    from _files import path_behind

    path_behind(fd, True)


def fsync(fd: int) -> None:
    from _files import _flush_all

    _flush_all()


def urandom(size: int) -> bytes:
    import random

    return random.SystemRandom().randbytes(size)


def _named(path: object) -> str:
    """The primitives read an empty path as the workspace; to Python it names nothing."""
    path = _text(path)
    if not path:
        raise _missing(path)
    return path


class stat_result:
    def __init__(self, status: dict) -> None:
        self.st_mode = _KIND_BITS[status["kind"]] | status["mode"]
        self.st_size = status["size"]
        self.st_mtime = status["mtime"]
        self.st_atime = status["atime"]
        self.st_ctime = status["ctime"]
        self.st_mtime_ns = int(status["mtime"] * 1e9)

    def __repr__(self) -> str:
        return (
            f"os.stat_result(st_mode={self.st_mode}, st_size={self.st_size}, st_mtime={int(self.st_mtime)})"
        )


def stat(path: object, *, follow_symlinks: bool = True) -> stat_result:
    return stat_result(_status(path, follow_symlinks))


def lstat(path: object) -> stat_result:
    return stat_result(_status(path, False))


def access(path: object, mode: int) -> bool:
    """Whether the file's owner has these rights. The policy may still refuse a write."""
    status = stat_file(_text(path)) if _text(path) else None
    return status is not None and (status["mode"] >> 6) & mode == mode


def listdir(path: object = None) -> list[str]:
    return list_dir("." if path is None else _named(path))


class DirEntry(PathLike):
    def __init__(self, folder: str, name: str, kind: str, is_link: bool) -> None:
        self.name = name
        self.path = _paths.join(folder, name)
        self._kind = kind
        self._is_link = is_link

    def __fspath__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._kind == "dir" and (follow_symlinks or not self._is_link)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._kind == "file" and (follow_symlinks or not self._is_link)

    def is_symlink(self) -> bool:
        return self._is_link

    def stat(self, *, follow_symlinks: bool = True) -> stat_result:
        return stat_result(_status(self.path, follow_symlinks))


class ScandirIterator:
    def __init__(self, entries: list[DirEntry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> "ScandirIterator":
        return self

    def __next__(self) -> DirEntry:
        return next(self._entries)

    def __enter__(self) -> "ScandirIterator":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())


def scandir(path: object = None) -> ScandirIterator:
    folder = "." if path is None else _named(path)
    return ScandirIterator([DirEntry(folder, *entry) for entry in _host.scan_dir(folder)])


def walk(top: object, topdown: bool = True, onerror: object = None, followlinks: bool = False) -> object:
    # Holds folders to enter and, when walking bottom-up, results that wait for their subfolders.
    pending = [_text(top)]
    while pending:
        folder = pending.pop()
        if isinstance(folder, tuple):
            yield folder
            continue
        try:
            entries = _host.scan_dir(_named(folder))
        except (FileNotFoundError, NotADirectoryError) as failure:
            if onerror is not None:
                onerror(failure)
            continue
        folders = [name for name, kind, _ in entries if kind == "dir"]
        result = (folder, folders, [name for name, kind, _ in entries if kind != "dir"])
        if topdown:
            yield result
        else:
            pending.append(result)
        links = () if followlinks else {name for name, _, is_link in entries if is_link}
        pending.extend([_paths.join(folder, name) for name in reversed(folders) if name not in links])


def _check_mode(mode: int) -> None:
    if mode not in (0o777, 0o775, 0o755):
        raise ValueError("a script can't set a folder's permissions; leave out `mode`")


def mkdir(path: object, mode: int = 0o777) -> None:
    _check_mode(mode)
    make_dir(_named(path), parents=False, exist_ok=False)


def makedirs(name: object, mode: int = 0o777, exist_ok: bool = False) -> None:
    _check_mode(mode)
    make_dir(_named(name), parents=True, exist_ok=exist_ok)


def remove(path: object) -> None:
    remove_file(_named(path))


def rmdir(path: object) -> None:
    remove_dir(_named(path))


def _prune(folder: str) -> None:
    """Remove `folder` and each folder above it, for as long as they are empty."""
    while _paths.abspath(folder) != _WORKSPACE and not list_dir(folder):
        remove_dir(folder)
        folder = _paths.dirname(folder)


def removedirs(name: object) -> None:
    rmdir(name)
    _prune(_paths.dirname(_paths.normpath(name)))


def rename(src: object, dst: object) -> None:
    try:
        rename_file(_named(src), _named(dst))
    except OSError as error:
        if _paths._respell(error, _text(src)):
            error.filename2 = _text(dst)
        raise


def renames(old: object, new: object) -> None:
    if folder := _paths.dirname(new):
        makedirs(folder, exist_ok=True)
    rename(old, new)
    _prune(_paths.dirname(_paths.normpath(old)))


unlink = remove
replace = rename


class _Environ:
    """The host's variables, each asked for by name, under what the script itself has set."""

    def __init__(self) -> None:
        # None marks a variable that the script has deleted.
        self._own = {}

    def __repr__(self) -> str:
        return f"environ({self._set_by_script()!r})"

    def get(self, key: str, default: object = None) -> object:
        _check_str(key)
        if key not in self._own:
            return env_get(key, default)
        return default if self._own[key] is None else self._own[key]

    def __getitem__(self, key: str) -> str:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __setitem__(self, key: str, value: str) -> None:
        _check_str(key)
        _check_str(value)
        self._own[key] = value

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def pop(self, key: str, *default: object) -> object:
        value = self.get(key, *default) if default else self[key]
        self._own[key] = None
        return value

    def setdefault(self, key: str, value: str) -> str:
        if key not in self:
            self[key] = value
        return self[key]

    def update(self, other: object = (), **more: str) -> None:
        for key, value in dict(other, **more).items():
            self[key] = value

    def keys(self) -> list[str]:
        """Only the variables that the policy grants are listed."""
        names = dict.fromkeys(_host.env_names(), "") | self._own
        return [key for key, value in names.items() if value is not None]

    def __iter__(self) -> object:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.keys())

    def values(self) -> list[str]:
        return [self[key] for key in self.keys()]

    def items(self) -> list[tuple[str, str]]:
        return [(key, self[key]) for key in self.keys()]

    def copy(self) -> dict[str, str]:
        return dict(self.items())

    def _set_by_script(self) -> dict[str, str]:
        return {key: value for key, value in self._own.items() if value is not None}


def _check_str(value: object) -> None:
    if not isinstance(value, str):
        raise TypeError(f"str expected, not {type(value).__name__}")


environ = _Environ()


def getenv(key: str, default: object = None) -> object:
    return environ.get(key, default)
