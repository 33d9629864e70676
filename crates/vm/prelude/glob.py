"""Paths that match shell wildcards. What the policy denies is never among them."""

from fnmatch import _has_magic, _matcher
from os.path import _entries, _kind, _text, join

__all__ = ["escape", "glob", "has_magic", "iglob"]


def has_magic(s: str) -> bool:
    return _has_magic(s)


def escape(pathname: object) -> str:
    return "".join([f"[{character}]" if character in "*?[" else character for character in _text(pathname)])


class _Search:
    """One search below `root`. Each folder is listed once, however many parts of the pattern meet it."""

    def __init__(self, root: str, recursive: bool, hidden: bool) -> None:
        self._root = root
        self._recursive = recursive
        self._hidden = hidden
        self._listed = {}

    def _list(self, folder: str) -> list:
        if folder not in self._listed:
            self._listed[folder] = _entries(join(self._root, folder))
        return self._listed[folder]

    def _below(self, folder: str, with_files: bool) -> object:
        """All that is below `folder`, depth first. Links are not entered: they may form a circle."""
        pending = [(folder, True)]
        while pending:
            path, enter = pending.pop()
            if path != folder:
                yield path
            if enter:
                for name, kind, is_link in reversed(self._list(path)):
                    entered = kind == "dir" and not is_link
                    if (with_files or entered) and (self._hidden or name[0] != "."):
                        pending.append((join(path, name), entered))

    def _step(self, folder: str, part: str, last: bool) -> object:
        if part == "**" and self._recursive:
            if self._list(folder) or _kind(join(self._root, folder) or ".") == "dir":
                yield join(folder, "")
                yield from self._below(folder, last)
        elif _has_magic(part):
            matches = _matcher(part)
            hidden = self._hidden or part[0] == "."
            for name, kind, _ in self._list(folder):
                if (last or kind == "dir") and (hidden or name[0] != ".") and matches(name):
                    yield join(folder, name)
        elif not last or self._exists(folder, part):
            yield join(folder, part)

    def _exists(self, folder: str, name: str) -> bool:
        # After a wildcard the listing answers, so that a denied path is left out and not refused.
        if self._listed and name not in ("", ".", ".."):
            return any(entry[0] == name for entry in self._list(folder))
        kind = _kind(join(self._root, folder, name), not name)
        return kind is not None if name else kind == "dir"

    def _enters(self, folder: str, part: str) -> bool:
        plain = not _has_magic(part) and part not in ("", ".", "..")
        return not (plain and self._listed) or self._exists(folder, part)

    def run(self, pattern: str) -> list[str]:
        parts = pattern.split("/")
        found = ["/" if pattern.startswith("/") else ""]
        for index, part in enumerate(parts):
            last = index == len(parts) - 1
            folders = [folder for folder in found if last or self._enters(folder, part)]
            found = [path for folder in folders for path in self._step(folder, part, last)]
        return found


def glob(
    pathname: object, *, root_dir: object = None, recursive: bool = False, include_hidden: bool = False
) -> list[str]:
    search = _Search("" if root_dir is None else _text(root_dir), recursive, include_hidden)
    return [path for path in search.run(_text(pathname)) if path]


def iglob(
    pathname: object, *, root_dir: object = None, recursive: bool = False, include_hidden: bool = False
) -> object:
    # Returning what `yield from` gives puts the list's labels on the generator's end.
    return (yield from glob(pathname, root_dir=root_dir, recursive=recursive, include_hidden=include_hidden))
