"""Escaping text for HTML, and reading it back."""

from __future__ import annotations

__all__ = ["escape", "unescape"]

# These spare most scripts the whole table of entities.
_COMMON = {"amp;": "&", "lt;": "<", "gt;": ">", "quot;": '"', "apos;": "'", "nbsp;": "\xa0"}
# HTML reads the references 128 to 159 as Windows-1252.
_WINDOWS = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ"
_LONGEST_NAME = 32


def escape(s: str, quote: bool = True) -> str:
    """Replace `&`, `<`, `>` and, unless told not to, quotes."""
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        s = s.replace(character, entity)
    return s.replace('"', "&quot;").replace("'", "&#x27;") if quote else s


def _character(code: int) -> str:
    if code == 0 or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        return "\ufffd"
    if 0x80 <= code <= 0x9F:
        return _WINDOWS[code - 0x80]
    is_control = code == 0x7F or (code < 0x20 and chr(code) not in "\t\n\f\r")
    return "" if is_control or 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE else chr(code)


def _after_ampersand(text: str) -> str:
    """Decode the reference, if any, whose `&` came just before `text`."""
    if text.startswith("#"):
        is_hex = text.startswith(("#x", "#X"))
        body = text[1 + is_hex :]
        rest = body.lstrip("0123456789abcdefABCDEF" if is_hex else "0123456789")
        digits = body[: len(body) - len(rest)]
        return (
            _character(int(digits, 16 if is_hex else 10)) + rest.removeprefix(";") if digits else "&" + text
        )
    end = text.find(";", 0, _LONGEST_NAME + 1) + 1
    if text[:end] in _COMMON:
        return _COMMON[text[:end]] + text[end:]
    if text[:2].isalpha():
        from html.entities import html5

        # Some old names, none longer than six letters, need no semicolon.
        for length in (end, 6, 5, 4, 3, 2):
            if text[:length] in html5:
                return html5[text[:length]] + text[length:]
    return "&" + text


def unescape(s: str) -> str:
    """Replace named and numeric character references."""
    if "&" not in s:
        return s
    first, *rest = s.split("&")
    return first + "".join([_after_ampersand(text) for text in rest])
