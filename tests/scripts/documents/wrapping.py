import string
import textwrap

text = "A well-known fact--often repeated. Tabs\tand extraordinarily-long-hyphenated words wrap.  The end."
for options in [
    {},
    {"break_on_hyphens": False, "initial_indent": "* ", "subsequent_indent": "  "},
    {"break_long_words": False, "fix_sentence_endings": True},
    {"max_lines": 2, "placeholder": "..."},
    {"drop_whitespace": False, "expand_tabs": False},
]:
    print(textwrap.wrap(text, 14, **options))
print(textwrap.fill(text, 40), textwrap.shorten(text, 30), textwrap.shorten(text, 5), textwrap.wrap(""))
print(repr(textwrap.dedent("\n    a\n  \n      b\n")), repr(textwrap.indent("a\n\nb", "> ")))

template = string.Template("$who owes $$${sum}0 to $whom")
print(template.substitute({"who": "A", "sum": 1}, whom="B"), template.safe_substitute(sum=2), template.get_identifiers())
for broken in ["$who", "a\n $ b"]:
    try:
        string.Template(broken).substitute()
    except (KeyError, ValueError) as error:
        print(repr(error))


class Percent(string.Template):
    delimiter = "%"


print(Percent("%a $a %%").substitute(a=1), string.capwords(" the  tide's in"), repr(string.printable))
print(list(string.Formatter().parse("a{{{b!r:>{w}}c")), string.Formatter().format("{0[k]:>{w}}", {"k": 1}, w=3))
