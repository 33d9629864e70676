"""Conversions to plain data, for the arguments of governed builtins and for the value of a run."""


def path_text(path: object) -> str:
    if not hasattr(type(path), "__fspath__"):
        raise TypeError(f"expected a str or a Path, not {type(path).__name__}")
    return path.__fspath__()


def query_text(params: object) -> str:
    from urllib.parse import urlencode

    return urlencode(params, doseq=True)


def json_text(value: object) -> str:
    import json

    return json.dumps(value, allow_nan=False)


def plain(value: object) -> object:
    """`value`, with its `repr` in place of each part that is not plain data."""
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, dict) and all(key is None or isinstance(key, (str, int, float)) for key in value):
        return {key: plain(item) for key, item in value.items()}
    return value if value is None or isinstance(value, (int, float, str, bytes)) else repr(value)
