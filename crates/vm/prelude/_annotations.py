"""Reading a class's annotations, which are kept as source text."""

from __future__ import annotations

__all__ = []

_CLASSES = {
    cls.__name__: cls for cls in (bool, bytes, dict, float, frozenset, int, list, object, set, str, tuple)
}


def own_annotations(cls: type) -> dict:
    """Each name with its class, where that is a plain builtin one, and otherwise with its text."""
    return {name: _CLASSES.get(text, text) for name, text in vars(cls).get("__annotations__", {}).items()}


def head(annotation: object) -> str:
    """`ClassVar`, for `typing.ClassVar[int]`."""
    if not isinstance(annotation, str):
        return getattr(annotation, "__name__", "")
    return annotation.strip("'\"").partition("[")[0].rpartition(".")[2]
