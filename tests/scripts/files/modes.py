import csv
import json
import os


def attempt(function, *args, **options):
    try:
        print(repr(function(*args, **options)))
    except (OSError, TypeError, ValueError) as error:
        print(type(error).__name__, error)


def raw(name="f"):
    with open(name, "rb") as file:
        return file.read()


for mode in ("r", "r+", "w", "w+", "a", "a+", "rb", "rb+", "wb", "ab", "ab+"):
    with open("f", "wb") as file:
        file.write(b"one\ntwo\n")
    with open("f", mode) as file:
        print(mode, file.mode, file.name, type(file).__name__, file.tell(), file.readable(), file.writable())
        attempt(file.write, b"X" if "b" in mode else "X")
        file.seek(0)
        attempt(file.read)
    print(raw(), file.closed)
attempt(file.read)

for encoding in ("utf-8", "utf-8-sig", "utf-16", "latin-1"):
    with open("f", "w", encoding=encoding, newline="\r\n") as file:
        print(file.write("é\n"), file.write("b\n"), file.encoding)
    with open("f", "a", encoding=encoding) as file:
        file.write("c")
    with open("f", encoding=encoding) as file:
        print(raw(), file.readlines())
attempt(open("f", encoding="utf-8").read)
attempt(open("f", encoding="ascii", errors="replace").read)

with open("f", "wb") as file:
    file.write(b"a\r\nb\rc\n" * 3000)
for newline in (None, "", "\n", "\r", "\r\n"):
    with open("f", newline=newline) as file:
        print(repr(file.read(2)), repr(file.readline()), len(list(file)))

with open("f", "w+") as file:
    json.dump({"k": "a long value"}, file)
    file.seek(0)
    print(json.load(file))
    file.seek(0)
    file.write("é\nshort\n")
    file.truncate()
with open("f") as file:
    file.readline()
    place = file.tell()
    print(place, file.read(), file.seek(place), file.read(2))

for row in ([1, "a\nb"], [2, "c"]):
    with open("t.csv", "a", newline="") as file:
        if file.tell() == 0:
            file.write("n,text\r\n")
        csv.writer(file).writerow(row)
with open("t.csv", newline="") as file:
    print(list(csv.DictReader(file)))

os.mkdir("d")
for name, mode in (("no", "r"), ("no/f", "w"), ("f/f", "r"), ("d", "r"), ("d", "w"), ("f", "x"), ("", "r"), ("./no", "r")):
    attempt(open, name, mode)
for mode in ("rw", "z", "rbt", "b"):
    attempt(open, "f", mode)
attempt(open, "f", "rb", encoding="utf-8")
open("empty", "x").close()
print(raw("empty"))
