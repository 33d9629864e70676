"""What `vars(instance)` and `instance.__dict__` give."""

from __future__ import annotations

from _containers import forget_field, keep_attributes, store_fields

__all__ = []


class Attributes(dict):
    """A copy of an instance's attributes. A change to it is made to the instance too.

    An instance that has many keeps its copy, and changes it as well.
    """

    @classmethod
    def __class_repr__(cls) -> str:
        return repr(dict)

    def __setitem__(self, name: str, value: object) -> None:
        store_fields(self._owner, ((name, 0),), (value,))
        dict.__setitem__(self, name, value)

    def __delitem__(self, name: str) -> None:
        dict.__delitem__(self, name)
        forget_field(self._owner, name)

    def __ior__(self, other: object) -> Attributes:
        self.update(other)
        return self

    def __copy__(self) -> dict:
        return self.copy()

    def __deepcopy__(self, memo: dict) -> dict:
        from copy import deepcopy

        return deepcopy(self.copy(), memo)

    def update(self, /, *source: object, **named: object) -> None:
        for name, value in dict(*source, **named).items():
            self[name] = value

    def setdefault(self, name: str, default: object = None, /) -> object:
        if name not in self:
            self[name] = default
        return self[name]

    def pop(self, name: str, /, *default: object) -> object:
        if name in self:
            value = dict.pop(self, name)
            forget_field(self._owner, name)
            return value
        return dict.pop(self, name, *default)

    def popitem(self) -> tuple:
        name, value = dict.popitem(self)
        forget_field(self._owner, name)
        return name, value

    def clear(self) -> None:
        while self:
            self.popitem()


Attributes.__name__ = Attributes.__qualname__ = "dict"


def writing_through(owner: object, attributes: dict) -> Attributes:
    view = dict.__new__(Attributes)
    dict.update(view, attributes)
    view._owner = owner
    keep_attributes(owner, view)
    return view
