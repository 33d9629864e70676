"""JSON, CSV and encoded text, well formed and not."""

SETUP = """
import csv
import json

class Echo:
    def write(self, line):
        return line
"""

TOKENS = [
    *'[]{},: \n"\\-',
    "[]",
    '"k":',
    '"é"',
    "1",
    "0",
    "2.5",
    "e3",
    "null",
    "true",
    "NaN",
    r"\n",
    r"\u00e9",
]


def text(rng, alphabet, most):
    return "".join(rng.choices(alphabet, k=rng.randint(0, most)))


def data(rng, depth):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice(
            [None, False, rng.randint(-(2**65), 2**65), rng.random(), text(rng, 'abcd"\\\n\0\x7fé🚀', 20)]
        )
    items = [data(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return items if rng.random() < 0.5 else {text(rng, "abé", 2): item for item in items}


def case(rng):
    dialect = rng.choice(["", "escapechar='~'", "doublequote=False", "skipinitialspace=True", "strict=True"])
    dialect = rng.choice([f"quoting={quoting}, {dialect}" for quoting in (0, 0, 1, 3)] + ["quoting=2"])
    lines = [text(rng, '11,,""~ ', 6) + rng.choice(["\n", "\r\n", ""]) for _ in range(2)]
    row = [rng.choice([1.5, None, text(rng, 'a,"~\n', 3)]) for _ in range(rng.randint(0, 3))]
    options = (
        f"indent={rng.choice([None, 1])}, sort_keys={rng.random() < 0.5}, ensure_ascii={rng.random() < 0.5}"
    )
    raw = bytes(rng.choices(b"a\0\x80\x81\xa9\xc3\xe2\xed\xf0\x9f\xff", k=rng.randint(0, 6)))
    encoding = rng.choice(["utf-8", "utf-8", "utf-8-sig", "ascii", "cp1252", "utf-16"])
    return rng.choice(
        [
            f"json.loads({text(rng, TOKENS, 6) + ' '!r})",
            f"(text := json.dumps({data(rng, 3)!r}, {options}), json.loads(text))",
            f"list(csv.reader({lines!r}, {dialect}))",
            f"csv.writer(Echo(), {dialect}).writerow({row!r})",
            f"{raw!r}.decode({encoding!r}, {rng.choice(['strict', 'replace'])!r})",
        ]
    )
