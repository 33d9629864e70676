import re


def show(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


m = re.search(r"(?P<key>\w+)=(?P<value>\d+)?(x)?", "é: größe=12;")
print(m, m[0], m["key"], m.group(1, "value"), m.groups("-"), m.groupdict(), m.span(2), m.start(3), m.end("key"))
print(m.lastindex, m.lastgroup, m.pos, m.endpos, m.string, m.re, m.expand(r"\2:\g<key>"), m.regs)
pattern = re.compile(r"(?P<a>a)b", re.I | re.M)
print(pattern, pattern.flags, pattern.groups, dict(pattern.groupindex), pattern.pattern, re.I | re.S, re.X)
print(pattern.match("xAB", 1), pattern.search("abab", 1, 3), pattern.fullmatch("ab"), re.compile(pattern) == pattern)
print(isinstance(pattern, re.Pattern), isinstance(m, re.Match), re.escape("a.b c-é_[1]\n"), re.escape(b"a+"))
print(re.findall(r"\w+", "a bé"), re.findall(r"(a)|(b)", "ab"), re.findall("x*", "axb"), re.findall(rb"\w", b"a\xe9"))
print(re.split(r"\s*,\s*", "a , b,c", maxsplit=1), re.split("(-)|,", "a-b,c"), re.split(r"\b", "a b"))
print(re.sub("x*", "-", "axb"), re.sub(r"(a)(b)?", r"[\2\1\n\-]", "ab a"), re.subn("a", "b", "aaa", count=2))
print(re.sub(r"\d+", lambda m: str(int(m[0]) * 2), "1 é 20 x"), re.subn(b"a", lambda m: b"<>", b"aba"))
many = " ".join(map(str, range(300)))
print(sum(int(m[0]) for m in re.finditer(r"\d+", many)), re.subn(r"\d+ ?", lambda m: "", many, count=298))
print(len(re.sub("", lambda m: "-", many)), re.sub("a", lambda m: None, "bab"))
print(re.findall(r"(?<=\$)\d+(?!\d*%)", "$12 $34% 5"), re.findall(r"(\w)\1", "aabcdd"), re.match(r"(?>a+)a", "aa"))
print(re.findall(r"(<)?\w+(?(1)>|!)", "<a> b! <c"), re.findall(r"^\w+$", "a\nb\n", re.M), re.match("a$", "a\n"))
print(re.findall("(?i)straße|k", "STRAßE K \u212a"), re.findall(r"(?a)\w+", "aéb"), re.findall("(?s:.)(?-i:a)", "\na"))
print(re.match(r"""(\d+)  # digits
    \ [ #]""", "1 #", re.VERBOSE), re.findall(r"[]a-c\-\d]+|a{,2}?|{", "]-b9 {"))
bad = ["(", ")", "[a", "a**", "*", r"\q", "[z-a]", r"\1", "(?P<1>a)", "(?P<a>a)(?P<a>b)", "(?<=a+)", "a(?i)", "a{2,1}"]
for source in bad + ["(?z)", "(?P=n)", r"\x1", "a\n\\", "(?<a>b)"]:
    try:
        re.compile(source)
    except re.error as error:
        print(error, error.pos)
show(
    lambda: m.group(9),
    lambda: m.group("nope"),
    lambda: re.match("a", b"a"),
    lambda: re.match(b"a", "a"),
    lambda: re.match("a", None),
    lambda: re.match(None, "a"),
    lambda: re.match(pattern, "a", re.I),
    lambda: re.sub("a", r"\2", "a"),
    lambda: re.sub("a", r"\g<n>", "a"),
    lambda: re.sub("a", r"\d", "a"),
)
