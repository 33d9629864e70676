"""Regular expressions, over a small alphabet so that they often match."""

SETUP = """
import re

def shown(found):
    return found and (found.regs, found.lastindex)
"""

ATOMS = [*"aaabbcéA .", r"\w", r"\W", r"\d", r"\s", r"\S", "[ab]", "[^a]", "[a-cé]", r"[^\w ]", "ab", r"\n"]
ASSERTIONS = ["^", "$", r"\b", r"\A", r"\Z", "(?<=a)", "(?<![bé])", r"(?<=\w.)"]
REPEATS = ["*", "+", "?", "{2}", "{1,2}", "{,2}", "{2,}"]


def pattern(rng, depth, captures, groups):
    """`groups` lists whether each group so far has closed."""
    branches = [sequence(rng, depth, captures, groups) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
    return "|".join(branches)


def sequence(rng, depth, captures, groups):
    return "".join(item(rng, depth, captures, groups) for _ in range(rng.randint(depth == 0, 3)))


def item(rng, depth, captures, groups):
    closed = [number for number, is_closed in enumerate(groups, 1) if is_closed]
    roll = rng.random()
    if roll < 0.1:
        return rng.choice(ASSERTIONS)
    if roll < 0.17 and closed:
        return rng.choice([r"\{}", "(?({})a|b)"]).format(rng.choice(closed))
    greed = rng.choice(["", "", "?"])
    if roll < 0.65 or depth == 2:
        atom, greed = rng.choice(ATOMS), rng.choice([greed, greed, "+"])
    elif roll < 0.85 and captures:
        groups.append(False)
        number = len(groups)
        atom = f"({pattern(rng, depth + 1, True, groups)})"
        groups[number - 1] = True
    else:
        opening = rng.choice(["?:", "?:", "?>", "?=", "?!", "?i:"])
        # CPython keeps what a group captured in an attempt that failed inside a negative lookahead.
        atom = f"({opening}{pattern(rng, depth + 1, captures and opening != '?!', groups)})"
    return atom + (rng.choice(REPEATS) + greed if rng.random() < 0.45 else "")


def case(rng):
    source = pattern(rng, 0, True, [])
    text = "".join(rng.choices("aaabbcAéÉ 1\n", k=rng.randint(0, 9)))
    template = r"<\g<0>>"
    if rng.random() < 0.15:
        source, text, template = source.encode(), text.encode(), template.encode()
    compiled = f"re.compile({source!r}, {rng.choice([0, 0, 0, 2, 8, 16, 256])})"
    return rng.choice(
        [
            f"shown({compiled}.{rng.choice(['search', 'match', 'fullmatch'])}({text!r}))",
            f"shown({compiled}.search({text!r}, {rng.randint(0, 3)}, {rng.randint(3, 9)}))",
            f"[shown(found) for found in {compiled}.finditer({text!r})]",
            f"{compiled}.{rng.choice(['findall', 'split'])}({text!r})",
            f"{compiled}.subn({template!r}, {text!r})",
        ]
    )
