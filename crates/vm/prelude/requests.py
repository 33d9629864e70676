"""The everyday part of the `requests` library, over `http_request`."""

import requests.auth as auth
import requests.exceptions as exceptions
from _http import Headers, body_of
from requests.exceptions import (
    ConnectionError,
    ConnectTimeout,
    HTTPError,
    JSONDecodeError,
    ReadTimeout,
    RequestException,
    Timeout,
    TooManyRedirects,
)
from requests.status_codes import codes

__all__ = [
    "ConnectTimeout",
    "ConnectionError",
    "HTTPError",
    "JSONDecodeError",
    "ReadTimeout",
    "RequestException",
    "Response",
    "Session",
    "Timeout",
    "TooManyRedirects",
    "auth",
    "codes",
    "delete",
    "exceptions",
    "get",
    "head",
    "options",
    "patch",
    "post",
    "put",
    "request",
]


class PreparedRequest:
    """What is sent. An `auth` object gets it, and may change it."""

    def __init__(self, method: str, url: str, headers: Headers, body: str | bytes | None) -> None:
        self.method = method
        self.url = url
        self.headers = headers
        self.body = body

    def __repr__(self) -> str:
        return f"<PreparedRequest [{self.method}]>"


def _encoding(headers: Headers) -> str | None:
    kind = headers.get("content-type", "")
    start = kind.lower().find("charset=")
    if start >= 0:
        return kind[start + len("charset=") :].partition(";")[0].strip(" '\"")
    if "text" in kind:
        return "ISO-8859-1"
    return "utf-8" if "application/json" in kind else None


def _earlier(status: int, url: str, location: str) -> "Response":
    answer = {"status": status, "reason": "", "url": url, "headers": {"location": location}, "body": ""}
    return Response(answer)


class Response:
    def __init__(self, answer: dict) -> None:
        self.status_code = answer["status"]
        self.reason = answer["reason"]
        self.url = answer["url"]
        self.headers = Headers(answer["headers"])
        self.content = body_of(answer)
        self.encoding = _encoding(self.headers)
        self.history = [_earlier(*redirect) for redirect in answer.get("redirects") or ()]
        self.request = None
        self.ok = self.status_code < 400
        self.is_redirect = self.status_code in (301, 302, 303, 307, 308) and "location" in self.headers
        self.is_permanent_redirect = self.is_redirect and self.status_code in (301, 308)

    def __repr__(self) -> str:
        return f"<Response [{self.status_code}]>"

    def __bool__(self) -> bool:
        return self.ok

    def __enter__(self) -> "Response":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """The connection closed when the body had been read."""

    @property
    def text(self) -> str:
        try:
            return self.content.decode(self.encoding or "utf-8", "replace")
        except LookupError:
            return self.content.decode("utf-8", "replace")

    @property
    def apparent_encoding(self) -> str:
        if self.content.isascii():
            return "ascii"
        try:
            self.content.decode()
        except UnicodeDecodeError:
            return "cp1252"
        return "utf-8"

    @property
    def links(self) -> dict:
        links = {}
        for link in self.headers.get("link", "").split("<")[1:]:
            url, _, rest = link.partition(">")
            pairs = [part.partition("=") for part in rest.split(";") if "=" in part]
            fields = {"url": url} | {name.strip(): value.strip(' ",') for name, _, value in pairs}
            links[fields.get("rel", url)] = fields
        return links

    def json(self, **options: object) -> object:
        import json

        try:
            return json.loads(self.text.removeprefix("\ufeff"), **options)
        except json.JSONDecodeError as error:

            class BothErrors(JSONDecodeError, json.JSONDecodeError):
                def __init__(self, message: str) -> None:
                    Exception.__init__(self, message)

            failure = BothErrors(str(error))
            failure.response, failure.msg, failure.doc = self, error.msg, error.doc
            failure.pos, failure.lineno, failure.colno = error.pos, error.lineno, error.colno
            raise failure from None

    def raise_for_status(self) -> None:
        if not self.ok:
            side = "Client" if self.status_code < 500 else "Server"
            raise HTTPError(
                f"{self.status_code} {side} Error: {self.reason} for url: {self.url}", response=self
            )

    def iter_content(self, chunk_size: int | None = 1, decode_unicode: bool = False) -> object:
        data = self.text if decode_unicode else self.content
        step = chunk_size or len(data) or 1
        for start in range(0, len(data), step):
            yield data[start : start + step]

    def iter_lines(
        self, chunk_size: int = 512, decode_unicode: bool = False, delimiter: str | bytes | None = None
    ) -> object:
        data = self.text if decode_unicode else self.content
        yield from data.split(delimiter) if delimiter else data.splitlines()


def _form(fields: object) -> str:
    from urllib.parse import urlencode

    if isinstance(fields, str):
        return fields
    pairs = fields.items() if hasattr(fields, "items") else fields
    return urlencode([(name, value) for name, value in pairs if value is not None], doseq=True)


