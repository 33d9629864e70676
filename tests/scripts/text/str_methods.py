def show(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


for s in ("", "Hello, wORLD it's 2x", "ǆ ßtraße ΟΔΟΣ ΣΑΣ. İﬁ", "  \t", "abc1", "A B", "½", "²", "٣", "_é1"):
    print(s.lower(), s.upper(), s.title(), s.capitalize(), s.swapcase(), s.casefold(), ascii(s))
    print([s.isalpha(), s.isalnum(), s.isdigit(), s.isdecimal(), s.isnumeric(), s.isspace(), s.isascii()])
    print([s.islower(), s.isupper(), s.istitle(), s.isidentifier(), s.isprintable()])
for width in (-1, 3, 4, 5, 6):
    print([s.center(width, "é") for s in ("a", "ab")], "é".ljust(width), "é".rjust(width, "0"), "-1".zfill(width))
print("a\tbc\td\n\té\t|".expandtabs(), "a\tb".expandtabs(0), "a\tb".expandtabs(tabsize=3))
print("éaéxaé".strip("aé"), "xxa".lstrip("x"), "a..".rstrip("."), " a ".strip(None), "a".strip(""))
print("a.py".removesuffix(".py"), "a.py".removeprefix("b"), "ab".removesuffix(""))
print("aéa".replace("", "-"), "aéa".replace("", "-", 2), "aaa".replace("a", "bb", 2), "aaa".replace("aa", ""))
print("abc".startswith(("x", "ab")), "abc".endswith("b", 0, 2), "abc".startswith("", 3), "abc".startswith("", 4))
print("a,b,,c".split(",", maxsplit=2), "a,b,,c".rsplit(sep=",", maxsplit=1), "-".join(c for c in "abc"))
print("héllo".translate(str.maketrans("él", "eL", "o")), "abc".translate({97: "xx", 98: None, 99: 0x1F680}))
print(str.maketrans({"a": "b", 99: None}), "abc".translate([]), ord("é"), ord(b"a"), chr(0x1F680))
print(repr("a'b"), repr("a'\"b"), repr("\x00\x7f\x80\xa0\xad\u200b\U000e0001é\\"), str(), str(object=1))
show(
    lambda: "a".index("b"),
    lambda: "a".center(3, "ab"),
    lambda: "a".partition(""),
    lambda: ",".join(["a", 1]),
    lambda: "a".startswith(1),
    lambda: "a".find(1),
    lambda: "a".strip(1),
    lambda: "a".split(1),
    lambda: ord("ab"),
    lambda: ord(1),
    lambda: chr(-1),
    lambda: str.maketrans("ab", "c"),
)
