import unicodedata as u


def show(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


for form in ("NFC", "NFD", "NFKC", "NFKD"):
    print(ascii(u.normalize(form, "é e\u0301 ﬁ ① 한")), u.is_normalized(form, "é"))
for c in "aÉ٣²½\u0301 \u200b東(א€\n":
    print(u.category(c), u.combining(c), u.east_asian_width(c), u.bidirectional(c), u.mirrored(c), u.name(c, "?"))
    print(u.decimal(c, None), u.digit(c, None), u.numeric(c, None))
show(
    lambda: u.lookup("em dash"),
    lambda: u.lookup("nope"),
    lambda: u.lookup("-a"),
    lambda: u.name("\0"),
    lambda: u.digit("a"),
    lambda: u.normalize("X", "a"),
)
