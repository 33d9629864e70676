"""A mail: its headers, and a body or further parts."""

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


_ONLY_ONCE = (
    "subject",
    "date",
    "from",
    "sender",
    "to",
    "cc",
    "bcc",
    "reply-to",
    "message-id",
    "content-type",
)
# Each kind of multipart can be wrapped in those after it.
_NESTING = ("related", "alternative", "mixed")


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
    preamble = epilogue = None
    _width = 0

    def __init__(self, policy: str | None = None) -> None:
        self._headers, self._payload, self._encoding = [], None, "utf-8"
        self.policy = policy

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
        return self.as_string()

    def __bytes__(self) -> bytes:
        return self.as_bytes()

    def _written(self, width: int, in_ascii: bool, as_bytes: bool, policy: str | None) -> str:
        from _mail_text import flatten

        text = flatten(self, width, in_ascii, as_bytes)
        return text.replace("\n", "\r\n") if (policy or self.policy) == "SMTP" else text

    def as_string(self, *, maxheaderlen: int | None = None, policy: str | None = None) -> str:
        return self._written(self._width if maxheaderlen is None else maxheaderlen, True, False, policy)

    def as_bytes(self, *, policy: str | None = None) -> bytes:
        return self._written(78, True, True, policy).encode("latin-1")

    def add_header(self, _name: str, _value: str, **_params: str | None) -> None:
        from _mail_text import parameter

        parameters = [parameter(key.replace("_", "-"), value, True) for key, value in _params.items()]
        self[_name] = "; ".join([_value, *parameters])

    def replace_header(self, _name: str, _value: str) -> None:
        names = [name.lower() for name in self.keys()]
        if _name.lower() not in names:
            raise KeyError(_name)
        place, fresh = (
            names.index(_name.lower()),
            type(self)() if isinstance(self, EmailMessage) else Message(),
        )
        fresh[self._headers[place][0]] = _value
        self._headers[place] = fresh._headers[0]

    def set_param(self, param: str, value: str, header: str = "Content-Type") -> None:
        from _mail_text import parameter

        if header not in self:
            self[header] = "text/plain"
        pairs = _parameters(self[header]) | {param.lower(): value}
        parameters = [parameter(name, text, True) for name, text in pairs.items()]
        self.replace_header(header, "; ".join([self[header].partition(";")[0], *parameters]))

    def set_boundary(self, boundary: str) -> None:
        self.set_param("boundary", boundary)

    def set_payload(self, payload: str | bytes | list) -> None:
        is_bytes = isinstance(payload, (bytes, bytearray))
        self._payload, self._encoding = (
            (payload.decode("latin-1"), "latin-1") if is_bytes else (payload, "utf-8")
        )

    def attach(self, payload: Message) -> None:
        if isinstance(self._payload, str):
            raise TypeError("Attach is not valid on a message with a non-multipart payload")
        self._payload = [*(self._payload or ()), payload]

    def _encode_body(self, data: bytes, transfer: str) -> None:
        from _mail_text import encode_body

        self._payload, self._encoding = encode_body(data, transfer), "latin-1"
        self["Content-Transfer-Encoding"] = transfer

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
    _width = 78

    def __str__(self) -> str:
        return self._written(self._width, False, False, None)

    def __setitem__(self, name: str, value: object) -> None:
        if name.lower() in _ONLY_ONCE and name in self:
            raise ValueError(f"There may be at most 1 {name} headers in a message")
        if hasattr(value, "strftime"):
            value = utils.format_datetime(value)
        elif isinstance(value, (list, tuple)) and not isinstance(value, _Address):
            value = ", ".join([str(address) for address in value])
        if len((str(value) + ".").splitlines()) > 1:
            raise ValueError("Header values may not contain linefeed or carriage return characters")
        self._headers.append((name, str(value)))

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

    def clear_content(self) -> None:
        self._headers = [pair for pair in self._headers if not pair[0].lower().startswith("content-")]
        self._payload = None

    def set_content(
        self,
        content: str | bytes,
        /,
        *types: str,
        maintype: str | None = None,
        subtype: str | None = None,
        charset: str = "utf-8",
        cte: str | None = None,
        disposition: str | None = None,
        filename: str | None = None,
        cid: str | None = None,
        params: dict | None = None,
    ) -> None:
        from _mail_text import best_transfer

        if self.get_content_maintype() == "multipart":
            raise TypeError("set_content not valid on multipart")
        if isinstance(content, str) and maintype is None and len(types) < 2:
            kind, params = f"text/{subtype or (*types, 'plain')[0]}", {"charset": charset, **(params or {})}
            data = b"\n".join(content.encode(charset).splitlines()) + b"\n"
            cte = cte or best_transfer(data)
        else:
            types = [part for part in (*types, maintype, subtype) if part]
            if not isinstance(content, (bytes, bytearray)) or len(types) != 2:
                raise TypeError("set_content() takes a str, or bytes with a maintype and a subtype")
            kind, data, cte = "/".join(types), content, cte or "base64"
        self.clear_content()
        self.add_header("Content-Type", kind, **(params or {}))
        self._encode_body(data, cte)
        if disposition or filename:
            named = {"filename": filename} if filename else {}
            self.add_header("Content-Disposition", disposition or "attachment", **named)
        if cid:
            self["Content-ID"] = cid
        if "MIME-Version" not in self:
            self["MIME-Version"] = "1.0"

    def _become(self, subtype: str) -> None:
        """Turn into this kind of multipart. What the message held becomes its first part."""
        own = self.get_content_subtype()
        if self.get_content_maintype() == "multipart" and own in _NESTING[_NESTING.index(subtype) :]:
            if own != subtype:
                raise ValueError(f"Cannot convert {own} to {subtype}")
            return
        first = type(self)(self.policy)
        first._headers = [pair for pair in self._headers if pair[0].lower().startswith("content-")]
        first._payload, first._encoding = self._payload, self._encoding
        self.clear_content()
        self._payload = [first] if first._headers else []
        self["Content-Type"] = f"multipart/{subtype}"

    def _add_part(self, subtype: str, disposition: str | None, args: tuple, options: dict) -> None:
        part = type(self)(self.policy)
        part.set_content(*args, **options)
        if disposition and "Content-Disposition" not in part:
            part["Content-Disposition"] = disposition
        self._become(subtype)
        self.attach(part)

    def add_related(self, *args: object, **options: object) -> None:
        self._add_part("related", "inline", args, options)

    def add_alternative(self, *args: object, **options: object) -> None:
        self._add_part("alternative", None, args, options)

    def add_attachment(self, *args: object, **options: object) -> None:
        self._add_part("mixed", "attachment", args, options)
