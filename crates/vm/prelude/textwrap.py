"""Wrapping, shortening and indenting text."""

from __future__ import annotations

__all__ = ["TextWrapper", "dedent", "fill", "indent", "shorten", "wrap"]

_SPACES = " \t\n\x0b\x0c\r"


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _shape(word: str) -> str:
    """Reduce a word to `a` for a letter, `0` for a digit, `.` for punctuation, `-`, and `?` for the rest."""
    return "".join(
        [
            "0"
            if c.isdecimal()
            else "a"
            if _is_word(c)
            else "-"
            if c == "-"
            else "."
            if c in "!\"'&.,?"
            else "?"
            for c in word
        ]
    )


def _split_at_hyphens(word: str) -> list[str]:
    """Split after a hyphen inside a compound word, and around a dash (`--`) between words."""
    shape, parts, start = _shape(word), [], 0
    at = shape.find("-", 1)
    while at > 0:
        end = at + 1
        while shape.startswith("-", end):
            end += 1
        if end - at > 1:
            if shape[at - 1] in "a0." and shape.startswith(("a", "0"), end):
                parts += (word[start:at], word[at:end])
                start = end
        elif shape.endswith(("aa", "a-a"), 0, at) and shape.startswith(("aa", "a-a"), end):
            parts.append(word[start:end])
            start = end
        at = shape.find("-", end)
    return [*parts, word[start:]]


def _runs(text: str) -> list[str]:
    """Split into words and the runs of white space between them."""
    if not any(space in text for space in _SPACES[1:]) and "  " not in text:
        return [run for word in text.split(" ") for run in (" ", word) if run][1:]
    runs, start = [], 0
    for at in range(1, len(text) + 1):
        if at == len(text) or (text[at] in _SPACES) != (text[start] in _SPACES):
            runs.append(text[start:at])
            start = at
    return runs


def _ends_sentence(word: str) -> bool:
    word = word[:-1] if word.endswith(("'", '"')) else word
    return word.endswith((".", "!", "?")) and "a" <= word[-2:-1] <= "z"


class TextWrapper:
    """Settings for wrapping paragraphs."""

    def __init__(
        self,
        width: int = 70,
        initial_indent: str = "",
        subsequent_indent: str = "",
        expand_tabs: bool = True,
        replace_whitespace: bool = True,
        fix_sentence_endings: bool = False,
        break_long_words: bool = True,
        drop_whitespace: bool = True,
        break_on_hyphens: bool = True,
        tabsize: int = 8,
        *,
        max_lines: int | None = None,
        placeholder: str = " [...]",
    ) -> None:
        self.width, self.max_lines, self.placeholder = width, max_lines, placeholder
        self.initial_indent, self.subsequent_indent = initial_indent, subsequent_indent
        self.expand_tabs, self.tabsize = expand_tabs, tabsize
        self.replace_whitespace, self.drop_whitespace = replace_whitespace, drop_whitespace
        self.break_long_words, self.break_on_hyphens = break_long_words, break_on_hyphens
        self.fix_sentence_endings = fix_sentence_endings

    def _pieces(self, text: str) -> list[str]:
        """Split into the pieces between which a line may end."""
        if self.expand_tabs:
            text = text.expandtabs(self.tabsize)
        if self.replace_whitespace:
            for space in _SPACES[1:]:
                text = text.replace(space, " ")
        pieces = []
        for run in _runs(text):
            if self.break_on_hyphens and "-" in run:
                pieces += _split_at_hyphens(run)
            elif self.fix_sentence_endings and run == " " and pieces and _ends_sentence(pieces[-1]):
                pieces.append("  ")
            else:
                pieces.append(run)
        return pieces

    def _take_line(self, stack: list[str], room: int) -> list[str]:
        """Move pieces off the stack while they fit, and part of one that is longer than any line."""
        line, left = [], room
        while stack and len(stack[-1]) <= left:
            line.append(stack.pop())
            left -= len(line[-1])
        if stack and len(stack[-1]) > room:
            if self.break_long_words:
                word, cut = stack[-1], left if room > 0 else 1
                hyphen = word.rfind("-", 0, cut) if self.break_on_hyphens and len(word) > cut else -1
                if hyphen > 0 and word[:hyphen].strip("-"):
                    cut = hyphen + 1
                line.append(word[:cut])
                stack[-1] = word[cut:]
            elif not line:
                line.append(stack.pop())
        if self.drop_whitespace and line and not line[-1].strip():
            line.pop()
        return line

    def _truncate(self, lines: list[str], line: list[str], margin: str) -> list[str]:
        """End the text with the placeholder, on this line or else on the one before."""
        room = self.width - len(margin) - len(self.placeholder)
        length = len("".join(line))
        while line and (length > room or not line[-1].strip()):
            length -= len(line.pop())
        if line:
            return [*lines, margin + "".join(line) + self.placeholder]
        if lines and len(lines[-1].rstrip() + self.placeholder) <= self.width:
            return [*lines[:-1], lines[-1].rstrip() + self.placeholder]
        return [*lines, margin + self.placeholder.lstrip()]

    def wrap(self, text: str) -> list[str]:
        """Break a paragraph into lines."""
        stack, lines = self._pieces(text)[::-1], []
        if self.width <= 0:
            raise ValueError(f"invalid width {self.width!r} (must be > 0)")
        if self.max_lines is not None:
            margin = self.subsequent_indent if self.max_lines > 1 else self.initial_indent
            if len(margin + self.placeholder.lstrip()) > self.width:
                raise ValueError("placeholder too large for max width")
        while stack:
            margin = self.subsequent_indent if lines else self.initial_indent
            if lines and self.drop_whitespace and not stack[-1].strip():
                stack.pop()
            line = self._take_line(stack, self.width - len(margin))
            if not line:
                continue
            written = margin + "".join(line)
            if self.max_lines is not None and len(lines) + 1 >= self.max_lines:
                is_last = not stack or (self.drop_whitespace and len(stack) == 1 and not stack[0].strip())
                if not is_last or len(written) > self.width:
                    return self._truncate(lines, line, margin)
            lines.append(written)
        return lines

    def fill(self, text: str) -> str:
        """Wrap a paragraph, and join its lines."""
        return "\n".join(self.wrap(text))


def wrap(text: str, width: int = 70, **options: object) -> list[str]:
    """Break a paragraph into lines."""
    return TextWrapper(width, **options).wrap(text)


def fill(text: str, width: int = 70, **options: object) -> str:
    """Wrap a paragraph, and join its lines."""
    return TextWrapper(width, **options).fill(text)


def shorten(text: str, width: int, **options: object) -> str:
    """Collapse white space, and drop words from the end until the text fits."""
    return TextWrapper(width, max_lines=1, **options).fill(" ".join(text.split()))


def dedent(text: str) -> str:
    """Remove the indentation that all lines share."""
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    margins = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line] or [""]
    # What the first and the last in sorted order share, all share.
    first, last, shared = min(margins), max(margins), 0
    while shared < len(first) and first[shared] == last[shared]:
        shared += 1
    return "\n".join([line[shared:] for line in lines])


def indent(text: str, prefix: str, predicate: object = None) -> str:
    """Put a prefix on each line that is not blank, or that `predicate` picks."""
    picks = predicate or str.strip
    return "".join([prefix + line if picks(line) else line for line in text.splitlines(True)])