# Each argument is prepared in a function of its own: a branch on one, in `request`, would label them all.
def _address(url: str, params: object) -> str:
    if "://" not in url:
        raise exceptions.MissingSchema(
            f"Invalid URL {url!r}: No scheme supplied. Perhaps you meant https://{url}?"
        )
    if not url.lstrip().lower().startswith("http"):
        raise exceptions.InvalidSchema(f"No connection adapters were found for {url!r}")
    if params and (query := _form(params)):
        url = url.partition("#")[0]
        url += ("&" if "?" in url else "?") + query
    return url


def _sign(prepared: PreparedRequest, signer: object) -> None:
    if isinstance(signer, (tuple, list)):
        signer = auth.HTTPBasicAuth(*signer)
    if signer is not None:
        signer(prepared)


def _fields(headers: Headers) -> dict[str, str]:
    return {name: value for name, value in headers.items() if value is not None}


def _seconds(timeout: object) -> float | None:
    if isinstance(timeout, tuple):
        return None if None in timeout else sum(timeout)
    return timeout


def _body(data: object, json: object, headers: Headers) -> str | bytes | None:
    if hasattr(data, "read"):
        return data.read()
    if data and not isinstance(data, (str, bytes)):
        headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        return _form(data)
    if not data and json is not None:
        from json import dumps

        headers.setdefault("Content-Type", "application/json")
        return dumps(json, allow_nan=False)
    return data or None


def request(
    method: str,
    url: str,
    *,
    params: object = None,
    data: object = None,
    json: object = None,
    headers: object = None,
    auth: object = None,
    timeout: object = None,
    allow_redirects: bool = True,
    stream: bool = False,
    verify: bool = True,
) -> Response:
    if verify is not True:
        raise ValueError("certificates are always verified, against the usual roots; leave out `verify`")
    headers = Headers(headers)
    address = _address(url, params)
    sent = PreparedRequest(method.upper(), address, headers, _body(data, json, headers))
    if auth is not None:
        _sign(sent, auth)
        address = sent.url
    fields, timeout = _fields(sent.headers), _seconds(timeout)
    try:
        answer = http_request(
            method, address, headers=fields, body=sent.body, timeout=timeout, redirects=allow_redirects
        )
    except PermissionError:
        raise
    except TimeoutError as error:
        raise ReadTimeout(str(error)) from None
    except OSError as error:
        raise _failure(str(error)) from None
    except ValueError as error:
        if str(error).startswith("invalid URL"):
            raise exceptions.InvalidURL(str(error)) from None
        raise
    response = Response(answer)
    response.request = sent
    return response


def _failure(message: str) -> RequestException:
    if message == "too many redirects":
        return TooManyRedirects(message)
    return (exceptions.SSLError if "certificate" in message else ConnectionError)(message)


class Session:
    """Defaults for several requests. It keeps no cookies and no connections."""

    def __init__(self) -> None:
        self.headers = Headers()
        self.params = {}
        self.auth = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """There is nothing to release."""

    def request(
        self, method: str, url: str, *, headers: object = None, params: object = None, **options: object
    ) -> Response:
        merged = Headers(self.headers)
        merged.update(headers or {})
        if self.params:
            params = self.params | dict(params or {})
        return request(method, url, headers=merged, params=params, **({"auth": self.auth} | options))

    def get(self, url: str, params: object = None, **options: object) -> Response:
        return self.request("GET", url, params=params, **options)

    def head(self, url: str, *, allow_redirects: bool = False, **options: object) -> Response:
        return self.request("HEAD", url, allow_redirects=allow_redirects, **options)

    def options(self, url: str, **options: object) -> Response:
        return self.request("OPTIONS", url, **options)

    def post(self, url: str, data: object = None, json: object = None, **options: object) -> Response:
        return self.request("POST", url, data=data, json=json, **options)

    def put(self, url: str, data: object = None, **options: object) -> Response:
        return self.request("PUT", url, data=data, **options)

    def patch(self, url: str, data: object = None, **options: object) -> Response:
        return self.request("PATCH", url, data=data, **options)

    def delete(self, url: str, **options: object) -> Response:
        return self.request("DELETE", url, **options)


def get(url: str, params: object = None, **options: object) -> Response:
    return request("GET", url, params=params, **options)


def head(url: str, *, allow_redirects: bool = False, **options: object) -> Response:
    return request("HEAD", url, allow_redirects=allow_redirects, **options)


def options(url: str, **options: object) -> Response:
    return request("OPTIONS", url, **options)


def post(url: str, data: object = None, json: object = None, **options: object) -> Response:
    return request("POST", url, data=data, json=json, **options)


def put(url: str, data: object = None, **options: object) -> Response:
    return request("PUT", url, data=data, **options)


def patch(url: str, data: object = None, **options: object) -> Response:
    return request("PATCH", url, data=data, **options)


def delete(url: str, **options: object) -> Response:
    return request("DELETE", url, **options)
