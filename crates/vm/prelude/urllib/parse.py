"""Taking URLs apart, putting them together, and percent-encoding."""

from __future__ import annotations

from collections import namedtuple

import _url

__all__ = [
    "DefragResult",
    "ParseResult",
    "SplitResult",
    "parse_qs",
    "parse_qsl",
    "quote",
    "quote_from_bytes",
    "quote_plus",
    "unquote",
    "unquote_plus",
    "unquote_to_bytes",
    "urldefrag",
    "urlencode",
    "urljoin",
    "urlparse",
    "urlsplit",
    "urlunparse",
    "urlunsplit",
]

_IN_SCHEME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."
_CONTROLS = bytes(range(33)).decode()

# Schemes whose URLs may have `;parameters`, may be relative, and are written with `//`.
_COMMON = ("", "ftp", "http", "https", "imap", "mms", "prospero", "rtsp", "rtsps", "rtspu", "sftp", "shttp")
_WITH_PARAMETERS = (*_COMMON, "hdl", "sip", "sips", "tel")
_RELATIVE = (*_COMMON, "file", "gopher", "nntp", "svn", "svn+ssh", "wais", "ws", "wss")
_WITH_AUTHORITY = (*_RELATIVE, "git", "git+ssh", "nfs", "rsync", "snews", "telnet")


class _Authority:
    """The parts of `user:password@host:port`."""

    def _credentials(self) -> list[str | None]:
        written, at, _ = self.netloc.rpartition("@")
        return [*written.split(":", 1), None] if at else [None, None]

    def _address(self) -> tuple[str, str]:
        address = self.netloc.rpartition("@")[2]
        if "[" not in address:
            return address.partition(":")[::2]
        host, _, after = address.partition("[")[2].partition("]")
        return host, after.partition(":")[2]

    @property
    def username(self) -> str | None:
        return self._credentials()[0]

    @property
    def password(self) -> str | None:
        return self._credentials()[1]

    @property
    def hostname(self) -> str | None:
        host, percent, zone = self._address()[0].partition("%")
        return host.lower() + percent + zone or None

    @property
    def port(self) -> int | None:
        port = self._address()[1]
        if not port:
            return None
        if port.strip("0123456789"):
            raise ValueError(f"Port could not be cast to integer value as {port!r}")
        if int(port) > 65535:
            raise ValueError("Port out of range 0-65535")
        return int(port)


class SplitResult(namedtuple("SplitResult", "scheme netloc path query fragment"), _Authority):
    """What `urlsplit` gives."""

    def geturl(self) -> str:
        """Put the URL together again."""
        return urlunsplit(self)


class ParseResult(namedtuple("ParseResult", "scheme netloc path params query fragment"), _Authority):
    """What `urlparse` gives."""

    def geturl(self) -> str:
        """Put the URL together again."""
        return urlunparse(self)


class DefragResult(namedtuple("DefragResult", "url fragment")):
    """What `urldefrag` gives."""

    def geturl(self) -> str:
        """Put the URL together again."""
        return f"{self.url}#{self.fragment}" if self.fragment else self.url


def urlsplit(url: str, scheme: str = "", allow_fragments: bool = True) -> SplitResult:
    """Split `scheme://netloc/path?query#fragment`."""
    if not isinstance(url, str):
        raise TypeError(f"a URL must be a str, not {type(url).__name__}")
    rest = url
    if not url[:1].isalnum():
        rest = rest.lstrip(_CONTROLS)
    rest = rest.replace("\t", "").replace("\r", "").replace("\n", "")
    name, colon, after = rest.partition(":")
    if colon and name.isascii() and (name.isalpha() or (name[:1].isalpha() and not name.strip(_IN_SCHEME))):
        scheme, rest = name.lower(), after
    netloc = fragment = ""
    if rest.startswith("//"):
        netloc = rest[2:].partition("/")[0].partition("?")[0].partition("#")[0]
        rest = rest[2 + len(netloc) :]
        if ("[" in netloc) != ("]" in netloc):
            raise ValueError("Invalid IPv6 URL")
    if allow_fragments:
        rest, _, fragment = rest.partition("#")
    path, _, query = rest.partition("?")
    return SplitResult(scheme, netloc, path, query, fragment)


def urlparse(url: str, scheme: str = "", allow_fragments: bool = True) -> ParseResult:
    """Split as `urlsplit` does, and also split `;params` off the path's last segment."""
    scheme, netloc, path, query, fragment = urlsplit(url, scheme, allow_fragments)
    at = path.find(";", path.rfind("/") + 1) if scheme in _WITH_PARAMETERS else -1
    path, params = (path, "") if at < 0 else (path[:at], path[at + 1 :])
    return ParseResult(scheme, netloc, path, params, query, fragment)


def urlunsplit(components: tuple) -> str:
    """Join the five parts of a URL."""
    scheme, netloc, path, query, fragment = [part or "" for part in components]
    if netloc or (scheme and scheme in _WITH_AUTHORITY and not path.startswith("//")):
        path = "//" + netloc + ("/" + path if path and path[0] != "/" else path)
    return (scheme and scheme + ":") + path + (query and "?" + query) + (fragment and "#" + fragment)


def urlunparse(components: tuple) -> str:
    """Join the six parts of a URL."""
    scheme, netloc, path, params, query, fragment = components
    return urlunsplit((scheme, netloc, f"{path};{params}" if params else path, query, fragment))


