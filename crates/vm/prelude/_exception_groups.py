"""Several exceptions raised as one, as by `asyncio.TaskGroup`, and how `except*` takes them apart."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


class BaseExceptionGroup(BaseException):
    def __new__(cls, /, *args: object, **kwargs: object) -> BaseExceptionGroup:
        members = args[1] if len(args) == 2 and isinstance(args[1], (list, tuple)) else [None]
        is_ordinary = cls is BaseExceptionGroup and all(isinstance(member, Exception) for member in members)
        return super().__new__(ExceptionGroup if is_ordinary else cls, *args)

    def __init__(self, message: str, exceptions: Sequence, /) -> None:
        if not isinstance(message, str):
            raise TypeError(
                f"BaseExceptionGroup.__new__() argument 1 must be str, not {type(message).__name__}"
            )
        if not exceptions:
            raise ValueError("second argument (exceptions) must be a non-empty sequence")
        for index, exception in enumerate(exceptions):
            if not isinstance(exception, BaseException):
                raise ValueError(f"Item {index} of second argument (exceptions) is not an exception")
            if isinstance(self, Exception) and not isinstance(exception, Exception):
                raise TypeError("Cannot nest BaseExceptions in an ExceptionGroup")
        super().__init__(message, exceptions)
        self.message = message
        self.exceptions = tuple(exceptions)

    def __class_getitem__(cls, item: object) -> type:
        return cls

    def __str__(self) -> str:
        count = len(self.exceptions)
        return f"{self.message} ({count} sub-exception{'s' if count > 1 else ''})"

    def derive(self, exceptions: Sequence) -> BaseExceptionGroup:
        return BaseExceptionGroup(self.message, exceptions)

    def _part(self, exceptions: list) -> BaseExceptionGroup:
        part = self.derive(exceptions)
        part.__cause__, part.__context__ = self.__cause__, self.__context__
        part.__traceback__ = self.__traceback__
        if hasattr(self, "__notes__"):
            part.__notes__ = list(self.__notes__)
        return part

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
        return tuple(self._part(side) if side else None for side in sides)


class ExceptionGroup(BaseExceptionGroup, Exception):
    pass


def _fits(exception: BaseException, condition: type | tuple | Callable) -> bool:
    return isinstance(exception, condition) if isinstance(condition, (type, tuple)) else condition(exception)


def _leaves(exception: BaseException) -> list:
    if not isinstance(exception, BaseExceptionGroup):
        return [exception]
    return [leaf for inner in exception.exceptions for leaf in _leaves(inner)]


class Parts:
    """One exception on its way through the `except*` clauses of a `try`."""

    def __init__(self, whole: BaseException) -> None:
        self._whole = self._unhandled = whole
        self._taken = None
        self._raised, self._raised_again = [], []

    def take(self, classes: type | tuple) -> BaseExceptionGroup | None:
        for cls in classes if isinstance(classes, tuple) else (classes,):
            if not (isinstance(cls, type) and issubclass(cls, BaseException)):
                raise TypeError("catching classes that do not inherit from BaseException is not allowed")
            if issubclass(cls, BaseExceptionGroup):
                raise TypeError("catching ExceptionGroup with except* is not allowed. Use except instead.")
        if isinstance(self._unhandled, BaseExceptionGroup):
            self._taken, self._unhandled = self._unhandled.split(classes)
        elif isinstance(self._unhandled, classes):
            self._taken, self._unhandled = BaseExceptionGroup("", (self._unhandled,)), None
        else:
            return None
        return self._taken

    def add_raised(self, exception: BaseException) -> None:
        is_own_part = exception is self._taken and isinstance(self._whole, BaseExceptionGroup)
        (self._raised_again if is_own_part else self._raised).append(exception)

    def remainder(self) -> BaseException | None:
        """What goes on up: new exceptions, beside what is left of the old one in its first shape."""
        left = self._unhandled
        if self._raised_again:
            kept = {id(leaf) for part in [*self._raised_again, left] for leaf in _leaves(part)}
            left = self._whole.subgroup(lambda exception: id(exception) in kept)
        going = self._raised + [left] * (left is not None)
        return BaseExceptionGroup("", going) if len(going) > 1 else going[0] if going else None
