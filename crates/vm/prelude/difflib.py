"""Similarity of sequences, and differences between texts."""

from __future__ import annotations

from collections import namedtuple

__all__ = [
    "IS_CHARACTER_JUNK",
    "IS_LINE_JUNK",
    "Differ",
    "Match",
    "SequenceMatcher",
    "context_diff",
    "get_close_matches",
    "ndiff",
    "restore",
    "unified_diff",
]

Match = namedtuple("Match", "a b size")

# In a sequence at least this long, an item that makes up over a hundredth of it can't start a match.
_AUTOJUNK_LENGTH = 200


class SequenceMatcher:
    """Compares two sequences by finding their longest common run, and then doing so on each side of it."""

    def __init__(self, isjunk: object = None, a: object = "", b: object = "", autojunk: bool = True) -> None:
        self.isjunk, self.autojunk = isjunk, autojunk
        self.set_seqs(a, b)

    def set_seqs(self, a: object, b: object) -> None:
        """Replace both sequences."""
        self.set_seq1(a)
        self.set_seq2(b)

    def set_seq1(self, a: object) -> None:
        """Replace the first sequence, which is cheap."""
        self.a, self._runs = a, None

    def set_seq2(self, b: object) -> None:
        """Replace the second sequence, and index it."""
        places = {}
        for place, item in enumerate(b):
            places.setdefault(item, []).append(place)
        junk = {item for item in places if self.isjunk(item)} if self.isjunk else set()
        most = len(b) // 100 + 1 if self.autojunk and len(b) >= _AUTOJUNK_LENGTH else len(b)
        self.b, self._places, self._runs, self.bjunk = b, places, None, junk
        self.bpopular = {item for item, found in places.items() if len(found) > most and item not in junk}
        self.b2j = {item: found for item, found in places.items() if len(found) <= most and item not in junk}

    def _longest(self, alo: int, ahi: int, blo: int, bhi: int) -> tuple[int, int, int]:
        a, b, index = self.a, self.b, self.b2j
        left, right, size = alo, blo, 0
        previous = {}
        for i in range(alo, ahi):
            # The length of the common run that ends at a[i] and at each place of b.
            current = {}
            for j in index.get(a[i], ()):
                if blo <= j < bhi:
                    current[j] = length = previous.get(j - 1, 0) + 1
                    if length > size:
                        left, right, size = i + 1 - length, j + 1 - length, length
            previous = current
        # The index left out popular items and junk, which may still lengthen the run, in that order.
        for junk in (False, True):
            while (
                left > alo
                and right > blo
                and a[left - 1] == b[right - 1]
                and (b[right - 1] in self.bjunk) == junk
            ):
                left, right, size = left - 1, right - 1, size + 1
            while left + size < ahi and right + size < bhi and a[left + size] == b[right + size]:
                if (b[right + size] in self.bjunk) != junk:
                    break
                size += 1
        return left, right, size

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        """Find the longest common run of a[alo:ahi] and b[blo:bhi], the earliest of equals."""
        return Match(
            *self._longest(alo, len(self.a) if ahi is None else ahi, blo, len(self.b) if bhi is None else bhi)
        )

    def _common_runs(self) -> list[tuple[int, int, int]]:
        if self._runs is None:
            self._runs, regions = [], [(0, len(self.a), 0, len(self.b))]
            for alo, ahi, blo, bhi in regions:
                if alo < ahi and blo < bhi:
                    i, j, size = run = self._longest(alo, ahi, blo, bhi)
                    if size:
                        self._runs.append(run)
                        regions += ((alo, i, blo, j), (i + size, ahi, j + size, bhi))
        return self._runs

    def get_matching_blocks(self) -> list[Match]:
        """List the common runs in order, and then an empty one at the ends."""
        blocks = []
        for i, j, size in sorted(self._common_runs()):
            if blocks and (i, j) == (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size):
                i, j, earlier = blocks.pop()
                size += earlier
            blocks.append(Match(i, j, size))
        return [*blocks, Match(len(self.a), len(self.b), 0)]

    def get_opcodes(self) -> list[tuple[str, int, int, int, int]]:
        """List the steps that turn a into b."""
        steps, done_a, done_b = [], 0, 0
        for i, j, size in self.get_matching_blocks():
            if done_a < i or done_b < j:
                tag = "insert" if done_a == i else "delete" if done_b == j else "replace"
                steps.append((tag, done_a, i, done_b, j))
            done_a, done_b = i + size, j + size
            if size:
                steps.append(("equal", i, done_a, j, done_b))
        return steps

    def get_grouped_opcodes(self, n: int = 3) -> object:
        """Yield clusters of changes, each with up to n equal items around it."""
        steps, group = self.get_opcodes(), []
        for position, step in enumerate(steps):
            tag, i1, i2, j1, j2 = step
            is_first, is_last = position == 0, position == len(steps) - 1
            if tag != "equal" or (i2 - i1 <= 2 * n and not is_first and not is_last):
                group.append(step)
                continue
            kept = min(n, i2 - i1)
            if not is_first:
                yield [*group, (tag, i1, i1 + kept, j1, j1 + kept)]
            group = [] if is_last else [(tag, i2 - kept, i2, j2 - kept, j2)]
        if group:
            yield group

    def _share(self, common: int) -> float:
        total = len(self.a) + len(self.b)
        return 2.0 * common / total if total else 1.0

    def ratio(self) -> float:
        """Measure similarity, from 0 to 1."""
        return self._share(sum([size for _, _, size in self._common_runs()]))

    def quick_ratio(self) -> float:
        """Give an upper bound on ratio() that ignores order."""
        counts = {}
        for item in self.a:
            counts[item] = counts.get(item, 0) + 1
        return self._share(
            sum([min(count, len(self._places.get(item, ()))) for item, count in counts.items()])
        )

    def real_quick_ratio(self) -> float:
        """Give an upper bound on ratio() from the lengths alone."""
        return self._share(min(len(self.a), len(self.b)))


