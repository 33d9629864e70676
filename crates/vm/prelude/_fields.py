"""Functions with a parameter for each field of a dataclass or a named tuple."""

from __future__ import annotations

from _containers import bind_fields, binder

__all__ = []

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# With more than this, a generated function would run out of registers.
MOST_FIELDS = 100


def taking_fields(signature: tuple, then: Callable) -> Callable:
    """A function that gives `then(first, values)`.

    The signature is its title, the fields' names, how many may be given by position, and their defaults.
    """
    if len(signature[1]) <= MOST_FIELDS:
        return binder(*signature, then)
    return lambda first, /, *args, **kwargs: then(first, bind_fields(signature, args, kwargs))