def _resolve(base: str, path: str) -> str:
    """Follow a path from the folder of another, and remove `.` and `..`."""
    segments = path.split("/")
    if not path.startswith("/"):
        segments = base.split("/")[: -1 if base else None] + segments
        segments = [segment for at, segment in enumerate(segments) if segment or at in (0, len(segments) - 1)]
    kept = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/".join([*kept, ""] if segments[-1] in (".", "..") else kept) or "/"


def urljoin(base: str, url: str, allow_fragments: bool = True) -> str:
    """Resolve a link against the URL of the page that it is on."""
    if not base or not url:
        return base or url
    page = urlparse(base, "", allow_fragments)
    scheme, netloc, path, params, query, fragment = urlparse(url, page.scheme, allow_fragments)
    if scheme != page.scheme or scheme not in _RELATIVE:
        return url
    if not netloc:
        netloc = page.netloc
        if path or params:
            path = _resolve(page.path, path)
        else:
            path, params, query = page.path, page.params, query or page.query
    return urlunparse((scheme, netloc, path, params, query, fragment))


def urldefrag(url: str) -> DefragResult:
    """Split off the fragment."""
    if "#" not in url:
        return DefragResult(url, "")
    parts = urlparse(url)
    return DefragResult(urlunparse((*parts[:5], "")), parts.fragment)


def quote_from_bytes(bs: bytes, safe: str | bytes = "/") -> str:
    """Percent-encode bytes."""
    if not isinstance(bs, bytes):
        raise TypeError("quote_from_bytes() expected bytes")
    return _url.quote(bs, safe)


def quote(
    string: str | bytes, safe: str = "/", encoding: str | None = None, errors: str | None = None
) -> str:
    """Percent-encode text."""
    if isinstance(string, str):
        if encoding is None and errors is None:
            return _url.quote(string, safe)
        string = string.encode(encoding or "utf-8", errors or "strict")
    elif encoding is not None or errors is not None:
        raise TypeError(f"quote() doesn't support '{'errors' if encoding is None else 'encoding'}' for bytes")
    return quote_from_bytes(string, safe)


def quote_plus(
    string: str | bytes, safe: str = "", encoding: str | None = None, errors: str | None = None
) -> str:
    """Percent-encode text for a query, with `+` for a space."""
    return quote(string, safe + (" " if isinstance(safe, str) else b" "), encoding, errors).replace(" ", "+")


def unquote_to_bytes(string: str | bytes) -> bytes:
    """Decode percent escapes to bytes."""
    return _url.unquote(string)


def unquote(string: str | bytes, encoding: str = "utf-8", errors: str = "replace") -> str:
    """Decode percent escapes."""
    if type(string) is str and "%" not in string:
        return string
    encoding, errors = encoding or "utf-8", errors or "replace"
    if isinstance(string, bytes) or string.isascii():
        return unquote_to_bytes(string).decode(encoding, errors)
    # Characters beyond ASCII are already decoded, and must not pass through another encoding.
    parts, start = [], 0
    for at, character in enumerate(string):
        if not character.isascii():
            parts += (unquote(string[start:at], encoding, errors), character)
            start = at + 1
    return "".join(parts) + unquote(string[start:], encoding, errors)


def unquote_plus(string: str, encoding: str = "utf-8", errors: str = "replace") -> str:
    """Decode percent escapes, and `+` as a space."""
    return unquote(string.replace("+", " "), encoding, errors)


def parse_qsl(
    qs: str,
    keep_blank_values: bool = False,
    strict_parsing: bool = False,
    encoding: str = "utf-8",
    errors: str = "replace",
    max_num_fields: int | None = None,
    separator: str = "&",
) -> list[tuple[str, str]]:
    """Read a query as a list of names and values."""
    fields, pairs = qs.split(separator) if qs else [], []
    if max_num_fields is not None and len(fields) > max_num_fields:
        raise ValueError("Max number of fields exceeded")
    for field in fields:
        name, equals, value = field.partition("=")
        if strict_parsing and not equals:
            raise ValueError(f"bad query field: {field!r}")
        if value or (field and keep_blank_values):
            pairs.append((unquote_plus(name, encoding, errors), unquote_plus(value, encoding, errors)))
    return pairs


def parse_qs(qs: str, *options: object, **named_options: object) -> dict[str, list[str]]:
    """Read a query as a dict of lists. It takes the options of `parse_qsl`."""
    values = {}
    for name, value in parse_qsl(qs, *options, **named_options):
        values.setdefault(name, []).append(value)
    return values


def urlencode(
    query: object,
    doseq: bool = False,
    safe: str = "",
    encoding: str | None = None,
    errors: str | None = None,
    quote_via: object = quote_plus,
) -> str:
    """Write a mapping, or pairs, as a query. With `doseq`, a list repeats its name."""

    def encode(part: object) -> str:
        return (
            quote_via(part, safe) if isinstance(part, bytes) else quote_via(str(part), safe, encoding, errors)
        )

    if hasattr(query, "items"):
        query = query.items()
    elif not hasattr(query, "__len__") or (query and not isinstance(query[0], tuple)):
        raise TypeError("not a valid non-string sequence or mapping object")
    fields = []
    for name, value in query:
        is_many = doseq and not isinstance(value, (str, bytes)) and hasattr(value, "__len__")
        fields += [f"{encode(name)}={encode(item)}" for item in (value if is_many else [value])]
    return "&".join(fields)
