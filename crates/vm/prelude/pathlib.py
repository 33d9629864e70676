"""Paths as objects. A `PurePath` only computes; a `Path` also asks for files."""

import os
from os.path import _WORKSPACE, _kind, _names, _root, _text, expanduser, join, realpath, samefile

__all__ = ["Path", "PosixPath", "PurePath", "PurePosixPath"]


class PurePath(os.PathLike):
    def __new__(cls, *segments: object) -> "PurePath":
        return object.__new__(PurePosixPath if cls is PurePath else PosixPath if cls is Path else cls)

    def __init__(self, *segments: object) -> None:
        text = _text(segments[0]) if len(segments) == 1 else join("", *[_text(part) for part in segments])
        self._set(_root(text), tuple(_names(text)))

    def _set(self, root: str, names: tuple) -> None:
        self._root = root
        self._names = names
        self._text = root + "/".join(names) or "."

    def _with(self, root: str, names: tuple) -> "PurePath":
        path = object.__new__(type(self))
        path._set(root, names)
        return path

    def __str__(self) -> str:
        return self._text

    __fspath__ = as_posix = __str__

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._text!r})"

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, PurePath) else NotImplemented

    def __lt__(self, other: object) -> bool:
        return self.parts < other.parts if isinstance(other, PurePath) else NotImplemented

    def __le__(self, other: object) -> bool:
        return self.parts <= other.parts if isinstance(other, PurePath) else NotImplemented

    def __gt__(self, other: object) -> bool:
        return self.parts > other.parts if isinstance(other, PurePath) else NotImplemented

    def __ge__(self, other: object) -> bool:
        return self.parts >= other.parts if isinstance(other, PurePath) else NotImplemented

    def __truediv__(self, other: object) -> "PurePath":
        if not isinstance(other, str):
            if not hasattr(other, "__fspath__"):
                return NotImplemented
            other = other.__fspath__()
        if other.startswith("/"):
            return self._with(_root(other), tuple(_names(other)))
        return self._with(self._root, self._names + tuple(_names(other)))

    def __rtruediv__(self, other: object) -> "PurePath":
        return type(self)(other, self) if isinstance(other, str) else NotImplemented

    def joinpath(self, *segments: object) -> "PurePath":
        return type(self)(self, *segments)

    drive = ""

    @property
    def root(self) -> str:
        return self._root

    anchor = root

    @property
    def parts(self) -> tuple:
        return (self._root, *self._names) if self._root else self._names

    @property
    def name(self) -> str:
        return self._names[-1] if self._names else ""

    @property
    def suffix(self) -> str:
        stem, dot, extension = self.name.rpartition(".")
        return dot + extension if stem and extension else ""

    @property
    def suffixes(self) -> list[str]:
        name = self.name
        return [] if name.endswith(".") else ["." + part for part in name.lstrip(".").split(".")[1:]]

    @property
    def stem(self) -> str:
        return self.name.removesuffix(self.suffix)

    @property
    def parent(self) -> "PurePath":
        return self._with(self._root, self._names[:-1])

    @property
    def parents(self) -> tuple:
        return tuple(
            [self._with(self._root, self._names[:count]) for count in reversed(range(len(self._names)))]
        )

    def is_absolute(self) -> bool:
        return bool(self._root)

    def is_reserved(self) -> bool:
        return False

    def as_uri(self) -> str:
        from urllib.parse import quote

        if not self._root:
            raise ValueError("relative path can't be expressed as a file URI")
        return "file://" + quote(self._text)

    def with_name(self, name: str) -> "PurePath":
        if not self._names:
            raise ValueError(f"{self!r} has an empty name")
        if name in ("", ".") or "/" in name:
            raise ValueError(f"Invalid name {name!r}")
        return self._with(self._root, (*self._names[:-1], name))

    def with_stem(self, stem: str) -> "PurePath":
        return self.with_name(stem + self.suffix)

    def with_suffix(self, suffix: str) -> "PurePath":
        if suffix == "." or "/" in suffix or suffix[:1] not in ("", "."):
            raise ValueError(f"Invalid suffix {suffix!r}")
        return self.with_name(self.stem + suffix)

    def is_relative_to(self, *other: object) -> bool:
        base = PurePosixPath(*other)
        return base._root == self._root and self._names[: len(base._names)] == base._names

    def relative_to(self, *other: object, walk_up: bool = False) -> "PurePath":
        base = PurePosixPath(*other)
        for steps, above in enumerate((base, *base.parents) if walk_up else (base,)):
            if self.is_relative_to(above):
                return self._with("", ("..",) * steps + self._names[len(above._names) :])
            if walk_up and above.name == "..":
                raise ValueError(f"'..' segment in {base._text!r} cannot be walked")
        raise ValueError(
            f"{self._text!r} is not in the subpath of {base._text if base.parts else ''!r}"
            " OR one path is relative and the other is absolute."
        )

    def full_match(self, pattern: object) -> bool:
        from fnmatch import fnmatchcase

        # The numbers of parts that the pattern so far can account for.
        wanted, parts, reached = PurePosixPath(pattern).parts, self.parts, [0]
        for number, glob in enumerate(wanted, 1):
            if glob == "**" and reached:
                reached = range(min(reached) + (number == len(wanted) > 1), len(parts) + 1)
            else:
                fitting = [at for at in reached if at < len(parts) and (parts[at] == "/") == (glob == "/")]
                reached = [at + 1 for at in fitting if fnmatchcase(parts[at], glob)]
        return len(parts) in reached

    def match(self, path_pattern: object) -> bool:
        from fnmatch import fnmatchcase

        pattern = PurePosixPath(path_pattern)
        wanted, parts = pattern.parts, self.parts
        if not wanted:
            raise ValueError("empty pattern")
        if len(wanted) > len(parts) or (pattern._root and len(wanted) != len(parts)):
            return False
        return all(fnmatchcase(part, glob) for part, glob in zip(parts[-len(wanted) :], wanted, strict=True))


