"""Conversions that governed builtins need before they can parse their arguments."""


def path_text(path: object) -> str:
    if not hasattr(type(path), "__fspath__"):
        raise TypeError(f"expected a str or a Path, not {type(path).__name__}")
    return path.__fspath__()


def with_query(url: str, params: object) -> str:
    from urllib.parse import urlencode

    query = params if isinstance(params, str) else urlencode(params, doseq=True)
    address = url.partition("#")[0]
    if not query:
        return address
    return address + ("&" if "?" in address else "?") + query


def json_text(value: object) -> str:
    import json

    return json.dumps(value, allow_nan=False)
