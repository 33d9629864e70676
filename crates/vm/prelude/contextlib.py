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


class AbstractContextManager:
    def __enter__(self) -> object:
        return self


class AbstractAsyncContextManager:
    async def __aenter__(self) -> object:
        return self


class ContextDecorator:
    """A base for context managers that can also decorate a function."""

    def _fresh(self) -> object:
        return self

    def __call__(self, function: Callable) -> Callable:
        def wrapper(*args: object, **kwargs: object) -> object:
            with self._fresh():
                return function(*args, **kwargs)

        return update_wrapper(wrapper, function)


class _GeneratorContext(ContextDecorator):
    def __init__(self, start: Callable) -> None:
        self._start = start
        self._steps = start()

    def _fresh(self) -> _GeneratorContext:
        return _GeneratorContext(self._start)

    def __enter__(self) -> object:
        for value in self._steps:
            return value
        raise RuntimeError("generator didn't yield")

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        try:
            if error is None:
                next(self._steps)
            else:
                self._steps.throw(error)
        except StopIteration as stop:
            return stop is not error
        raise RuntimeError(
            "generator didn't stop" if error is None else "generator didn't stop after throw()"
        )


class _AsyncGeneratorContext:
    def __init__(self, steps: object) -> None:
        self._steps = steps

    async def __aenter__(self) -> object:
        async for value in self._steps:
            return value
        raise RuntimeError("generator didn't yield")

    async def __aexit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        try:
            await (anext(self._steps) if error is None else self._steps.athrow(error))
        except StopAsyncIteration as stop:
            return stop is not error
        raise RuntimeError("generator didn't stop")


def contextmanager(func: Callable) -> Callable:
    """Makes a context manager of a generator that yields once."""
    return update_wrapper(lambda *args, **kwargs: _GeneratorContext(lambda: func(*args, **kwargs)), func)


def asynccontextmanager(func: Callable) -> Callable:
    """Makes an asynchronous context manager of an asynchronous generator that yields once."""
    return update_wrapper(lambda *args, **kwargs: _AsyncGeneratorContext(func(*args, **kwargs)), func)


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
        return isinstance(error, self._exceptions)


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


def _outcome(original: BaseException | None, remaining: BaseException | None) -> bool:
    if remaining is not None and remaining is not original:
        raise remaining
    return remaining is None


class ExitStack(AbstractContextManager):
    """Context managers and callbacks that are left in reverse order."""

    def __init__(self) -> None:
        # Each exit function, with whether its result is awaited.
        self._exits = []

    def enter_context(self, cm: object) -> object:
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
                remaining = raised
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
                remaining = raised
        return _outcome(error, remaining)
