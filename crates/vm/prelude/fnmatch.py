"""Shell wildcards, matched against names."""

__all__ = ["filter", "fnmatch", "fnmatchcase", "translate"]


def _has_magic(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def _matcher(pattern: str) -> object:
    """A test for names. The commonest patterns need no regular expression."""
    if not _has_magic(pattern):
        return lambda name: name == pattern
    if pattern[0] == "*" and not _has_magic(suffix := pattern[1:]):
        return lambda name: name.endswith(suffix)
    if pattern[-1] == "*" and not _has_magic(prefix := pattern[:-1]):
        return lambda name: name.startswith(prefix)
    if pattern not in _compiled:
        import re

        if len(_compiled) >= 512:
            _compiled.clear()
        _compiled[pattern] = re.compile(translate(pattern)).match
    return _compiled[pattern]


_compiled = {}


def _text(name: object) -> str:
    if isinstance(name, str):
        return name
    import os.path

    return os.path.normcase(name)


def fnmatchcase(name: str, pat: str) -> bool:
    return bool(_matcher(pat)(name))


def fnmatch(name: object, pat: object) -> bool:
    return bool(_matcher(_text(pat))(_text(name)))


def filter(names: object, pat: object) -> list:
    matches = _matcher(_text(pat))
    return [name for name in names if matches(_text(name))]


def _character_class(members: str) -> str:
    negated = members.startswith("!")
    members = members.removeprefix("!")

    def escaped(character: str) -> str:
        return "\\" + character if character in "\\-^[]&~|" else character

    parts = []
    at = 0
    while at < len(members):
        if members[at + 1 : at + 2] == "-" and at + 2 < len(members):
            if members[at] <= members[at + 2]:
                parts.append(f"{escaped(members[at])}-{escaped(members[at + 2])}")
            at += 3
        else:
            parts.append(escaped(members[at]))
            at += 1
    if not parts:
        return "." if negated else "(?!)"
    return ("[^" if negated else "[") + "".join(parts) + "]"


def translate(pat: str) -> str:
    import re

    # The stretches between stars.
    stretches = [""]
    at = 0
    while at < len(pat):
        character = pat[at]
        at += 1
        if character == "*":
            if stretches[-1] or len(stretches) == 1:
                stretches.append("")
        elif character == "?":
            stretches[-1] += "."
        elif character == "[" and (end := pat.find("]", at + (2 if pat.startswith("!", at) else 1))) >= 0:
            stretches[-1] += _character_class(pat[at:end])
            at = end + 1
        else:
            stretches[-1] += re.escape(character)
    # The earliest place for a middle stretch is always good enough, so it is never tried again.
    middle = "".join([f"(?>.*?{stretch})" for stretch in stretches[1:-1]])
    last = ".*" + stretches[-1] if len(stretches) > 1 else ""
    return f"(?s:{stretches[0]}{middle}{last})\\Z"