def get_close_matches(word: object, possibilities: object, n: int = 3, cutoff: float = 0.6) -> list:
    """List up to n possibilities that resemble the word, best first."""
    if not n > 0:
        raise ValueError(f"n must be > 0: {n!r}")
    if not 0.0 <= cutoff <= 1.0:
        raise ValueError(f"cutoff must be in [0.0, 1.0]: {cutoff!r}")
    matcher, scored = SequenceMatcher(b=word), []
    for candidate in possibilities:
        matcher.set_seq1(candidate)
        if matcher.real_quick_ratio() >= cutoff and matcher.ratio() >= cutoff:
            scored.append((matcher.ratio(), candidate))
    return [candidate for _, candidate in sorted(scored, reverse=True)[:n]]


def _hunks(a: list[str], b: list[str], n: int) -> list:
    for lines in (a, b):
        if lines and not isinstance(lines[0], str):
            raise TypeError(f"lines to compare must be str, not {type(lines[0]).__name__} ({lines[0]!r})")
    return list(SequenceMatcher(None, a, b).get_grouped_opcodes(n))


def _heading(mark: str, name: str, date: str, lineterm: str) -> str:
    return f"{mark} {name}\t{date}{lineterm}" if date else f"{mark} {name}{lineterm}"


def _lines_label(start: int, stop: int, second: int) -> str:
    return str(stop) if stop - start == 1 else f"{min(start + 1, stop)},{second}"


def unified_diff(
    a: list[str],
    b: list[str],
    fromfile: str = "",
    tofile: str = "",
    fromfiledate: str = "",
    tofiledate: str = "",
    n: int = 3,
    lineterm: str = "\n",
) -> object:
    """Yield the lines of `diff -u`."""
    hunks = _hunks(a, b, n)
    if hunks:
        yield _heading("---", fromfile, fromfiledate, lineterm)
        yield _heading("+++", tofile, tofiledate, lineterm)
    for hunk in hunks:
        (_, a1, _, b1, _), (_, _, a2, _, b2) = hunk[0], hunk[-1]
        yield f"@@ -{_lines_label(a1, a2, a2 - a1)} +{_lines_label(b1, b2, b2 - b1)} @@{lineterm}"
        for tag, i1, i2, j1, j2 in hunk:
            yield from [(" " if tag == "equal" else "-") + line for line in a[i1:i2]]
            if tag != "equal":
                yield from ["+" + line for line in b[j1:j2]]


