# Check nested events against a schema, with a retry decorator and exceptions.
import functools
from collections import Counter
from contextlib import contextmanager, suppress

SCHEMA = {"id": int, "kind": str, "amount": (int, float), "user": {"name": str, "age": int}}
problems, calls = Counter(), Counter()


class Invalid(ValueError):
    def __init__(self, path, why):
        super().__init__(f"{'.'.join(path)}: {why}")
        self.path = path


def counted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        calls[function.__name__] += 1
        return function(*args, **kwargs)

    return wrapper


@counted
def check(value, schema, path=()):
    if isinstance(schema, dict):
        for key, inner in schema.items():
            if key not in value:
                raise Invalid((*path, key), "missing")
            check(value[key], inner, path=(*path, key))
    elif not isinstance(value, schema):
        raise Invalid(path, f"got {type(value).__name__}")


@contextmanager
def recording():
    try:
        yield
    except Invalid as error:
        problems[str(error)] += 1


for i in range(20_000):
    event = {"id": i, "kind": "sale", "amount": i / 4 if i % 11 else "n/a", "user": {"name": f"u{i}", "age": i % 90}}
    if i % 7 == 0:
        del event["user"]["age"]
    with suppress(ValueError):
        event = {**event, "amount": float(event["amount"])}
    with recording():
        check(event, SCHEMA)
print(sorted(problems.items()), dict(calls))
