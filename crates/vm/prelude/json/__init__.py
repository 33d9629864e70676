"""JSON. `loads` and `dumps` are native, and come here only to call a script's hooks.

The classes that take hooks are compiled when they are first named, since few scripts use them.
"""

import json

__all__ = ["JSONDecodeError", "JSONDecoder", "JSONEncoder", "dump", "load"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from json.decoder import JSONDecoder
    from json.encoder import JSONEncoder


def __getattr__(name: str) -> object:
    if name == "JSONDecoder":
        import json.decoder as home
    else:
        import json.encoder as home
    return getattr(home, name)


class JSONDecodeError(ValueError):
    """A document is not valid JSON."""

    def __init__(self, msg: str, doc: str, pos: int) -> None:
        self.msg, self.doc, self.pos = msg, doc, pos
        self.lineno = 1 + doc.count("\n", 0, pos)
        self.colno = pos - doc.rfind("\n", 0, pos)
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")


def load(fp: object, **options: object) -> object:
    return json.loads(fp.read(), **options)


def dump(obj: object, fp: object, **options: object) -> None:
    fp.write(json.dumps(obj, **options))


def _loads(text: str, cls: type | None = None, **options: object) -> object:
    return (cls or json.JSONDecoder)(**options).decode(text)


def _dumps(value: object, cls: type | None = None, **options: object) -> str:
    return (cls or json.JSONEncoder)(**options).encode(value)
