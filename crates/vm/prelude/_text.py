"""The parts of `str` that may run a script's code."""


def translate(text: str, table: object) -> str:
    """`str.translate` with any table that can be indexed."""
    known = {}
    for code in map(ord, dict.fromkeys(text)):
        try:
            known[code] = table[code]
        except LookupError:
            continue
    return text.translate(known)
