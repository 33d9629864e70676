def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import base64, io, os, shutil, tarfile, zipfile
from pathlib import Path

Path("src/sub").mkdir(parents=True)
Path("src/a.txt").write_text("alpha\n" * 500)
Path("src/sub/é" + "x" * 120).write_text("long")


def tree(top):
    return sorted((str(path), path.is_file() and path.stat().st_size) for path in Path(top).rglob("*"))


with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.write("src/a.txt", "a.txt")
    archive.write("src/sub")
    archive.writestr("../../up/é.txt", "up")
    archive.writestr(zipfile.ZipInfo("dated", (2020, 2, 3, 4, 5, 6)), b"")
    with archive.open("streamed.csv", "w") as member, io.TextIOWrapper(member, "utf-8") as file:
        file.write("a,b\n")
    archive.comment = b"note"
with zipfile.ZipFile("a.zip", "a") as archive:
    archive.writestr("later", "stored")
with zipfile.ZipFile("a.zip") as archive:
    print([(info.filename, info.file_size, info.CRC, info.compress_type, info.is_dir()) for info in archive.infolist()])
    print(archive.comment, archive.testzip(), archive.getinfo("dated").date_time, next(io.TextIOWrapper(archive.open("a.txt"))))
    archive.extractall("out")
    show(lambda: archive.read("absent"), lambda: archive.writestr("a", "b"))
print(tree("out"), zipfile.is_zipfile("a.zip"), zipfile.is_zipfile("src/a.txt"))
data = Path("a.zip").read_bytes()
show(lambda: zipfile.ZipFile(io.BytesIO(b"#!prefix" + data)).read("later"), lambda: zipfile.ZipFile(io.BytesIO(data[:-30])))
show(lambda: zipfile.ZipFile(io.BytesIO(data.replace(b"stored", b"storey"))).testzip(), lambda: archive.read("later"))

for mode in ("w", "w:gz"):
    with tarfile.open("a.tar", mode) as archive:
        archive.add("src", arcname="top", filter=lambda info: None if info.name.endswith(".tmp") else info)
        info = tarfile.TarInfo("made")
        info.size = 3
        archive.addfile(info, io.BytesIO(b"abcdef"))
    with tarfile.open("a.tar") as archive:
        print([(info.name[:12], info.size, info.isdir()) for info in archive], archive.extractfile("made").read())
        print(archive.extractfile("top/a.txt").readline(), archive.extractfile("top"))
        archive.extractall("untarred", filter="data")
print(tree("untarred"), tarfile.is_tarfile("a.tar"), tarfile.is_tarfile("src/a.txt"))
buffer = io.BytesIO()
with tarfile.open(fileobj=buffer, mode="w") as archive:
    archive.addfile(tarfile.TarInfo("../escape"))
print(len(buffer.getvalue()), buffer.getvalue()[100:160])
show(lambda: tarfile.open(fileobj=io.BytesIO(buffer.getvalue())).extractall("safe", filter="data"))
show(lambda: tarfile.open(fileobj=io.BytesIO(b"")), lambda: tarfile.open(fileobj=io.BytesIO(b"x" * 600)))
for kind in ("zip", "gztar"):
    name = shutil.make_archive("dist/bundle", kind, "src")
    shutil.unpack_archive(name, kind)
    print(os.path.basename(name), len(tree(kind)))

# These two were made by other programs: a streamed ZIP64 by CPython, and long names by GNU tar.
wide = base64.b64decode(
    "UEsDBC0ACAAIAAAAIQAAAAAA//////////8MABQAeGwvc2hlZXQueG1sAQAQAAAAAAAAAAAAAAAAAAAAAACzKcovtzO00QdRNjRm"
    "AwBQSwcIibx8Cg8AAAAAAAAAbAAAAAAAAABQSwECLQMtAAgACAAAACEAibx8Cv//////////DAAUAAAAAAAAAAAAgAEAAAAAeGwv"
    "c2hlZXQueG1sAQAQAGwAAAAAAAAADwAAAAAAAABQSwYGLAAAAAAAAAAtAC0AAAAAAAAAAAABAAAAAAAAAAEAAAAAAAAATgAAAAAA"
    "AABlAAAAAAAAAFBLBgcAAAAAswAAAAAAAAABAAAAUEsFBgAAAAABAAEATgAAAGUAAAAAAA=="
)
gnu = base64.b64decode(
    "H4sIAAAAAAAAA+3U3QrCIBQH8HPdU/gEUzc/brtvLxGMIqoJa71/bgThotZFusL/j4GDOTx6PKfhFJ3wrNbj6E3H8V3qSipT+XmK"
    "hBx+IKbjh0Z0vfTbjjHqnOvfzZv7/qcKXvB17dp9fWiPkdYYEmyUepl/qW1wF4SURmhim0jxBDLPf5vU0ruFqYaf4hX+3dj/rf28"
    "/1em1IZYmeJKZl7/P9H/jXzu/5JYHSmeQOb5b3iKIntYer8QSpH/ufr39T7p/9o/xESKA8i8/nedOzN/AqulAwEAAAAAAAAAAAAA"
    "AICvuAF+SMDeACgAAA=="
)
print(zipfile.ZipFile(io.BytesIO(wide)).read("xl/sheet.xml"))
with tarfile.open(fileobj=io.BytesIO(gnu), mode="r:gz") as archive:
    print([(len(info.name), info.issym()) for info in archive.getmembers()], archive.extractfile("d/link").read())
