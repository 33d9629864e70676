"""`unittest.TestCase`: its assertions, and how one test is run."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = []

# The test cases that the script has defined, by name. A script's globals can't be searched for them.
defined = {}


class SkipTest(Exception):
    pass


class _Raises:
    def __init__(self, test: TestCase, expected: type | tuple, pattern: object, msg: object) -> None:
        self._test, self._expected, self._pattern, self.msg = test, expected, pattern, msg

    def __enter__(self) -> _Raises:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        name = getattr(self._expected, "__name__", self._expected)
        self._test._require(error is not None, self.msg, lambda: f"{name} not raised")
        if not isinstance(error, self._expected):
            return False
        self.exception = error
        if self._pattern is not None:
            complaint = f'"{getattr(self._pattern, "pattern", self._pattern)}" does not match "{error}"'
            self._test._require(re.search(self._pattern, str(error)), self.msg, lambda: complaint)
        return True


class _Part:
    """A stretch of a test. What goes wrong in it is recorded, and goes no further."""

    def __init__(self, test: TestCase, description: str = "") -> None:
        self.test_case, self._description = test, description

    def __str__(self) -> str:
        return f"{self.test_case} {self._description}"

    def id(self) -> str:
        return f"{self.test_case.id()} {self._description}"

    def shortDescription(self) -> str | None:
        return self.test_case.shortDescription()

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> bool:
        test = self.test_case
        if not isinstance(error, Exception) or test._result is None:
            return False
        subject, test._is_clean = self if self._description else test, False
        if isinstance(error, SkipTest):
            test._result.addSkip(subject, str(error))
        elif test._should_fail:
            test._result.addExpectedFailure(test, (kind, error, trace))
        elif isinstance(error, test.failureException):
            test._result.addFailure(subject, (kind, error, trace))
        else:
            test._result.addError(subject, (kind, error, trace))
        return True


def _of_pair(holds: Callable, complaint: str) -> Callable:
    def check(self: TestCase, first: object, second: object, msg: object = None) -> None:
        self._require(holds(first, second), msg, lambda: complaint.format(first, second))

    return check


def _of_one(holds: Callable, complaint: str) -> Callable:
    def check(self: TestCase, value: object, msg: object = None) -> None:
        self._require(holds(value), msg, lambda: complaint.format(value))

    return check


def _of_equal(kind: type | tuple) -> Callable:
    return _of_pair(lambda a, b: isinstance(a, kind) and isinstance(b, kind) and a == b, "{!r} != {!r}")


def _same_items(first: object, second: object) -> bool:
    first, second = list(first), list(second)
    return len(first) == len(second) and all(first.count(item) == second.count(item) for item in first)


def _is_near(first: float, second: float, places: int | None, delta: float | None) -> bool:
    if places is not None and delta is not None:
        raise TypeError("specify delta or places not both")
    if first == second or delta is not None:
        return first == second or abs(first - second) <= delta
    return round(abs(first - second), 7 if places is None else places) == 0


class TestCase:
    failureException = AssertionError
    maxDiff = None
    _result = None

    def __init_subclass__(cls) -> None:
        defined[cls.__qualname__] = cls

    def __init__(self, methodName: str = "runTest") -> None:
        if methodName != "runTest" and not hasattr(self, methodName):
            raise ValueError(f"no such test method in {type(self)}: {methodName}")
        self._testMethodName, self._cleanups = methodName, []

    def id(self) -> str:
        return f"{type(self).__module__}.{type(self).__qualname__}.{self._testMethodName}"

    def __str__(self) -> str:
        return f"{self._testMethodName} ({self.id()})"

    def __repr__(self) -> str:
        return f"<{self.id().rpartition('.')[0]} testMethod={self._testMethodName}>"

    def shortDescription(self) -> str | None:
        text = getattr(self, self._testMethodName).__doc__
        return text.strip().partition("\n")[0].strip() if text else None

    def countTestCases(self) -> int:
        return 1

    def setUp(self) -> None:
        """Runs before each test."""

    def tearDown(self) -> None:
        """Runs after each test that was set up."""

    @classmethod
    def setUpClass(cls) -> None:
        """Runs before the first test of the class."""

    @classmethod
    def tearDownClass(cls) -> None:
        """Runs after the last test of the class."""

    def addCleanup(self, function: Callable, /, *args: object, **kwargs: object) -> None:
        self._cleanups.append(lambda: function(*args, **kwargs))

    def enterContext(self, cm: object) -> object:
        value = cm.__enter__()
        self.addCleanup(cm.__exit__, None, None, None)
        return value

    def subTest(self, msg: object = None, **params: object) -> _Part:
        shown = ", ".join([f"{name}={value!r}" for name, value in params.items()])
        parts = [f"[{msg}]"] * (msg is not None) + [f"({shown})"] * bool(params)
        return _Part(self, " ".join(parts) or "(<subtest>)")

    def run(self, result: object = None) -> object:
        from unittest import TestResult

        result = self._result = TestResult() if result is None else result
        method, self._is_clean, self._should_fail = getattr(self, self._testMethodName), True, False
        result.startTest(self)
        with _Part(self):
            for marked in (self, method):
                if hasattr(marked, "_skip_reason"):
                    self.skipTest(marked._skip_reason)
            self.setUp()
        should_fail = hasattr(method, "_expects_failure") or hasattr(self, "_expects_failure")
        if self._is_clean:
            self._should_fail = should_fail
            with _Part(self):
                method()
            self._should_fail = False
            with _Part(self):
                self.tearDown()
        while self._cleanups:
            with _Part(self):
                self._cleanups.pop()()
        if self._is_clean:
            (result.addUnexpectedSuccess if should_fail else result.addSuccess)(self)
        result.stopTest(self)
        self._result = None
        return result

    __call__ = run

    def skipTest(self, reason: str) -> None:
        raise SkipTest(reason)

    def fail(self, msg: object = None) -> None:
        raise self.failureException(msg)

    def _require(self, truth: object, msg: object, complaint: Callable) -> None:
        if not truth:
            self.fail(complaint() if msg is None else f"{complaint()} : {msg}")

    assertEqual = _of_pair(lambda a, b: a == b, "{!r} != {!r}")
    assertNotEqual = _of_pair(lambda a, b: a != b, "{!r} == {!r}")
    assertIs = _of_pair(lambda a, b: a is b, "{!r} is not {!r}")
    assertIsNot = _of_pair(lambda a, b: a is not b, "unexpectedly identical: {!r}")
    assertIn = _of_pair(lambda a, b: a in b, "{!r} not found in {!r}")
    assertNotIn = _of_pair(lambda a, b: a not in b, "{!r} unexpectedly found in {!r}")
    assertIsInstance = _of_pair(isinstance, "{!r} is not an instance of {!r}")
    assertNotIsInstance = _of_pair(lambda a, b: not isinstance(a, b), "{!r} is an instance of {!r}")
    assertLess = _of_pair(lambda a, b: a < b, "{!r} not less than {!r}")
    assertLessEqual = _of_pair(lambda a, b: a <= b, "{!r} not less than or equal to {!r}")
    assertGreater = _of_pair(lambda a, b: a > b, "{!r} not greater than {!r}")
    assertGreaterEqual = _of_pair(lambda a, b: a >= b, "{!r} not greater than or equal to {!r}")
    assertRegex = _of_pair(lambda a, b: re.search(b, a), "Regex didn't match: {1!r} not found in {0!r}")
    assertNotRegex = _of_pair(lambda a, b: not re.search(b, a), "Regex matched: {1!r} in {0!r}")
    assertCountEqual = _of_pair(_same_items, "{!r} and {!r} don't have the same items")
    assertSequenceEqual = _of_pair(lambda a, b: list(a) == list(b), "{!r} != {!r}")
    assertListEqual = _of_equal(list)
    assertTupleEqual = _of_equal(tuple)
    assertDictEqual = _of_equal(dict)
    assertSetEqual = _of_equal((set, frozenset))
    assertMultiLineEqual = _of_equal(str)
    assertTrue = _of_one(bool, "{!r} is not true")
    assertFalse = _of_one(lambda value: not value, "{!r} is not false")
    assertIsNone = _of_one(lambda value: value is None, "{!r} is not None")
    assertIsNotNone = _of_one(lambda value: value is not None, "unexpectedly None")

    def assertAlmostEqual(
        self,
        first: float,
        second: float,
        places: int | None = None,
        msg: object = None,
        delta: float | None = None,
    ) -> None:
        bound = f"{7 if places is None else places} places" if delta is None else f"{delta!r} delta"
        self._require(
            _is_near(first, second, places, delta),
            msg,
            lambda: f"{first!r} != {second!r} within {bound} ({abs(first - second)!r} difference)",
        )

    def assertNotAlmostEqual(
        self,
        first: float,
        second: float,
        places: int | None = None,
        msg: object = None,
        delta: float | None = None,
    ) -> None:
        self._require(
            not _is_near(first, second, places, delta), msg, lambda: f"{first!r} is near {second!r}"
        )

    def assertRaises(
        self, expected_exception: type | tuple, *call: object, **kwargs: object
    ) -> _Raises | None:
        return self.assertRaisesRegex(expected_exception, None, *call, **kwargs)

    def assertRaisesRegex(
        self, expected_exception: type | tuple, expected_regex: object, *call: object, **kwargs: object
    ) -> _Raises | None:
        if not call:
            return _Raises(self, expected_exception, expected_regex, kwargs.get("msg"))
        with _Raises(self, expected_exception, expected_regex, None):
            call[0](*call[1:], **kwargs)
        return None
