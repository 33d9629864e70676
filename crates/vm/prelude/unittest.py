"""Tests of a script's own functions: finding them, running them and reporting."""

from __future__ import annotations

import sys
import time
import traceback

from _test_case import SkipTest, TestCase, defined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

__all__ = [
    "SkipTest",
    "TestCase",
    "TestLoader",
    "TestResult",
    "TestSuite",
    "TextTestResult",
    "TextTestRunner",
    "defaultTestLoader",
    "expectedFailure",
    "main",
    "skip",
    "skipIf",
    "skipUnless",
]


def skipIf(condition: object, reason: str) -> Callable:
    def mark(test: object) -> object:
        if condition:
            test._skip_reason = reason
        return test

    return mark


def skipUnless(condition: object, reason: str) -> Callable:
    return skipIf(not condition, reason)


def skip(reason: str | Callable) -> Callable:
    return skipIf(True, "")(reason) if callable(reason) else skipIf(True, reason)


def expectedFailure(test_item: Callable) -> Callable:
    test_item._expects_failure = True
    return test_item


def _described(err: tuple) -> str:
    return "".join(traceback.format_exception(err[1]))


class TestResult:
    failfast = shouldStop = False

    def __init__(self, stream: object = None, descriptions: bool = True, verbosity: int = 0) -> None:
        self.testsRun = 0
        self.failures, self.errors, self.skipped = [], [], []
        self.expectedFailures, self.unexpectedSuccesses = [], []

    def __repr__(self) -> str:
        counts = f"run={self.testsRun} errors={len(self.errors)} failures={len(self.failures)}"
        return f"<unittest.{'runner' if isinstance(self, TextTestResult) else 'result'}.{type(self).__name__} {counts}>"

    def wasSuccessful(self) -> bool:
        return not (self.failures or self.errors or self.unexpectedSuccesses)

    def stop(self) -> None:
        self.shouldStop = True

    def startTest(self, test: TestCase) -> None:
        self.testsRun += 1

    def stopTest(self, test: TestCase) -> None:
        if self.failfast and not self.wasSuccessful():
            self.stop()

    def _show(self, test: TestCase, mark: str, word: str) -> None:
        """A plain result prints nothing."""

    def addSuccess(self, test: TestCase) -> None:
        self._show(test, ".", "ok")

    def addFailure(self, test: TestCase, err: tuple) -> None:
        self.failures.append((test, _described(err)))
        self._show(test, "F", "FAIL")

    def addError(self, test: TestCase, err: tuple) -> None:
        self.errors.append((test, _described(err)))
        self._show(test, "E", "ERROR")

    def addSkip(self, test: TestCase, reason: str) -> None:
        self.skipped.append((test, reason))
        self._show(test, "s", f"skipped {reason!r}")

    def addExpectedFailure(self, test: TestCase, err: tuple) -> None:
        self.expectedFailures.append((test, _described(err)))
        self._show(test, "x", "expected failure")

    def addUnexpectedSuccess(self, test: TestCase) -> None:
        self.unexpectedSuccesses.append(test)
        self._show(test, "u", "unexpected success")


class TextTestResult(TestResult):
    def __init__(self, stream: object, descriptions: bool, verbosity: int) -> None:
        super().__init__()
        self.stream, self._descriptions, self._verbosity = stream, descriptions, verbosity

    def getDescription(self, test: TestCase) -> str:
        summary = self._descriptions and not isinstance(test, str) and test.shortDescription()
        return f"{test}\n{summary}" if summary else str(test)

    def _show(self, test: TestCase, mark: str, word: str) -> None:
        if self._verbosity:
            self.stream.write(mark if self._verbosity == 1 else f"{self.getDescription(test)} ... {word}\n")

    def printErrors(self) -> None:
        self.stream.write("\n" if self._verbosity else "")
        for word, found in (("ERROR", self.errors), ("FAIL", self.failures)):
            for test, text in found:
                self.stream.write(f"{'=' * 70}\n{word}: {self.getDescription(test)}\n{'-' * 70}\n{text}\n")


