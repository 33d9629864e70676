import fnmatch
import os.path
from pathlib import Path, PurePosixPath


def attempt(function, *args):
    try:
        return function(*args)
    except ValueError as error:
        return str(error)


for text in ("", ".", "/", "//a", "///a/", "a/b.tar.gz", "a//b/./", "../a/../..", ".rc", "a.b/c", "..x.y", "/a/b/../c"):
    print(repr(text), os.path.split(text), os.path.splitext(text), os.path.normpath(text), os.path.join("x", text, "y"))
    path = Path(text)
    print(repr(path), path.parts, path.name, path.stem, path.suffix, path.suffixes, path.parent, list(path.parents))
    print(attempt(path.with_suffix, ".md"), attempt(path.with_name, "n"), attempt(path.relative_to, "a"), path.match("*.gz"))

print(os.path.relpath("a/b", "a/c/d"), os.path.relpath("a", "a"), os.path.commonpath(["a/b/c", "a/bc"]))
print(os.path.commonprefix(["abc", "abd"]), os.path.basename(Path("a/b")), os.path.isabs(os.path.abspath("a")))
print("a" / Path("b") / Path("c"), Path("a", "/b", "c"), Path("a").joinpath("b", "c"), f"{Path('a')}", repr(PurePosixPath("a")))
print(sorted([Path("a-b"), Path("a/b"), Path("a")]), {Path("a"): 1}[Path("./a")], Path("a") == "a", isinstance(Path(), os.PathLike))
print(Path("a/b").resolve().relative_to(Path.cwd()), Path("a/../../b").resolve().is_relative_to(Path.cwd()))

names = ["a.py", "b.txt", ".c.py", "ab", "a]", "-", "A.PY", "a\nb"]
for pattern in ("*.py", "a*", "?b", "[ab]*", "[!a]*", "*[]]", "[a-]", "[b-a]", "*.*y", "a**b", "[", "ab"):
    print(pattern, fnmatch.filter(names, pattern))
print(fnmatch.translate("a*b*.p?"), fnmatch.fnmatch("a" * 60, "*a" * 20 + "b"))
