import io


def attempt(function, *args):
    try:
        print(repr(function(*args)))
    except (OSError, TypeError, ValueError) as error:
        print(type(error).__name__, error)


for newline in (None, "", "\n", "\r", "\r\n"):
    text = io.StringIO("a\r\nb\rc\nd", newline=newline)
    print(repr(newline), list(text), text.write("e\n"), repr(text.getvalue()))

text = io.StringIO("hello wörld")
print(text.read(2), text.write("XY"), text.tell(), text.read(), text.seek(14), text.write("!"), repr(text.getvalue()))
print(text.truncate(5), text.tell(), text.seek(0), text.readline(3), text.readlines(), text.seek(0, io.SEEK_END))
print("a", 1, file=text)
text.writelines(["x", "y"])
print(repr(text.getvalue()), isinstance(text, io.TextIOBase), iter(text) is text)
attempt(text.write, b"x")
attempt(text.seek, -1)
attempt(text.seek, 1, 1)
text.close()
attempt(text.getvalue)

with io.BytesIO(b"one\ntwo\nthree") as data:
    print(data.readlines(4), data.seek(-2, 2), data.read(), data.write(b"!"), data.seek(-99, 1), next(data))
    attempt(data.write, "x")
print(data.closed)

wrapper = io.TextIOWrapper(io.BytesIO("é\r\nb\n".encode("latin-1")), encoding="latin-1")
print(repr(wrapper.readline()), wrapper.tell(), repr(wrapper.read()))
