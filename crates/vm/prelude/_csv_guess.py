"""The guesses behind `csv.Sniffer`."""

import re


def guess_dialect(sample: str, allowed: object, preferred: list) -> dict | None:
    """The settings of the dialect whose delimiter splits the sample's lines most evenly, if one does."""
    quote = max("\"'", key=lambda mark: len(_quoted_field(mark).findall(sample)))
    quoted = _quoted_field(quote)
    bare = quoted.sub("\0", sample)
    lines = [line for line in bare.splitlines() if line]
    # A sample is often cut in the middle of a line.
    if len(lines) > 2 and not sample.endswith(("\n", "\r")):
        lines.pop()
    marks = (
        set(allowed) if allowed is not None else {c for c in bare if not c.isalnum() and c not in "\0\r\n\"'"}
    )
    beside_quotes = {mark for mark in marks if "\0" + mark in bare or mark + "\0" in bare}
    scores = {mark: _evenness(mark, lines) for mark in sorted(beside_quotes or marks)}
    best = [mark for mark, score in scores.items() if score == max(scores.values())]
    if not best or (scores[best[0]] < 0.9 and not beside_quotes):
        return None
    chosen = next((mark for mark in preferred if mark in best), best[-1])
    return {
        "delimiter": chosen,
        "quotechar": quote,
        "doublequote": any(quote * 2 in field[1:-1] for field in quoted.findall(sample)),
        "skipinitialspace": lines[0].count(chosen) == lines[0].count(chosen + " "),
    }


def _quoted_field(quote: str) -> object:
    return re.compile(rf"(?<!\w){quote}(?:[^{quote}]++|{quote}{quote})*+{quote}(?!\w)")


def _evenness(mark: str, lines: list) -> float:
    """The share of the lines that hold `mark` its most usual number of times, other than none."""
    tally = {}
    for line in lines:
        if count := line.count(mark):
            tally[count] = tally.get(count, 0) + 1
    return max(tally.values()) / len(lines) if tally else 0.0


def looks_like_header(first: list, rows: list) -> bool:
    """Whether `first` differs from the rows below in most of the columns where those agree."""
    rows = [row for row in rows if len(row) == len(first)]
    votes = 0
    for column, title in enumerate(first):
        shapes = {_shape(row[column]) for row in rows}
        if len(shapes) <= 1:
            votes += -1 if _shape(title) in shapes or len(title) in shapes else 1
    return votes > 0


def _shape(field: str) -> object:
    try:
        float(field)
    except ValueError:
        return len(field)
    return "number"
