"""What a run comes to."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from . import _native
from ._data import Source

Status = Literal["completed", "failed", "denied", "limit", "suspended"]


class Answer(enum.Enum):
    """What is said to a question. `True` and `False` stand for the first and the third."""

    APPROVE = "approve"
    APPROVE_ALIKE = "approve_alike"
    """Also approves this run's later requests with the same target, rule and labels."""
    DENY = "deny"
    SUSPEND = "suspend"
    APPROVE_AND_REMEMBER = "approve_and_remember"
    """Also counts the flagged values as matching, for the rest of the session or run."""


def answer_name(answer: object) -> str:
    if isinstance(answer, bool):
        return "approve" if answer else "deny"
    if isinstance(answer, Answer):
        return answer.value
    raise TypeError(f"an answer is True, False or a tidegate.Answer, not {answer!r}")


@dataclass(frozen=True, kw_only=True)
class Failure:
    """Why a run failed, was denied or hit a limit. As a string it is the whole traceback."""

    type: str
    message: str
    line: int | None = None
    limit: str | None = None
    traceback: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self.traceback.rstrip() or f"{self.type}: {self.message}"


@dataclass(frozen=True, kw_only=True)
class RequestRecord:
    """One request that a script made, and what the gate said."""

    builtin: str
    capability: str
    target: str | None
    decision: str
    reason: str | None = None
    line: int | None = None
    rule: str | None = None
    approver: str | None = None
    by: str | None = None
    """The layer that had the last word."""


@dataclass(frozen=True, kw_only=True)
class Staged:
    """What became of a run's staged writes."""

    paths: Sequence[str]
    applied: bool
    reason: str | None


def known_fields(kind: type[Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name in kind.__dataclass_fields__}


@dataclass(frozen=True, kw_only=True)
class Question:
    """A request that waits for a person. As a string it is safe to print in a terminal."""

    id: str
    capability: str
    target: str
    reason: str
    line: int
    code: str
    arguments: Mapping[str, Any]
    """In full, with `[secret]` in place of any that carries one."""
    sources: Mapping[str, Sequence[Source]]
    seen: Sequence[Source]
    nearest_rule: str | None = None
    """The allow that came nearest to letting the request through."""
    flagged: Sequence[str] = ()
    """The arguments that the nearest rule does not cover; with no such rule, all of them."""
    can_remember: bool = False
    """Whether an answer can extend to later requests."""
    called: str | None = None
    """The library function that the script called, such as `Path.write_text`, if it was not the builtin itself."""
    diff: str | None = None
    """For a write that replaces a text file: a unified diff."""
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


def read_question(native: tuple[dict[str, Any], list[Any], str]) -> Question:
    fields, values, text = native
    given = fields["arguments"]
    converted = {
        "arguments": {one["name"]: value for one, value in zip(given, values, strict=True)},
        "sources": {one["name"]: [Source(**source) for source in one.get("sources", ())] for one in given},
        "seen": [Source(**source) for source in fields["seen"]],
    }
    return Question(**{**known_fields(Question, fields), **converted}, _text=text)


@dataclass(frozen=True, kw_only=True)
class Check:
    """What a script may ask for, found without running it. As a string it is for a person or a model."""

    status: Status
    """`failed` if there are problems, `denied` if a call is sure to be, and otherwise `completed`."""
    requests: Sequence[RequestRecord]
    """One for each call site. The target is `None` where only a run can tell."""
    problems: Sequence[Failure]
    error: Failure | None
    """The first problem, or else the first sure denial."""
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


def read_check(text: str, fields: dict[str, Any]) -> Check:
    requests = [RequestRecord(**known_fields(RequestRecord, one)) for one in fields["requests"]]
    problems = [Failure(**known_fields(Failure, one)) for one in fields["problems"]]
    error = fields["error"] and Failure(**known_fields(Failure, fields["error"]))
    return Check(status=fields["status"], requests=requests, problems=problems, error=error, _text=text)


class Report:
    """The result of a run, whatever the script did. Nothing in it is secret."""

    def __init__(self, report: _native.Report) -> None:
        self._report = report

    @property
    def status(self) -> Status:
        """`completed`, `failed`, `denied`, `limit` or `suspended`."""
        return self._report.status()

    @property
    def run_id(self) -> str:
        """The id to resume, replay or look up the run by."""
        return self._report.run_id()

    @property
    def session(self) -> str | None:
        """The named session that the run is an entry of."""
        return self._report.session()

    @property
    def shown(self) -> str:
        """The text for the model, as `render` gives it."""
        return self.render()

    @property
    def notice(self) -> str | None:
        """What the author should know about the session's variables, such as that they were lost."""
        return self._report.notice()

    @property
    def value(self) -> Any:
        """A fresh copy of the value of the script's last expression."""
        return self._report.value()

    @property
    def output(self) -> str:
        """All that the script printed."""
        return self._report.output()

    @property
    def stderr(self) -> str:
        """All that it printed to `sys.stderr`, or logged."""
        return self._report.stderr()

    @cached_property
    def _document(self) -> dict[str, Any]:
        return self._report.document()

    @property
    def error(self) -> Failure | None:
        """Why the run failed, was denied or hit a limit."""
        error = self.status != "completed" and self._document["error"]
        return Failure(**known_fields(Failure, error)) if error else None

    @cached_property
    def requests(self) -> list[RequestRecord]:
        """Every request, in order, the refused ones included."""
        return [RequestRecord(**known_fields(RequestRecord, one)) for one in self._document["requests"]]

    @property
    def labels(self) -> frozenset[str]:
        """The labels on all that the report shows."""
        return frozenset(self._document["labels"])

    @property
    def question(self) -> Question | None:
        """What a suspended run waits on."""
        question = self._report.question()
        return read_question(question) if question else None

    @property
    def staged(self) -> Staged | None:
        """What became of its staged writes, if it made any."""
        staged = self._document["staged"]
        return Staged(**known_fields(Staged, staged)) if staged else None

    @property
    def unprotected(self) -> list[str]:
        """The protections that were switched off for this run."""
        return list(self._document["unprotected"])

    def render(self, max_bytes: int = 16_000) -> str:
        """The report as text for the model that wrote the script, with its untrusted parts fenced."""
        return self._report.render(max_bytes)

    def to_dict(self) -> dict[str, Any]:
        """The report as `tidegate run --json` gives it."""
        return self._report.document()

    def raise_for_status(self) -> Report:
        """Raises `RunError` unless the run completed, and otherwise gives this report."""
        if self.status != "completed":
            raise RunError(self)
        return self

    def __repr__(self) -> str:
        detail = f"value={self.value!r}" if self.status == "completed" else f"error={self.error!r}"
        return f"Report(status={self.status!r}, {detail})"


class RunError(_native.Error):
    """A run did not complete. Only `Report.raise_for_status` raises it."""

    def __init__(self, report: Report) -> None:
        super().__init__(f"{report.status}: {report.error or report.question}")
        self.report = report