class TestSuite:
    def __init__(self, tests: Iterable = ()) -> None:
        self._tests = list(tests)

    def __iter__(self) -> Iterator:
        return iter(self._tests)

    def addTest(self, test: TestCase | TestSuite) -> None:
        self._tests.append(test)

    def addTests(self, tests: Iterable) -> None:
        self._tests.extend(tests)

    def _cases(self) -> list[TestCase]:
        return [case for test in self for case in (test._cases() if isinstance(test, TestSuite) else [test])]

    def countTestCases(self) -> int:
        return len(self._cases())

    def run(self, result: TestResult) -> TestResult:
        from itertools import groupby

        for cls, tests in groupby(self._cases(), type):
            if not result.shouldStop and _run_fixture(cls, "setUpClass", result):
                for test in tests:
                    if not result.shouldStop:
                        test.run(result)
                _run_fixture(cls, "tearDownClass", result)
        return result

    __call__ = run


def _run_fixture(cls: type, name: str, result: TestResult) -> bool:
    try:
        if not hasattr(cls, "_skip_reason"):
            getattr(cls, name)()
    except SkipTest as reason:
        result.addSkip(f"{name} ({cls.__module__}.{cls.__qualname__})", str(reason))
    except Exception as error:
        result.addError(f"{name} ({cls.__module__}.{cls.__qualname__})", (type(error), error, None))
    else:
        return True
    return False


class TestLoader:
    testMethodPrefix = "test"

    def getTestCaseNames(self, testCaseClass: type) -> list[str]:
        names = [name for name in dir(testCaseClass) if name.startswith(self.testMethodPrefix)]
        return [name for name in names if callable(getattr(testCaseClass, name))]

    def loadTestsFromTestCase(self, testCaseClass: type) -> TestSuite:
        return TestSuite([testCaseClass(name) for name in self.getTestCaseNames(testCaseClass)])


defaultTestLoader = TestLoader()


class TextTestRunner:
    def __init__(
        self,
        stream: object = None,
        descriptions: bool = True,
        verbosity: int = 1,
        failfast: bool = False,
        *,
        resultclass: type = TextTestResult,
    ) -> None:
        self.stream = sys.stderr if stream is None else stream
        self.descriptions, self.verbosity, self.failfast = descriptions, verbosity, failfast
        self.resultclass = resultclass

    def run(self, test: TestCase | TestSuite) -> TestResult:
        result = self.resultclass(self.stream, self.descriptions, self.verbosity)
        result.failfast, start = self.failfast, time.perf_counter()
        test.run(result)
        seconds = time.perf_counter() - start
        if isinstance(result, TextTestResult):
            result.printErrors()
        counts = {"failures": result.failures, "errors": result.errors, "skipped": result.skipped}
        counts |= {
            "expected failures": result.expectedFailures,
            "unexpected successes": result.unexpectedSuccesses,
        }
        details = ", ".join([f"{name}={len(found)}" for name, found in counts.items() if found])
        verdict = (
            "FAILED" if not result.wasSuccessful() else "OK" if result.testsRun or details else "NO TESTS RAN"
        )
        ran = f"Ran {result.testsRun} test{'s' * (result.testsRun != 1)} in {seconds:.3f}s"
        self.stream.write(f"{'-' * 70}\n{ran}\n\n{verdict}{details and f' ({details})'}\n")
        return result


class main:
    """Runs every test case that the script has defined."""

    def __init__(
        self,
        module: str = "__main__",
        *,
        argv: list[str] | None = None,
        testRunner: TextTestRunner | None = None,
        exit: bool = True,
        verbosity: int = 1,
        failfast: bool = False,
    ) -> None:
        options = (argv or [])[1:]
        if module != "__main__" or set(options) - {"-v", "-q"}:
            raise ValueError("main() runs all of the script's own tests: to choose some, build a TestSuite")
        verbosity = 2 if "-v" in options else 0 if "-q" in options else verbosity
        runner = testRunner or TextTestRunner
        runner = runner(verbosity=verbosity, failfast=failfast) if isinstance(runner, type) else runner
        suites = [defaultTestLoader.loadTestsFromTestCase(defined[name]) for name in sorted(defined)]
        self.result = runner.run(TestSuite(suites))
        if exit:
            sys.exit(1 if not self.result.wasSuccessful() else 0 if self.result.testsRun else 5)
