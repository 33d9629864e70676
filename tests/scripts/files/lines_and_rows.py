# Reading a text stream by lines and by rows, mixed with all else that moves it.
import csv
import io


def attempt(action):
    try:
        print(action())
    except (ValueError, TypeError, csv.Error) as error:
        print(type(error).__name__)


TEXT = "one\ntwö\r\nthree\rfour\n\nsix"
for newline in (None, "", "\n", "\r", "\r\n"):
    stream = io.StringIO(TEXT, newline)
    print([next(stream), stream.tell(), stream.readline(2), stream.read(1), *stream])
    print(list(io.TextIOWrapper(io.BytesIO(TEXT.encode()), "utf-8", newline=newline)))
    stream = io.StringIO(newline=newline)
    print(stream.write("a\n"), stream.write("é\r\n"), stream.write(""), print(1, [2], None, sep="|", file=stream))
    stream.seek(1)
    print(stream.write("X"), stream.write("Y"), stream.tell(), repr(stream.readline()), repr(stream.getvalue()))
    attempt(lambda: stream.write(b"x"))
    stream.seek(0)
    stream.close()
    attempt(stream.readline)
    attempt(lambda: stream.write("x"))


class Upper(io.StringIO):
    def readline(self):
        return super().readline().upper()

    def write(self, text):
        print("writing", repr(text))

    def flush(self):
        print("flushing")


print(list(Upper("a\nb\nc")))
print("a", 1, file=Upper(), flush=True)
with open("long.txt", "w", newline="") as file:
    for n in range(1500):
        print(n, "é" * (n % 7), end="\r\n" if n > 900 else "\n", file=file)
with open("long.txt") as file:
    lines = list(file)
print(len(lines), sum(map(len, lines)), lines[899:903])

SHEET = 'a,b\r\n1,2\r\n\r\n"x\r\ny",4\r\n5\r\n6,7,8\r\n9,"10"\r\n'
for source in (lambda: io.StringIO(SHEET, ""), lambda: (line for line in SHEET.splitlines(True))):
    reader = csv.reader(source())
    print([next(reader), *((reader.line_num, row) for row in reader)], next(reader, None))
    records = csv.DictReader(source(), restval="?")
    print(next(records), records.line_num)
    records.fieldnames = ["left", "right"]
    print(list(records), records.line_num, list(csv.DictReader(source(), [1, 2]))[:2], list(csv.DictReader([])))
reader = csv.reader(["a", '"b"c', "d"], strict=True)
for _ in range(3):
    attempt(lambda: (next(reader), reader.line_num))
print(list(csv.reader(['1,"a"'], quoting=csv.QUOTE_NONNUMERIC)))


class Tidy(csv.DictReader):
    @property
    def fieldnames(self):
        return [name.upper() for name in super().fieldnames]

    def __next__(self):
        return sorted(super().__next__().items())


print(list(Tidy(["a,b", "1,2", "3,4"])))
out = io.StringIO()
writer = csv.DictWriter(out, ["a", "b"])
writer.writerows([{"a": 1, "b": 2}, {"b": 3, "a": 4}, {"a": 5}])
attempt(lambda: writer.writerow({"a": 1, "c": 2}))
print(repr(out.getvalue()))
