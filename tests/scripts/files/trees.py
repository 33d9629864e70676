import glob
import os
import shutil
from pathlib import Path


def attempt(function, *args):
    try:
        print(function(*args))
    except OSError as error:
        print(type(error).__name__, error.errno, error)


def tree(top):
    return sorted(str(path) for path in Path(top).rglob("*"))


for name in ("t/a.py", "t/.hidden.py", "t/s/b.py", "t/s/u/c.txt", "t/.h/d.py"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(name)

for pattern in ("t/*", "t/*/", "t/.*", "t/**", "t/**/", "t/**/*.py", "*/s/b.py", "./t/?.py", "t/s", "no/*", "no", "t/a.py/*"):
    print(pattern, sorted(glob.glob(pattern, recursive=True)), sorted(glob.glob(pattern)))
    print(sorted(str(path) for path in Path().glob(pattern)))
print(sorted(glob.iglob("*.py", root_dir="t", include_hidden=True)), glob.escape("a*[b]"))

for top, folders, files in os.walk("t"):
    folders[:] = sorted(name for name in folders if name != ".h")
    print(top, folders, sorted(files))
print([top for top, _, _ in os.walk("t/s", topdown=False)], list(os.walk("no")))
with os.scandir("t/s") as entries:
    print(sorted((entry.path, entry.is_dir(), entry.is_file()) for entry in entries))
print(os.path.getsize("t/a.py"), Path("t/a.py").stat().st_size, os.path.getmtime("t") > 0, os.path.exists("t/a.py/x"))

attempt(os.mkdir, "t")
attempt(os.mkdir, "no/x")
attempt(os.makedirs, "t/a.py")
attempt(os.rmdir, "t")
attempt(os.remove, "no")
attempt(os.listdir, "t/a.py")
attempt(os.stat, "no")
attempt(os.rename, "no", "other")
attempt(shutil.copy, "t/a.py", "t/s")
attempt(shutil.copy, "t/a.py", "t/a.py")
attempt(shutil.copytree, "t", "t")
print(shutil.copytree("t", "copy", ignore=shutil.ignore_patterns(".*", "*.txt")), tree("copy"))
print(shutil.move("copy/s", "moved"), shutil.move("copy/a.py", "moved/u"), tree("moved"))
print(Path("moved/b.py").rename("b.py").read_text(), Path("new").touch(), Path("no").unlink(missing_ok=True))
shutil.rmtree("t")
shutil.rmtree("no", ignore_errors=True)
os.renames("moved/u/a.py", "far/away/a.py")
print(sorted(os.listdir()), tree("moved"))