def context_diff(
    a: list[str],
    b: list[str],
    fromfile: str = "",
    tofile: str = "",
    fromfiledate: str = "",
    tofiledate: str = "",
    n: int = 3,
    lineterm: str = "\n",
) -> object:
    """Yield the lines of `diff -c`."""
    marks = {"equal": "  ", "replace": "! ", "delete": "- ", "insert": "+ "}
    hunks = _hunks(a, b, n)
    if hunks:
        yield _heading("***", fromfile, fromfiledate, lineterm)
        yield _heading("---", tofile, tofiledate, lineterm)
    for hunk in hunks:
        yield "*" * 15 + lineterm
        for rule, lines, side, own in (("*", a, 1, "delete"), ("-", b, 3, "insert")):
            start, stop = hunk[0][side], hunk[-1][side + 1]
            label = _lines_label(start, stop, stop) if start < stop else stop
            yield f"{rule * 3} {label} {rule * 4}{lineterm}"
            if any(step[0] in ("replace", own) for step in hunk):
                yield from [
                    marks[step[0]] + line for step in hunk for line in lines[step[side] : step[side + 1]]
                ]


def IS_LINE_JUNK(line: str) -> bool:
    """Tell whether a line is blank or a lone `#`."""
    return line.strip() in ("", "#")


def IS_CHARACTER_JUNK(ch: str, ws: str = " \t") -> bool:
    """Tell whether a character is a space or a tab."""
    return ch in ws


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [f"{mark} {line}" for line in lines]


class Differ:
    """Compares lines, and points at the characters that differ between similar ones."""

    def __init__(self, linejunk: object = None, charjunk: object = None) -> None:
        self.linejunk, self.charjunk = linejunk, charjunk

    def compare(self, a: list[str], b: list[str]) -> object:
        """Yield each line behind `- `, `+ ` or two spaces, and hints behind `? `."""
        for tag, i1, i2, j1, j2 in SequenceMatcher(self.linejunk, a, b).get_opcodes():
            yield from _marked(" ", a[i1:i2]) if tag == "equal" else self._changed(a[i1:i2], b[j1:j2])

    def _anchor(self, old: list[str], new: list[str]) -> tuple[int, int] | None:
        """Pick the most alike pair of unequal lines if it is alike enough, or else the first equal pair."""
        matcher, best, anchor, equal = SequenceMatcher(self.charjunk), 0.0, None, None
        for j, after in enumerate(new):
            matcher.set_seq2(after)
            for i, before in enumerate(old):
                matcher.set_seq1(before)
                if before == after:
                    equal = equal or (i, j)
                elif (
                    matcher.real_quick_ratio() >= 0.75 and matcher.ratio() >= 0.75 and matcher.ratio() > best
                ):
                    best, anchor = matcher.ratio(), (i, j)
        return anchor or equal

    def _changed(self, old: list[str], new: list[str]) -> list[str]:
        anchor = self._anchor(old, new)
        if anchor is None:
            removed, added = _marked("-", old), _marked("+", new)
            return added + removed if len(new) < len(old) else removed + added
        i, j = anchor
        return (
            self._changed(old[:i], new[:j])
            + self._pair(old[i], new[j])
            + self._changed(old[i + 1 :], new[j + 1 :])
        )

    def _pair(self, before: str, after: str) -> list[str]:
        if before == after:
            return ["  " + before]
        marks = {"equal": " ", "replace": "^", "delete": "-", "insert": "+"}
        steps, lines = SequenceMatcher(self.charjunk, before, after).get_opcodes(), []
        for sign, line, side in (("-", before, 1), ("+", after, 3)):
            hint = "".join([marks[step[0]] * (step[side + 1] - step[side]) for step in steps])
            # A tab is kept under a tab, so that the marks line up.
            hint = "".join(
                [line[at] if mark == " " and line[at].isspace() else mark for at, mark in enumerate(hint)]
            )
            lines.append(f"{sign} {line}")
            if hint.strip():
                lines.append(f"? {hint.rstrip()}\n")
        return lines


def ndiff(
    a: list[str], b: list[str], linejunk: object = None, charjunk: object = IS_CHARACTER_JUNK
) -> object:
    """Compare lines as `Differ` does."""
    return Differ(linejunk, charjunk).compare(a, b)


def restore(delta: object, which: int) -> object:
    """Yield the first or the second text of an `ndiff`."""
    if which not in (1, 2):
        raise ValueError(f"unknown delta choice (must be 1 or 2): {which!r}")
    for line in delta:
        if line.startswith(("  ", "- " if which == 1 else "+ ")):
            yield line[2:]
