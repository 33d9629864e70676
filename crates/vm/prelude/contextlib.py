"""Ways to make and combine context managers."""

from __future__ import annotations

from functools import update_wrapper

__all__ = [
    "AbstractAsyncContextManager",
    "AbstractContextManager",
    "AsyncExitStack",
    "ContextDecorator",
    "ExitStack",
    "aclosing",
    "asynccontextmanager",
    "closing",
    "contextmanager",
    "nullcontext",
    "redirect_stderr",
    "redirect_stdout",
    "suppress",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class _Protocol:
    @classmethod
    def __class_getitem__(cls, parameters: object) -> type:
        return cls

    @classmethod
    def __class_subclasscheck__(cls, other: type) -> bool:
        methods = vars(cls).get("_methods")
        return cls in other.__mro__ or bool(methods and all(getattr(other, name, None) for name in methods))

    @classmethod
    def __class_instancecheck__(cls, instance: object) -> bool:
        return cls.__class_subclasscheck__(type(instance))


class AbstractContextManager(_Protocol):
    _methods = ("__enter__", "__exit__")

    def __enter__(self) -> object:
        return self


class AbstractAsyncContextManager(_Protocol):
    _methods = ("__aenter__", "__aexit__")

    async def __aenter__(self) -> object:
        return self


class ContextDecorator:
    """A base for context managers that can also decorate a function."""

    def _recreate_cm(self) -> object:
        return self

    def __call__(self, function: Callable) -> Callable:
        def wrapper(*args: object, **kwargs: object) -> object:
            with self._recreate_cm():
                return function(*args, **kwargs)

        return update_wrapper(wrapper, function)


def _is_passed_through(error: BaseException | None, raised: RuntimeError) -> bool:
    """A generator turns the end of an iteration, thrown into it, into a `RuntimeError`."""
    return (
        isinstance(error, (StopIteration, StopAsyncIteration))
        and error in (raised.__cause__, raised.__context__)
        and "generator raised Stop" in str(raised)
    )


class _GeneratorContext(ContextDecorator):
    def __init__(self, start: Callable) -> None:
        self._start = start
        self._steps = start()

    def _recreate_cm(self) -> _GeneratorContext:
        return _GeneratorContext(self._start)

    def __enter__(self) -> object:
        for value in self._steps:
            return value
        raise RuntimeError("generator didn't yield")

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        try:
            if error is not None:
                self._steps.throw(error)
            elif next(self._steps, self) is self:
                return False
        except StopIteration as stop:
            return stop is not error
        except RuntimeError as raised:
            if _is_passed_through(error, raised):
                return False
            raise
        raise RuntimeError(
            "generator didn't stop" if error is None else "generator didn't stop after throw()"
        )


class _AsyncGeneratorContext:
    def __init__(self, start: Callable) -> None:
        self._start = start
        self._steps = start()

    def __call__(self, function: Callable) -> Callable:
        async def wrapper(*args: object, **kwargs: object) -> object:
            async with _AsyncGeneratorContext(self._start):
                return await function(*args, **kwargs)

        return update_wrapper(wrapper, function)

    async def __aenter__(self) -> object:
        async for value in self._steps:
            return value
        raise RuntimeError("generator didn't yield")

    async def __aexit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        try:
            await (anext(self._steps) if error is None else self._steps.athrow(error))
        except StopAsyncIteration as stop:
            return stop is not error
        except RuntimeError as raised:
            if _is_passed_through(error, raised):
                return False
            raise
        raise RuntimeError("generator didn't stop")


def contextmanager(func: Callable) -> Callable:
    """Makes a context manager of a generator that yields once."""
    return update_wrapper(lambda *args, **kwargs: _GeneratorContext(lambda: func(*args, **kwargs)), func)


def asynccontextmanager(func: Callable) -> Callable:
    """Makes an asynchronous context manager of an asynchronous generator that yields once."""
    return update_wrapper(lambda *args, **kwargs: _AsyncGeneratorContext(lambda: func(*args, **kwargs)), func)


class nullcontext:
    def __init__(self, enter_result: object = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> object:
        return self.enter_result

    def __exit__(self, *failure: object) -> None:
        pass

    async def __aenter__(self) -> object:
        return self.enter_result

    async def __aexit__(self, *failure: object) -> None:
        pass


class closing(nullcontext):
    def __exit__(self, *failure: object) -> None:
        self.enter_result.close()


class aclosing(nullcontext):
    async def __aexit__(self, *failure: object) -> None:
        await self.enter_result.aclose()


class suppress:
    def __init__(self, *exceptions: type) -> None:
        self._exceptions = exceptions

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, self._exceptions) or not isinstance(error, BaseExceptionGroup):
            return isinstance(error, self._exceptions)
        matched, rest = error.split(self._exceptions)
        if matched is not None and rest is not None:
            raise rest
        return rest is None


class redirect_stdout:
    _stream = "stdout"

    def __init__(self, new_target: object) -> None:
        self._target = new_target
        self._replaced = []

    def __enter__(self) -> object:
        import sys

        self._replaced.append(getattr(sys, self._stream))
        setattr(sys, self._stream, self._target)
        return self._target

    def __exit__(self, *failure: object) -> None:
        import sys

        setattr(sys, self._stream, self._replaced.pop())


class redirect_stderr(redirect_stdout):
    _stream = "stderr"


def _failure(error: BaseException | None) -> tuple:
    return None if error is None else type(error), error, None


def _chained(
    raised: BaseException, earlier: BaseException | None, original: BaseException | None
) -> BaseException:
    """Links what an exit raised to what the one before it left, as nested `with` statements would."""
    last = raised
    while last is not earlier and last.__context__ not in (None, original):
        last = last.__context__
    if last is not earlier and last is not original:
        last.__context__ = earlier
    return raised


def _outcome(original: BaseException | None, remaining: BaseException | None) -> bool:
    if remaining is not None and remaining is not original:
        context = remaining.__context__
        try:
            raise remaining
        finally:
            remaining.__context__ = context
    return remaining is None


class ExitStack(AbstractContextManager):
    """Context managers and callbacks that are left in reverse order."""

    def __init__(self) -> None:
        # Each exit function, with whether its result is awaited.
        self._exits = []

    def enter_context(self, cm: object) -> object:
        if not isinstance(cm, AbstractContextManager):
            raise TypeError(f"'{type(cm).__name__}' object does not support the context manager protocol")
        value = cm.__enter__()
        self.push(cm)
        return value

    def push(self, exit: object) -> object:
        self._exits.append((getattr(exit, "__exit__", exit), False))
        return exit

    def callback(self, callback: Callable, /, *args: object, **kwargs: object) -> Callable:
        def leave(*failure: object) -> None:
            callback(*args, **kwargs)

        self.push(leave)
        return callback

    def pop_all(self) -> ExitStack:
        heir = type(self)()
        heir._exits, self._exits = self._exits, []
        return heir

    def close(self) -> None:
        self.__exit__(None, None, None)

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        remaining = error
        while self._exits:
            leave, _ = self._exits.pop()
            try:
                if leave(*_failure(remaining)):
                    remaining = None
            except BaseException as raised:
                remaining = _chained(raised, remaining, error)
        return _outcome(error, remaining)


class AsyncExitStack(ExitStack, AbstractAsyncContextManager):
    """An `ExitStack` that also takes asynchronous context managers and callbacks."""

    async def enter_async_context(self, cm: object) -> object:
        value = await cm.__aenter__()
        self._exits.append((cm.__aexit__, True))
        return value

    def push_async_callback(self, callback: Callable, /, *args: object, **kwargs: object) -> Callable:
        async def leave(*failure: object) -> None:
            await callback(*args, **kwargs)

        self._exits.append((leave, True))
        return callback

    async def aclose(self) -> None:
        await self.__aexit__(None, None, None)

    async def __aexit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        remaining = error
        while self._exits:
            leave, awaited = self._exits.pop()
            try:
                handled = leave(*_failure(remaining))
                if await handled if awaited else handled:
                    remaining = None
            except BaseException as raised:
                remaining = _chained(raised, remaining, error)
        return _outcome(error, remaining)
