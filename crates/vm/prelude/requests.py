"""The everyday part of the `requests` library, over `http_request`."""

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


class Response:
    def __init__(self, answer: dict) -> None:
        self.status_code = answer["status"]
        self.reason = answer["reason"]
        self.url = answer["url"]
        self.headers = Headers(answer["headers"])
        self.content = body_of(answer)
        self.encoding = self.headers.get_content_charset()
        self.ok = self.status_code < 400
        self.is_redirect = self.status_code in (301, 302, 303, 307, 308) and "location" in self.headers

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
        return self.content.decode(self.encoding or "utf-8", "replace")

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
            failure.response = self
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

    def iter_lines(self, chunk_size: int = 512, decode_unicode: bool = False) -> object:
        yield from (self.text if decode_unicode else self.content).splitlines()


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
    if params and (query := _form(params)):
        url = url.partition("#")[0]
        url += ("&" if "?" in url else "?") + query
    return url


def _fields(headers: Headers, auth: tuple | None) -> dict[str, str]:
    if auth is not None:
        from base64 import b64encode

        headers["Authorization"] = "Basic " + b64encode(f"{auth[0]}:{auth[1]}".encode()).decode()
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
    auth: tuple | None = None,
    timeout: object = None,
    allow_redirects: bool = True,
    stream: bool = False,
    verify: bool = True,
) -> Response:
    if verify is not True:
        raise ValueError("certificates are always verified, against the usual roots; leave out `verify`")
    headers = Headers(headers)
    url, body = _address(url, params), _body(data, json, headers)
    fields, timeout = _fields(headers, auth), _seconds(timeout)
    try:
        answer = http_request(
            method, url, headers=fields, body=body, timeout=timeout, redirects=allow_redirects
        )
    except PermissionError:
        raise
    except TimeoutError as error:
        raise ReadTimeout(str(error)) from None
    except OSError as error:
        raise (TooManyRedirects if str(error) == "too many redirects" else ConnectionError)(
            str(error)
        ) from None
    except ValueError as error:
        if str(error).startswith("invalid URL"):
            raise exceptions.InvalidURL(str(error)) from None
        raise
    return Response(answer)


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
