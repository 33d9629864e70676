"""What `requests` and `urllib.request` share."""

__all__ = ["Headers", "body_of"]


class Headers:
    """Header fields, looked up in any letter case."""

    def __init__(self, fields: object = None) -> None:
        self._fields = {}
        self.update(fields or {})

    def update(self, fields: object) -> None:
        for name, value in fields.items() if hasattr(fields, "items") else fields:
            self[name] = value

    def __setitem__(self, name: str, value: str) -> None:
        self._fields[name.lower()] = (name, value)

    def __getitem__(self, name: str) -> str:
        return self._fields[name.lower()][1]

    def __delitem__(self, name: str) -> None:
        del self._fields[name.lower()]

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._fields

    def __iter__(self) -> object:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return repr(dict(self.items()))

    def __eq__(self, other: object) -> bool:
        if not hasattr(other, "items"):
            return NotImplemented
        return {name.lower(): value for name, value in self.items()} == {
            name.lower(): value for name, value in other.items()
        }

    def pop(self, name: str, *default: object) -> object:
        return self._fields.pop(name.lower(), *[(name, value) for value in default])[1]

    def copy(self) -> "Headers":
        return Headers(self)

    def get(self, name: str, default: object = None) -> object:
        return self._fields.get(name.lower(), (name, default))[1]

    def setdefault(self, name: str, value: str) -> str:
        return self._fields.setdefault(name.lower(), (name, value))[1]

    def items(self) -> list:
        return list(self._fields.values())

    def keys(self) -> list:
        return [name for name, _ in self._fields.values()]

    def values(self) -> list:
        return [value for _, value in self._fields.values()]

    def get_content_type(self) -> str:
        return self.get("content-type", "text/plain").partition(";")[0].strip().lower()

    def get_content_charset(self, failobj: object = None) -> object:
        charset = self.get("content-type", "").lower().partition("charset=")[2]
        return charset.partition(";")[0].strip(' "') or failobj


def body_of(answer: dict) -> bytes:
    body = answer["body"]
    return body.encode() if isinstance(body, str) else body
