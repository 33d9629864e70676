# Paragraphs made of awkward words, wrapped with each setting.
import textwrap
import zlib

WORDS = ["a", "well-known", "x--y", "end.", "é-ü-ab-cd", "--", "re-", "12-34", "\t", "\n", " ", "supercalifragilistic", "ab-cd-efghijklmnop"]
SETTINGS = [
    {},
    {"break_long_words": False},
    {"break_on_hyphens": False},
    {"drop_whitespace": False, "replace_whitespace": False},
    {"fix_sentence_endings": True, "initial_indent": "* ", "subsequent_indent": "  "},
    {"max_lines": 2, "placeholder": "~", "expand_tabs": False},
]
seed = 1
for settings in SETTINGS:
    wrapped = []
    for width in range(3, 30):
        words = []
        for _ in range(9):
            seed = (seed * 1103515245 + 12345) % 2**31
            words.append(WORDS[seed // 65536 % len(WORDS)])
        wrapped.append(textwrap.wrap(" ".join(words), width, **settings))
    print(wrapped[8], zlib.crc32(repr(wrapped).encode()))
print(textwrap.wrap(""), textwrap.wrap("   "), textwrap.shorten("one two three four", 14))
