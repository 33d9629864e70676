"""Copying, moving and removing trees. Each file is a request of its own."""

import os
from os.path import _kind, _text, abspath, basename, join

import _host

__all__ = [
    "Error",
    "ReadError",
    "SameFileError",
    "copy",
    "copy2",
    "copyfile",
    "copyfileobj",
    "copytree",
    "get_terminal_size",
    "ignore_patterns",
    "make_archive",
    "move",
    "rmtree",
    "unpack_archive",
]

_CROSS_DEVICE = 18
_ARCHIVE_SUFFIXES = {"zip": (".zip",), "tar": (".tar",), "gztar": (".tar.gz", ".tgz")}


class Error(OSError):
    pass


class SameFileError(Error):
    pass


class ReadError(OSError):
    pass


def copyfileobj(fsrc: object, fdst: object, length: int = 0) -> None:
    while block := fsrc.read(length or 65536):
        fdst.write(block)


def copyfile(src: object, dst: object) -> object:
    if abspath(src) == abspath(dst):
        raise SameFileError(f"{src!r} and {dst!r} are the same file")
    with open(src, "rb") as source, open(dst, "wb") as file:
        copyfileobj(source, file, 1 << 20)
    return dst


def _is_folder(target: object) -> bool:
    """Asked as a write, so that a place that may be written and not read can receive a file."""
    try:
        _host.open_write(os._named(target), "a")
    except IsADirectoryError:
        return True
    return False


def copy(src: object, dst: object) -> object:
    return copyfile(src, join(dst, basename(src)) if _is_folder(dst) else dst)


copy2 = copy


def ignore_patterns(*patterns: str) -> object:
    import fnmatch

    def ignored(folder: str, names: list[str]) -> set[str]:
        return {name for pattern in patterns for name in fnmatch.filter(names, pattern)}

    return ignored


def copytree(
    src: object,
    dst: object,
    *,
    ignore: object = None,
    copy_function: object = copy2,
    dirs_exist_ok: bool = False,
) -> object:
    entries = _host.scan_dir(os._named(src))
    skipped = () if ignore is None else ignore(_text(src), [entry[0] for entry in entries])
    os.makedirs(dst, exist_ok=dirs_exist_ok)
    for name, kind, _ in entries:
        if name in skipped:
            continue
        source, target = join(src, name), join(dst, name)
        if kind == "dir":
            copytree(source, target, ignore=ignore, copy_function=copy_function, dirs_exist_ok=dirs_exist_ok)
        else:
            (copyfile if copy_function is copy else copy_function)(source, target)
    return dst


def rmtree(
    path: object, ignore_errors: bool = False, onerror: object = None, *, onexc: object = None
) -> None:
    def attempt(function: object, target: str) -> object:
        try:
            return function(target)
        except PermissionError:
            raise
        except OSError as failure:
            if ignore_errors:
                return None
            if onexc is not None:
                onexc(function, target, failure)
            elif onerror is not None:
                onerror(function, target, (type(failure), failure, None))
            else:
                raise
        return None

    def remove_tree(folder: str) -> None:
        entries = attempt(os.scandir, folder)
        if entries is None:
            return
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                remove_tree(entry.path)
            else:
                attempt(os.unlink, entry.path)
        attempt(os.rmdir, folder)

    if _kind(path, False) == "symlink":
        attempt(_refuse_link, _text(path))
    else:
        remove_tree(_text(path))


def _refuse_link(path: str) -> None:
    raise OSError("Cannot call rmtree on a symbolic link")


def move(src: object, dst: object, copy_function: object = copy2) -> object:
    if _is_folder(dst):
        dst = join(dst, basename(_text(src).rstrip("/")))
        if os.path.lexists(dst):
            raise Error(f"Destination path '{dst}' already exists")
    try:
        os.rename(src, dst)
    except OSError as failure:
        if failure.errno != _CROSS_DEVICE:
            raise
        if os.path.isdir(src):
            copytree(src, dst, copy_function=copy_function)
            rmtree(src)
        else:
            copy_function(src, dst)
            os.remove(src)
    return dst


def make_archive(base_name: object, format: str, root_dir: object = None, base_dir: object = None) -> str:
    if format not in _ARCHIVE_SUFFIXES:
        raise ValueError(f"unknown archive format {format!r}: use zip, tar or gztar")
    name, inner = _text(base_name) + _ARCHIVE_SUFFIXES[format][0], _text(base_dir or ".")
    root = _text(root_dir or ".")
    if folder := os.path.dirname(name):
        os.makedirs(folder, exist_ok=True)
    if format == "zip":
        _zip_tree(name, root, inner)
    else:
        import tarfile

        with tarfile.open(name, "w:gz" if format == "gztar" else "w") as archive:
            archive.add(join(root, inner), inner)
    return name if root_dir is None else abspath(name)


def _zip_tree(name: str, root: str, inner: str) -> None:
    import zipfile

    paths = [] if os.path.normpath(inner) == "." else [join(root, inner)]
    for folder, folders, files in os.walk(join(root, inner)):
        paths += [join(folder, entry) for entry in folders + files]
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in paths:
            if abspath(path) != abspath(name):
                archive.write(path, os.path.relpath(path, root))


def unpack_archive(
    filename: object, extract_dir: object = None, format: str | None = None, *, filter: object = None
) -> None:
    import tarfile
    import zipfile

    fitting = [kind for kind, suffixes in _ARCHIVE_SUFFIXES.items() if _text(filename).endswith(suffixes)]
    if format is None and not fitting:
        raise ReadError(f"Unknown archive format {_text(filename)!r}")
    if format is not None and format not in _ARCHIVE_SUFFIXES:
        raise ValueError(f"Unknown unpack format {format!r}")
    try:
        if (format or fitting[0]) == "zip":
            with zipfile.ZipFile(filename) as archive:
                archive.extractall(extract_dir)
        else:
            with tarfile.open(filename) as archive:
                archive.extractall(extract_dir or ".", filter=filter)
    except (zipfile.BadZipFile, tarfile.ReadError) as error:
        raise ReadError(f"{_text(filename)} can't be unpacked: {error}") from None


def get_terminal_size(fallback: tuple[int, int] = (80, 24)) -> tuple:
    """A script has no terminal."""
    from collections import namedtuple

    return namedtuple("terminal_size", "columns lines")(*fallback)
