def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import glob, json, os, shutil, tempfile, zipfile
from pathlib import Path

with tempfile.TemporaryDirectory(prefix="job-") as name:
    folder = Path(name)
    (folder / "a/b").mkdir(parents=True)
    (folder / "a/b/x.txt").write_text("one\n")
    with open(folder / "a/b/x.txt", "a") as file:
        file.write("two\n")
    shutil.copy(folder / "a/b/x.txt", folder)
    os.rename(folder / "a", folder / "c")
    print(folder.name[:4], sorted(str(path.relative_to(folder)) for path in folder.rglob("*")), os.path.getsize(folder / "x.txt"))
    print(len(glob.glob(name + "/*.txt")), [(len(folders), files) for _, folders, files in os.walk(name)], folder.resolve().is_dir())
    show(lambda: open(folder / "none"), lambda: open(folder / "c"), lambda: os.rmdir(folder / "c"), lambda: os.mkdir(folder / "c"))
    show(lambda: open(folder / "none/x", "w"), lambda: open(folder / "x.txt", "x"), lambda: os.listdir(folder / "x.txt"))
    with zipfile.ZipFile(folder / "z.zip", "w") as archive:
        archive.write(folder / "x.txt", "x.txt")
    shutil.move(folder / "z.zip", "kept.zip")
    shutil.move(folder / "c", "kept")
    shutil.move("kept.zip", folder / "back.zip")
    print(zipfile.ZipFile(folder / "back.zip").read("x.txt"), Path("kept/b/x.txt").read_text(), sorted(os.listdir(name)))
print(os.path.exists(name), os.path.exists("kept.zip"))

with tempfile.NamedTemporaryFile("w+", suffix=".json") as file:
    json.dump({"a": 1}, file)
    file.flush()
    os.fsync(file.fileno())
    print(file.name.endswith(".json"), Path(file.name).read_text(), file.seek(0), list(file))
print(os.path.exists(file.name), file.closed)
with tempfile.TemporaryFile() as file:
    file.write(b"abc")
    print(file.seek(1), file.read())
descriptor, path = tempfile.mkstemp(dir=".")
with os.fdopen(descriptor, "w") as file:
    file.write("whole")
os.replace(path, "target.txt")
print(open("target.txt").read(), os.path.exists(path))
descriptor, path = tempfile.mkstemp()
print(os.write(descriptor, b"raw"), os.close(descriptor), open(path).read(), os.unlink(path))
