"""Abstract base classes."""

from __future__ import annotations

__all__ = ["ABC", "ABCMeta", "abstractmethod"]


def abstractmethod(function: object) -> object:
    """Marks a method that a subclass must define before it can have instances."""
    function.__isabstractmethod__ = True
    return function


def _is_abstract(member: object) -> bool:
    if isinstance(member, property):
        return _is_abstract(member.fget) or _is_abstract(member.fset)
    if isinstance(member, (classmethod, staticmethod)):
        member = member.__func__
    return getattr(member, "__isabstractmethod__", False) is True


def _abstract_names(cls: type) -> list:
    members = {}
    for base in cls.__mro__[-2::-1]:
        members.update(vars(base))
    return sorted([name for name, member in members.items() if _is_abstract(member)])


class ABC:
    """A base for classes with abstract methods."""

    # The names that a class leaves abstract, found when it first gets an instance.
    _abc_missing = {}
    _abc_registered = []

    def __new__(cls, /, *args: object, **kwargs: object) -> ABC:
        missing = ABC._abc_missing.get(cls)
        if missing is None:
            missing = ABC._abc_missing[cls] = _abstract_names(cls)
        if missing:
            methods = ("methods " if len(missing) > 1 else "method ") + ", ".join(missing)
            raise TypeError(f"Can't instantiate abstract class {cls.__name__} with abstract {methods}")
        return super().__new__(cls, *args, **kwargs)

    @classmethod
    def register(cls, subclass: type) -> type:
        if not isinstance(subclass, type):
            raise TypeError("Can only register classes")
        if subclass is not cls and subclass in cls.__mro__:
            raise RuntimeError("Refusing to create an inheritance cycle")
        ABC._abc_registered.append((cls, subclass))
        return subclass

    @classmethod
    def __class_subclasscheck__(cls, other: type) -> bool:
        verdict = cls.__subclasshook__(other)
        if verdict is not NotImplemented:
            return verdict
        ancestors = other.__mro__
        if cls in ancestors:
            return True
        for base, adopted in ABC._abc_registered:
            if adopted in ancestors and cls in base.__mro__:
                return True
        return False

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return NotImplemented

    @classmethod
    def __class_instancecheck__(cls, instance: object) -> bool:
        return cls.__class_subclasscheck__(type(instance))


# The compiler turns `metaclass=ABCMeta` into the base `ABC`.
ABCMeta = ABC
