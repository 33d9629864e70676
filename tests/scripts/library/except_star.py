def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import asyncio


def group():
    return ExceptionGroup("all", [ValueError(1), ExceptionGroup("inner", [TypeError(2), KeyError(3)]), ValueError(4)])


def outcome(function):
    try:
        function()
    except BaseException as error:
        return repr(error)


def handled():
    try:
        raise group()
    except* ValueError as values:
        print(repr(values))
    except* (TypeError, KeyError) as others:
        print(repr(others))
    else:
        print("no")
    finally:
        print("finally")


def partly():
    try:
        raise group()
    except* TypeError:
        for _ in range(2):
            break


def again():
    try:
        raise group()
    except* KeyError:
        raise
    except* TypeError:
        pass


def fresh():
    try:
        raise group()
    except* ValueError as error:
        raise OSError("new") from error


def naked():
    try:
        raise ValueError(1)
    except* TypeError:
        print("no")
    except* ValueError as error:
        print(repr(error))
        raise


def unmatched():
    try:
        raise ValueError(1)
    except* TypeError:
        print("no")


def replaced():
    try:
        raise ValueError(1)
    except* ValueError:
        raise KeyError(2)


def wrong_class():
    try:
        raise group()
    except* ExceptionGroup:
        pass


for function in (handled, partly, again, fresh, naked, unmatched, replaced, wrong_class):
    print(function.__name__, outcome(function))


async def fail(error):
    raise error


async def main():
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(fail(ValueError("a")))
            tasks.create_task(fail(KeyError("b")))
    except* ValueError as found:
        await asyncio.sleep(0)
        print(found.exceptions)
    except* KeyError as found:
        print(found.exceptions)


asyncio.run(main())
show(lambda: BaseExceptionGroup("x", [ValueError()]), lambda: ExceptionGroup("x", [KeyboardInterrupt()]))
