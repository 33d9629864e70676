def inner():
    try:
        received = yield 1
        while True:
            try:
                received = yield received * 2
            except ValueError as error:
                received = yield f"caught {error}"
            if received is None:
                return "result"
    finally:
        print("inner closed")


def outer():
    result = yield from inner()
    yield result
    yield from range(2)


steps = outer()
print(next(steps), steps.send(4), steps.throw(ValueError("v")), next(steps), list(steps))
steps = outer()
next(steps)
steps.close()
print(next(steps, "finished"))


def leaky():
    yield next(iter([]))


try:
    list(leaky())
except RuntimeError as error:
    print(error)


def chained():
    try:
        try:
            {}["key"]
        except KeyError as error:
            raise ValueError("outer") from error
    except ValueError:
        yield "handling"
        raise


handling = chained()
print(next(handling))
try:
    next(handling)
except ValueError as error:
    print(repr(error), repr(error.__cause__), error.__suppress_context__, repr(error.__context__))

letters = iter("abcdef")
print([pair for pair in zip(letters, letters)], [(i, c) for i, c in enumerate("né", 5)])
shared = enumerate(["x", "y", "z"])
for number, letter in shared:
    break
print(number, letter, list(shared), [a + b for a, b in zip("abc", ["1", "2"])])
table = {"a": 1, "b": 2}
try:
    for key, value in table.items():
        table[key * 2] = value
except RuntimeError as error:
    print(error)
