"""Several exceptions raised as one, as by `asyncio.TaskGroup`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


class BaseExceptionGroup(BaseException):
    def __init__(self, message: str, exceptions: Sequence, /) -> None:
        if not exceptions:
            raise ValueError("second argument (exceptions) must be a non-empty sequence")
        for index, exception in enumerate(exceptions):
            if not isinstance(exception, BaseException):
                raise ValueError(f"Item {index} of second argument (exceptions) is not an exception")
        super().__init__(message, exceptions)
        self.message = message
        self.exceptions = tuple(exceptions)

    def __str__(self) -> str:
        count = len(self.exceptions)
        return f"{self.message} ({count} sub-exception{'s' if count > 1 else ''})"

    def derive(self, exceptions: Sequence) -> BaseExceptionGroup:
        ordinary = all(isinstance(exception, Exception) for exception in exceptions)
        return (ExceptionGroup if ordinary else BaseExceptionGroup)(self.message, exceptions)

    def subgroup(self, condition: type | tuple | Callable) -> BaseExceptionGroup | None:
        return self.split(condition)[0]

    def split(self, condition: type | tuple | Callable) -> tuple:
        if _fits(self, condition):
            return self, None
        sides = ([], [])
        for exception in self.exceptions:
            if isinstance(exception, BaseExceptionGroup):
                parts = exception.split(condition)
            else:
                parts = (exception, None) if _fits(exception, condition) else (None, exception)
            for side, part in zip(sides, parts, strict=True):
                if part is not None:
                    side.append(part)
        return tuple(self.derive(side) if side else None for side in sides)


class ExceptionGroup(BaseExceptionGroup, Exception):
    pass


def _fits(exception: BaseException, condition: type | tuple | Callable) -> bool:
    return isinstance(exception, condition) if isinstance(condition, (type, tuple)) else condition(exception)
