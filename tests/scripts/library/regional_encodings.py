def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import codecs, io

for encoding, text in [
    ("cp1250", "Žluťoučký"), ("cp1251", "город"), ("windows-1252", "€œ"), ("cp1253", "Ωμέγα"), ("cp1254", "İğ"),
    ("cp1256", "سلام"), ("cp874", "ไทย"), ("iso-8859-2", "Łódź"), ("iso8859_5", "да"), ("iso-8859-9", "İ\x85"),
    ("latin9", "€"), ("koi8-r", "мир"), ("mac-roman", "é∞"), ("cp866", "Юг"), ("shift_jis", "東京ｶﾅ"), ("cp932", "①"),
    ("euc-jp", "東京"), ("iso-2022-jp", "a東京b"), ("gbk", "城市"), ("gb18030", "城😀"), ("big5", "臺北"), ("euc-kr", "서울"),
]:
    data = text.encode(encoding)
    print(encoding, data, data.decode(encoding) == text)
show(lambda: b"\x81".decode("cp1252"), lambda: b"a\x98".decode("cp1251", "replace"), lambda: "é東".encode("cp1251", "replace"))
show(lambda: "é".encode("shift_jis"), lambda: "a€東".encode("euc-jp", "xmlcharrefreplace"), lambda: b"x".decode("cp99"))
for attempt in (lambda: b"ab\x93".decode("shift_jis"), lambda: b"\xb3 ".decode("gbk"), lambda: "a東京".encode("cp1250")):
    try:
        attempt()
    except UnicodeError as error:
        print(error)

# Characters and line endings fall on every side of a block's end.
for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gb18030"):
    text = "".join("é😀東" * (n % 7) + "x" * (n % 3) + ("\r\n", "\n", "\r")[n % 5 % 3] for n in range(900)) + "😀" * 3000
    data = text.encode(encoding)
    for newline in (None, "", "\r\n"):
        lines = list(io.TextIOWrapper(io.BytesIO(data), encoding, newline=newline))
        file = io.TextIOWrapper(io.BytesIO(data), encoding, newline=newline)
        print(encoding, len(lines), len(lines[-1]), "".join(lines) == "".join(iter(lambda: file.read(999), "")), end=" ")
    file = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    file.readline(), file.readline()
    place, line = file.tell(), file.readline()
    file.seek(place)
    print(file.readline() == line, file.seek(0), ascii(file.readline()))
print(list(codecs.iterdecode([b"\xc3", b"\xa9a\xe6\x9d", b"\xb1"], "utf-8")))