class PurePosixPath(PurePath):
    pass


# These two are apart from their callers, where a branch on the data would put its labels on the path.
def _expect_bytes(data: object) -> None:
    if isinstance(data, str):
        raise TypeError("memoryview: a bytes-like object is required, not 'str'")


def _expect_text(data: object) -> None:
    if not isinstance(data, str):
        raise TypeError(f"data must be str, not {type(data).__name__}")


class Path(PurePath):
    @classmethod
    def cwd(cls) -> "Path":
        return cls(_WORKSPACE)

    home = cwd

    def absolute(self) -> "Path":
        return type(self)(_WORKSPACE, self)

    def resolve(self, strict: bool = False) -> "Path":
        return type(self)(realpath(self._text, strict=strict))

    def expanduser(self) -> "Path":
        return type(self)(expanduser(self._text))

    def exists(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.exists(self._text) if follow_symlinks else os.path.lexists(self._text)

    def is_file(self) -> bool:
        return _kind(self._text) == "file"

    def is_dir(self) -> bool:
        return _kind(self._text) == "dir"

    def is_symlink(self) -> bool:
        return _kind(self._text, False) == "symlink"

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self._text, follow_symlinks=follow_symlinks)

    def lstat(self) -> os.stat_result:
        return os.lstat(self._text)

    def samefile(self, other_path: object) -> bool:
        return samefile(self._text, other_path)

    def open(
        self,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
    ) -> object:
        return open(self._text, mode, buffering, encoding, errors, newline)

    def read_bytes(self) -> bytes:
        content = read_bytes(self._text, _unless_large=True)
        return open(self._text, "rb").read() if isinstance(content, dict) else content

    def read_text(
        self, encoding: str | None = None, errors: str | None = None, newline: str | None = None
    ) -> str:
        text = Path.read_bytes(self).decode(encoding or "utf-8", errors or "strict")
        return text.replace("\r\n", "\n").replace("\r", "\n") if newline is None else text

    def write_bytes(self, data: bytes) -> int:
        _expect_bytes(data)
        with open(self._text, "wb") as file:
            return file.write(data)

    def write_text(
        self, data: str, encoding: str | None = None, errors: str | None = None, newline: str | None = None
    ) -> int:
        _expect_text(data)
        with open(self._text, "w", -1, encoding, errors, newline) as file:
            return file.write(data)

    def touch(self, mode: int = 0o666, exist_ok: bool = True) -> None:
        if mode not in (0o666, 0o664, 0o644):
            raise ValueError("a script can't set a file's permissions; leave out `mode`")
        open(self._text, "ab" if exist_ok else "xb").close()

    def mkdir(self, mode: int = 0o777, parents: bool = False, exist_ok: bool = False) -> None:
        os._check_mode(mode)
        make_dir(self._text, parents=parents, exist_ok=exist_ok)

    def rmdir(self) -> None:
        remove_dir(self._text)

    def unlink(self, missing_ok: bool = False) -> None:
        try:
            remove_file(self._text)
        except FileNotFoundError:
            if not missing_ok:
                raise

    def rename(self, target: object) -> "Path":
        os.rename(self._text, target)
        return type(self)(target)

    replace = rename

    def iterdir(self) -> object:
        for name in list_dir(self._text):
            yield self._with(self._root, (*self._names, name))

    def glob(self, pattern: object) -> object:
        from glob import _Search

        pattern = _text(pattern)
        if not _names(pattern):
            raise ValueError(f"Unacceptable pattern: {pattern!r}")
        if pattern.startswith("/"):
            raise NotImplementedError("Non-relative patterns are unsupported")
        if any("**" in part and part != "**" for part in pattern.split("/")):
            raise ValueError("Invalid pattern: '**' can only be an entire path component")
        # Here a closing `**` stands for folders alone.
        found = _Search(self._text, True, True).run(pattern + "/" if pattern.endswith("**") else pattern)
        yield from {self / path: None for path in found}

    def rglob(self, pattern: object) -> object:
        return self.glob(join("**", pattern))

    def walk(self, top_down: bool = True, on_error: object = None, follow_symlinks: bool = False) -> object:
        for folder, folders, files in os.walk(self._text, top_down, on_error, follow_symlinks):
            yield type(self)(folder), folders, files


class PosixPath(Path, PurePosixPath):
    pass
