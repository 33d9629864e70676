import contextlib
import io
import logging
import sys
import traceback
import warnings
from abc import ABC, abstractmethod
from graphlib import TopologicalSorter


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class Shape(ABC):
    @abstractmethod
    def area(self): ...

    @property
    @abstractmethod
    def name(self): ...


class Square(Shape):
    name = "square"

    def __init__(self, side):
        self.side = side

    def area(self):
        return self.side**2


attempt(Shape)
print(Square(2).area(), isinstance(Square(1), Shape), isinstance(1, Shape), issubclass(Square, Shape))


@contextlib.contextmanager
def step(name):
    print("enter", name)
    try:
        yield name
    except KeyError:
        print("swallowed")
    finally:
        print("leave", name)


with contextlib.ExitStack() as stack:
    print([stack.enter_context(step(name)) for name in "ab"])
    stack.callback(print, "callback")
    raise KeyError
with contextlib.suppress(ZeroDivisionError), step("c"):
    print(1 / 0)
with contextlib.redirect_stdout(io.StringIO()) as captured:
    step("d")(print)("inside")
print(repr(captured.getvalue()))
print(list(TopologicalSorter({"d": "bc", "c": "a", "b": "a"}).static_order()))
attempt(TopologicalSorter({"a": "b", "b": "c", "c": "a", "d": "a"}).prepare)
logging.basicConfig(stream=sys.stdout, level="INFO", format="%(levelname)-8s %(name)s: %(message)s")
log = logging.getLogger("app.db")
log.debug("hidden")
log.info("%d rows in %s", 3, "users")
logging.getLogger("app").setLevel(logging.ERROR)
log.warning("hidden")
logging.critical("stop")
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    warnings.warn("old", DeprecationWarning, stacklevel=2)
print([(w.category.__name__, str(w.message)) for w in caught])
try:
    int("x")
except ValueError:
    print(traceback.format_exc().splitlines()[-1])
