"""`urlopen`, over `http_request`."""

from io import BytesIO
from urllib.error import HTTPError, URLError

from _http import Headers, body_of

__all__ = ["HTTPError", "Request", "URLError", "urlopen", "urlretrieve"]


class Request:
    def __init__(
        self, url: str, data: bytes | None = None, headers: dict | None = None, *, method: str | None = None
    ) -> None:
        if ":" not in url:
            raise ValueError(f"unknown url type: {url!r}")
        self.full_url = url
        self.data = data
        self.method = method
        self.headers = {name.capitalize(): value for name, value in (headers or {}).items()}

    def add_header(self, key: str, val: str) -> None:
        self.headers[key.capitalize()] = val

    def has_header(self, header_name: str) -> bool:
        return header_name in self.headers

    def get_header(self, header_name: str, default: object = None) -> object:
        return self.headers.get(header_name, default)

    def header_items(self) -> list:
        return list(self.headers.items())

    def get_full_url(self) -> str:
        return self.full_url

    def get_method(self) -> str:
        return self.method or ("GET" if self.data is None else "POST")


class HTTPMessage(Headers):
    def __getitem__(self, name: str) -> str | None:
        return self.get(name)


class HTTPResponse(BytesIO):
    def __init__(self, answer: dict) -> None:
        super().__init__(body_of(answer))
        self.status = self.code = answer["status"]
        self.reason = self.msg = answer["reason"]
        self.url = answer["url"]
        self.headers = HTTPMessage(answer["headers"])

    def getcode(self) -> int:
        return self.status

    def geturl(self) -> str:
        return self.url

    def info(self) -> HTTPMessage:
        return self.headers

    def getheader(self, name: str, default: object = None) -> object:
        return self.headers.get(name, default)

    def getheaders(self) -> list:
        return self.headers.items()


def urlopen(url: str | Request, data: bytes | None = None, timeout: float | None = None) -> HTTPResponse:
    request = url if isinstance(url, Request) else Request(url)
    if data is not None:
        request.data = data
    if isinstance(request.data, str):
        raise TypeError(
            "POST data should be bytes, an iterable of bytes, or a file object. It cannot be of type str."
        )
    headers = dict(request.headers)
    if request.data is not None:
        headers.setdefault("Content-type", "application/x-www-form-urlencoded")
    try:
        answer = http_request(
            request.get_method(), request.full_url, headers=headers, body=request.data, timeout=timeout
        )
    except ConnectionError as error:
        raise URLError(error) from None
    response = HTTPResponse(answer)
    if not 200 <= response.status < 300:
        raise HTTPError(response.url, response.status, response.reason, response.headers, response)
    return response


def urlretrieve(url: str, filename: object) -> tuple:
    response = urlopen(url)
    with open(filename, "wb") as file:
        file.write(response.read())
    return filename, response.headers
