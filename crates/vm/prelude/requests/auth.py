"""Ways to sign a request. Any callable that changes the request's headers is one."""

__all__ = ["AuthBase", "HTTPBasicAuth"]


class AuthBase:
    def __call__(self, request: object) -> object:
        raise NotImplementedError("an auth class needs a __call__ that signs the request")


class HTTPBasicAuth(AuthBase):
    def __init__(self, username: str, password: str) -> None:
        self.username = username
        self.password = password

    def __call__(self, request: object) -> object:
        from base64 import b64encode

        pair = f"{self.username}:{self.password}"
        request.headers["Authorization"] = "Basic " + b64encode(pair.encode()).decode()
        return request
