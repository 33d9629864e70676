"""The errors of `urllib.request`. A denial is none of them: it stays a `PermissionError`."""

__all__ = ["HTTPError", "URLError"]


class URLError(OSError):
    def __init__(self, reason: object) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"<urlopen error {self.reason}>"


class HTTPError(URLError):
    def __init__(self, url: str, code: int, msg: str, hdrs: object, fp: object) -> None:
        super().__init__(msg)
        self.url = url
        self.code = self.status = code
        self.msg = msg
        self.headers = self.hdrs = hdrs
        self.fp = fp

    def __str__(self) -> str:
        return f"HTTP Error {self.code}: {self.msg}"

    def __repr__(self) -> str:
        return f"<HTTPError {self.code}: {self.msg!r}>"

    def getcode(self) -> int:
        return self.code

    def read(self, size: int | None = -1) -> bytes:
        return b"" if self.fp is None else self.fp.read(size)

    def geturl(self) -> str:
        return self.url

    def info(self) -> object:
        return self.headers

    def close(self) -> None:
        """The connection closed when the body had been read."""

    def __enter__(self) -> "HTTPError":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
