"""A forgiving reader of HTML, which calls a method for each thing that it meets."""

from __future__ import annotations

import re
from html import unescape

from _markup import html_start_tag

__all__ = ["HTMLParser"]

_TAG_NAME = re.compile(r"[a-zA-Z][^\s/>]*")
_REFERENCE = re.compile(r"&(?:#([0-9]+|[xX][0-9a-fA-F]+)|([a-zA-Z][-.a-zA-Z0-9]*));?")
_MARKUP = re.compile(r"[<&]")
_OPEN_REFERENCE = re.compile(r"&[#\w]{0,32}\Z")


class HTMLParser:
    """Subclass it, override the `handle_` methods, and call `feed`."""

    CDATA_CONTENT_ELEMENTS = ("script", "style")

    def __init__(self, *, convert_charrefs: bool = True) -> None:
        self.convert_charrefs = convert_charrefs
        self.reset()

    def reset(self) -> None:
        """Forget any unread text."""
        self.rawdata, self.lasttag, self.lineno, self.offset = "", "???", 1, 0
        self.__raw_end = self.__tag_text = None

    def feed(self, data: str) -> None:
        """Read more text. What may be incomplete waits for the next call."""
        self.rawdata += data
        self.__read(False)

    def close(self) -> None:
        """Read what is still waiting."""
        self.__read(True)

    def getpos(self) -> tuple[int, int]:
        """Give the line and the offset in it of what is being handled."""
        return self.lineno, self.offset

    def get_starttag_text(self) -> str | None:
        """Give the last start tag as it was written."""
        return self.__tag_text

    def __read(self, is_final: bool) -> None:
        """Each step returns where it ended, or None if it needs more text."""
        text, at = self.rawdata, 0
        while at < len(text):
            if self.__raw_end:
                end = self.__raw_text(text, at)
            elif text[at] == "<":
                end = self.__markup(text, at)
            elif text[at] == "&" and not self.convert_charrefs:
                end = self.__reference(text, at, is_final)
            else:
                end = self.__text(text, at, is_final)
            if end is None:
                if not is_final:
                    break
                end = len(text)
                self.handle_data(
                    unescape(text[at:]) if self.convert_charrefs and not self.__raw_end else text[at:]
                )
            breaks = text.count("\n", at, end)
            self.lineno += breaks
            self.offset = end - text.rfind("\n", at, end) - 1 if breaks else self.offset + end - at
            at = end
        self.rawdata = text[at:]

    def __raw_text(self, text: str, at: int) -> int | None:
        closing = self.__raw_end.search(text, at)
        if not closing:
            return None
        self.__raw_end = None
        if closing.start() > at:
            self.handle_data(text[at : closing.start()])
        return closing.start()

    def __text(self, text: str, at: int, is_final: bool) -> int | None:
        if not self.convert_charrefs:
            found = _MARKUP.search(text, at)
            end = found.start() if found else len(text)
            self.handle_data(text[at:end])
            return end
        end = text.find("<", at)
        if end < 0:
            if not is_final and _OPEN_REFERENCE.search(text[at:][-34:]):
                return None
            end = len(text)
        self.handle_data(unescape(text[at:end]))
        return end

    def __reference(self, text: str, at: int, is_final: bool) -> int | None:
        if not is_final and _OPEN_REFERENCE.match(text, at):
            return None
        found = _REFERENCE.match(text, at)
        if not found:
            self.handle_data("&")
            return at + 1
        if found[1]:
            self.handle_charref(found[1])
        else:
            self.handle_entityref(found[2])
        return found.end()

    def __markup(self, text: str, at: int) -> int | None:
        first = text[at + 1 : at + 2]
        if first.isalpha() and first.isascii():
            return self.__start_tag(text, at)
        if first == "/":
            return self.__end_tag(text, at)
        for opening, closing, handle in (
            ("<!--", "-->", self.handle_comment),
            ("<![", "]]>" if text.startswith("<![CDATA[", at) else "]>", self.unknown_decl),
            (
                "<!",
                ">",
                self.handle_decl if text[at + 2 : at + 9].lower() == "doctype" else self.handle_comment,
            ),
            ("<?", ">", self.handle_pi),
        ):
            if text.startswith(opening, at):
                end = text.find(closing, at + len(opening))
                if end < 0:
                    return None
                handle(text[at + len(opening) : end])
                return end + len(closing)
        if at + 1 == len(text):
            return None
        self.handle_data("<")
        return at + 1

    def __end_tag(self, text: str, at: int) -> int | None:
        end = text.find(">", at)
        if end < 0:
            return None
        inside = text[at + 2 : end]
        if inside.isalpha() and inside.isascii():
            self.handle_endtag(inside.lower())
        elif name := _TAG_NAME.match(inside.lstrip()):
            self.handle_endtag(name[0].lower())
        elif inside:
            self.handle_comment(inside)
        return end + 1

    def __start_tag(self, text: str, start: int) -> int | None:
        found = html_start_tag(text, start)
        if found is None:
            return None
        tag, attributes, end, closes = found
        self.lasttag = tag
        written = self.__tag_text = text[start:end]
        if "&" in written:
            attributes = [(name, value and unescape(value)) for name, value in attributes]
        if closes:
            self.handle_startendtag(tag, attributes)
        else:
            self.handle_starttag(tag, attributes)
            if tag in self.CDATA_CONTENT_ELEMENTS:
                self.__raw_end = re.compile(rf"</\s*{tag}\s*>", re.IGNORECASE)
        return end

    def handle_startendtag(self, tag: str, attrs: list) -> None:
        """Meet `<tag/>`, by default as a start tag and an end tag."""
        self.handle_starttag(tag, attrs)
        self.handle_endtag(tag)

    def handle_starttag(self, tag: str, attrs: list) -> None:
        """Meet `<tag name="value">`."""

    def handle_endtag(self, tag: str) -> None:
        """Meet `</tag>`."""

    def handle_data(self, data: str) -> None:
        """Meet text."""

    def handle_comment(self, data: str) -> None:
        """Meet `<!--data-->`."""

    def handle_decl(self, decl: str) -> None:
        """Meet `<!DOCTYPE ...>`."""

    def handle_pi(self, data: str) -> None:
        """Meet `<?data>`."""

    def handle_entityref(self, name: str) -> None:
        """Meet `&name;`, unless references are converted."""

    def handle_charref(self, name: str) -> None:
        """Meet `&#name;`, unless references are converted."""

    def unknown_decl(self, data: str) -> None:
        """Meet `<![data]>`."""
