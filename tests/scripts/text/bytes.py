def show(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


print(bytes(), bytes(2), bytes([65, 255]), bytes("é", "utf-8"), bytes(range(3)), bytes.fromhex("de ad"))
data = b" Ab\xe9 c'\n"
print(data.split(), data.strip(), data.upper(), data.title(), data.find(b"c"), data.count(32), data.hex())
print(data.hex(":"), b"abcde".hex("-", 2), b"abcde".hex("-", -2), b"a\r\nb\x0bc".splitlines(), data.partition(b"b"))
print(b",".join([b"a", bytearray(b"b")]), data.replace(b"b", b""), b"ab".isalpha(), b"\xe9".isalpha(), b"1".zfill(3))
print(b"abc".translate(bytes.maketrans(b"a", b"x"), b"c"), b"%s=%d %r" % (b"\xff", 5, "é"), data.endswith((b"\n",)))
buffer = bytearray(b"ab")
buffer.append(99)
buffer.extend(b"de")
buffer += b"f"
buffer[0] = 65
buffer[1:3] = b"XYZ"
del buffer[-1]
print(buffer, len(buffer), buffer[1], buffer[::2], list(buffer), buffer == b"AXYZde", b"YZ" in buffer, 65 in buffer)
buffer.insert(0, 33)
buffer.remove(88)
buffer.reverse()
print(buffer.pop(), buffer.lower(), buffer + b"!", b"!" + buffer, buffer * 2, bytes(buffer), buffer.decode())
for encoding in ("utf-8", "UTF8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1", "cp1252", "ascii"):
    show(lambda: "aé€🚀".encode(encoding), lambda: "aé€🚀".encode(encoding, "replace").decode(encoding))
for errors in ("strict", "ignore", "replace", "backslashreplace"):
    show(*[lambda raw=raw: raw.decode("utf-8", errors) for raw in (b"a\xffb", b"\xe2\x82", b"\xe2\x82a", b"\xc3(")])
    show(lambda: "aé".encode("ascii", errors), lambda: b"\x81".decode("cp1252", errors=errors))
print("é".encode("ascii", "xmlcharrefreplace"), "é\n€".encode("unicode_escape"), rb"\n\u20ac\q".decode("unicode_escape"))
show(
    lambda: bytes("a"),
    lambda: bytes([256]),
    lambda: bytes(-1),
    lambda: bytes.fromhex("abc"),
    lambda: b"a".split("a"),
    lambda: b"a".index(b"b"),
    lambda: str(b"\xc3\xa9", "utf-8"),
    lambda: str(b"a"),
    lambda: hash(bytearray()),
    lambda: bytearray().pop(),
)
for attempt in (lambda: b"a\xe2\x82".decode(), lambda: "aéé".encode("ascii")):
    try:
        attempt()
    except UnicodeError as error:
        print(error.encoding, error.object, error.start, error.end, error.reason)
