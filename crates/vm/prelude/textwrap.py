"""Wrapping, shortening and indenting text."""

from __future__ import annotations

from _wrapping import pieces, take_line

__all__ = ["TextWrapper", "dedent", "fill", "indent", "shorten", "wrap"]

_TO_SPACES = dict.fromkeys(b"\t\n\x0b\x0c\r", " ")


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
        """Split into the pieces between which a line may end, last first."""
        if not text.isprintable():
            if self.expand_tabs:
                text = text.expandtabs(self.tabsize)
            if self.replace_whitespace:
                text = text.translate(_TO_SPACES)
        stack = pieces(text, self.break_on_hyphens)
        if self.fix_sentence_endings:
            for at in range(len(stack) - 1):
                if stack[at] == " " and _ends_sentence(stack[at + 1]):
                    stack[at] = "  "
        return stack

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
        stack, lines = self._pieces(text), []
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
            room = self.width - len(margin)
            line = take_line(stack, room, self.break_long_words, self.break_on_hyphens, self.drop_whitespace)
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
