"""A parsed mail: its headers, and a body or further parts."""

from __future__ import annotations

import re
from collections import namedtuple
from collections.abc import Iterator, Sequence
from email import header, utils
from typing import Any
from urllib.parse import unquote

__all__ = ["EmailMessage", "Message"]

_PARAMETER = re.compile(r""";\s*([^\s;=]+)\s*(?:=\s*("(?:[^"\\]|\\.)*"|[^;]*))?""")
_BODIES = ("text/plain", "text/html", "multipart/related", "multipart/alternative")


def _parameters(value: str) -> dict[str, str]:
    found = {}
    for name, text in _PARAMETER.findall(value):
        (name, star, _), text = name.lower().partition("*"), utils.unquote(text.strip())
        charset, _, encoded = text.partition("'")
        if star and "'" in encoded:
            text = unquote(encoded.partition("'")[2], charset or "utf-8")
        found[name] = found.get(name, "") + text if star else text
    return found


class Message:
    def __init__(self) -> None:
        self._headers, self._payload, self._encoding = [], None, "utf-8"

    def _present(self, name: str, value: str) -> str:
        return value

    def __len__(self) -> int:
        return len(self._headers)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def __getitem__(self, name: str) -> Any:
        return self.get(name)

    def __setitem__(self, name: str, value: str) -> None:
        self._headers.append((name, value))

    def __delitem__(self, name: str) -> None:
        self._headers = [pair for pair in self._headers if pair[0].lower() != name.lower()]

    def __str__(self) -> str:
        raise NotImplementedError("a message can be read but not written out: join its items() and its body")

    def keys(self) -> list[str]:
        return [name for name, _ in self._headers]

    def values(self) -> list[str]:
        return [self._present(name, value) for name, value in self._headers]

    def items(self) -> list[tuple[str, str]]:
        return list(zip(self.keys(), self.values()))

    def get_all(self, name: str, failobj: Any = None) -> Any:
        return [
            self._present(own, value) for own, value in self._headers if own.lower() == name.lower()
        ] or failobj

    def get(self, name: str, failobj: Any = None) -> Any:
        return self.get_all(name, [failobj])[0]

    def get_param(self, param: str, failobj: Any = None, header: str = "content-type") -> Any:
        return _parameters(self.get(header, "")).get(param.lower(), failobj)

    def get_content_type(self) -> str:
        kind = self.get("content-type", "").partition(";")[0].strip().lower()
        return kind if kind.count("/") == 1 else "text/plain"

    def get_content_maintype(self) -> str:
        return self.get_content_type().partition("/")[0]

    def get_content_subtype(self) -> str:
        return self.get_content_type().partition("/")[2]

    def get_content_charset(self, failobj: Any = None) -> Any:
        return self.get_param("charset", "").lower() or failobj

    def get_content_disposition(self) -> str | None:
        return self.get("content-disposition", "").partition(";")[0].strip().lower() or None

    def get_boundary(self, failobj: Any = None) -> Any:
        return self.get_param("boundary", failobj)

    def get_filename(self, failobj: Any = None) -> Any:
        return self.get_param("filename", None, "content-disposition") or self.get_param("name", failobj)

    def is_multipart(self) -> bool:
        return isinstance(self._payload, list)

    def get_payload(self, i: int | None = None, decode: bool = False) -> Any:
        if self.is_multipart():
            return None if decode else self._payload if i is None else self._payload[i]
        if i is not None:
            raise TypeError(f"Expected list, got {type(self._payload)}")
        if self._payload is None or not decode and (self._encoding == "utf-8" or self._payload.isascii()):
            return self._payload
        data = self._payload.encode(self._encoding)
        if not decode:
            return data.decode(self.get_content_charset("ascii"), "replace")
        undo = {"base64": header._unpacked, "quoted-printable": header._unquoted}
        return undo.get(self.get("content-transfer-encoding", "").lower(), bytes)(data)

    def walk(self) -> Iterator[Message]:
        yield self
        for part in self._payload if self.is_multipart() else ():
            yield from part.walk()


class _Address(namedtuple("Address", "display_name username domain")):
    @property
    def addr_spec(self) -> str:
        return f"{self.username}@{self.domain}" if self.domain else self.username

    def __str__(self) -> str:
        name = self.display_name
        if any(char in '()<>[]@,:;.\\"' for char in name):
            name = f'"{utils.quote(name)}"'
        return f"{name} <{self.addr_spec}>" if name else self.addr_spec


class _Header(str):
    """Decoded text, which has `addresses`, `datetime` or `params` where its header does."""


def _decoded(text: str) -> str:
    text = re.sub(r"(?<=\?=)\s+(?==\?)", "", text)
    return header._WORD.sub(lambda word: header.make_header(header.decode_header(word[0])), text)


class EmailMessage(Message):
    def _present(self, name: str, value: str) -> str:
        text, kind, extras = re.sub(r"\r?\n", "", value), name.lower().removeprefix("resent-"), {}
        if kind in ("from", "to", "cc", "bcc", "sender", "reply-to"):
            pairs = [(_decoded(shown), spec.partition("@")) for shown, spec in utils.getaddresses([text])]
            extras["addresses"] = tuple(_Address(shown, spec[0], spec[2]) for shown, spec in pairs)
            text = ", ".join(str(address) for address in extras["addresses"])
        elif kind == "date":
            extras["datetime"] = utils.parsedate(text) and utils.parsedate_to_datetime(text)
            text = utils.format_datetime(extras["datetime"]) if extras["datetime"] else text
        elif kind in ("content-type", "content-disposition"):
            extras["params"] = {key: _decoded(item) for key, item in _parameters(text).items()}
            pairs = [f'{key}="{utils.quote(item)}"' for key, item in extras["params"].items()]
            text = "; ".join([text.partition(";")[0], *pairs])
        shown = _Header(_decoded(text))
        for attribute, extra in {"name": name, **extras}.items():
            setattr(shown, attribute, extra)
        return shown

    def is_attachment(self) -> bool:
        return self.get_content_disposition() == "attachment"

    def iter_parts(self) -> Iterator[Message]:
        return iter(self._payload if self.is_multipart() else ())

    def _bodies(self) -> Iterator[EmailMessage]:
        if not self.is_attachment() and self.get_content_maintype() in ("text", "multipart"):
            yield self
            parts = list(self.iter_parts())
            for part in parts[:1] if self.get_content_subtype() == "related" else parts:
                yield from part._bodies()

    def get_body(self, preferencelist: Sequence[str] = ("related", "html", "plain")) -> EmailMessage | None:
        bodies = [part for part in self._bodies() if part.get_content_subtype() in preferencelist]
        return min(bodies, key=lambda part: preferencelist.index(part.get_content_subtype()), default=None)

    def iter_attachments(self) -> Iterator[Message]:
        if self.get_content_maintype() != "multipart" or self.get_content_subtype() == "alternative":
            return
        parts, unseen = list(self.iter_parts()), list(_BODIES)
        if self.get_content_subtype() == "related":
            parts, unseen = parts[1:], []
        for part in parts:
            if part.get_content_type() in unseen and not part.is_attachment():
                unseen.remove(part.get_content_type())
            else:
                yield part

    def get_content(self, *, errors: str = "replace") -> Any:
        if self.get_content_maintype() == "multipart":
            raise KeyError(self.get_content_type())
        if self.is_multipart():
            return self._payload[0]
        data = self.get_payload(decode=True)
        return (
            data.decode(self.get_content_charset("ascii"), errors)
            if self.get_content_maintype() == "text"
            else data
        )
