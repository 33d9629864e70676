"""Policies that are written in Python."""

from __future__ import annotations

import inspect
import math
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from ._data import Source
from ._native import Policy, Sets


@dataclass(frozen=True, kw_only=True)
class CapabilityRequest:
    """One thing that a script wants. The arguments are exact, secret or not."""

    builtin: str
    capability: str
    target: str = field(repr=False)
    arguments: Mapping[str, Any] = field(repr=False)
    sources: Mapping[str, Sequence[Source]]
    """The labelled sources that flowed into each argument."""
    seen_labels: frozenset[str]
    """The labels on all that the run has received."""
    mutating: bool
    line: int
    run_id: str | None = None
    session: str | None = None
    """The name of the run's session, if it has one."""
    call: int | None = None
    """The call's number in its run. One call can be put to a policy twice, as after an approval."""
    preview: bool = False
    """Whether nothing will be done on the answer, as for `check`. A preview has no `call`."""
    _sets: Sets | None = field(default=None, repr=False, compare=False)

    def is_in_set(self, name: str, value: object) -> bool:
        """Whether `value` is in a set, such as `"user"`, as an allow's `in` would find."""
        return self._sets is not None and self._sets.holds(name, value)

    def labels(self, argument: str) -> frozenset[str]:
        """The labels on one argument; none if there is no such argument."""
        return frozenset(label for source in self.sources.get(argument, ()) for label in source.labels)


@dataclass(frozen=True, kw_only=True)
class Budget:
    """A cap on what calls add up to, as a `[[budget]]` is. Calls under one name and period add up together."""

    name: str
    per: Literal["run", "session", "day"]
    calls: int | None = None
    sum: Mapping[str, float] = field(default_factory=dict)
    then: Literal["deny", "ask"] = "deny"

    def __post_init__(self) -> None:
        if self.per not in ("run", "session", "day") or self.then not in ("deny", "ask"):
            raise ValueError("`per` is 'run', 'session' or 'day', and `then` is 'deny' or 'ask'")
        caps = [*self.sum.values(), *([] if self.calls is None else [self.calls])]
        if not caps or not all(0 <= cap < math.inf for cap in caps):
            raise ValueError("a budget needs `calls` or a `sum`, and each must be a finite number, 0 or more")


@dataclass(frozen=True, kw_only=True)
class CapabilityDecision:
    """A policy's answer. Make one with `allow`, `ask`, `deny` or `no_objection`."""

    verdict: Literal["allow", "ask", "deny", "no_objection"]
    reason: str = ""
    read_only: bool = False
    accepts_untrusted: Sequence[str] | None = None
    accepts_secret: Sequence[str] = ()
    bounded: Sequence[str] = ()
    bounded_target: bool = False
    names_host: bool = False
    labels: Sequence[str] | None = None
    fields: Sequence[str] = ()
    adds_to: str | None = None
    otherwise_ask: str | None = None
    flagged: Sequence[str] = ()
    budgets: Sequence[Budget] = ()

    def charging(self, budget: Budget) -> CapabilityDecision:
        """This decision, with the call charged to `budget` if it is let through."""
        return replace(self, budgets=(*self.budgets, budget))

    def __post_init__(self) -> None:
        if (self.fields or self.adds_to is not None) and self.labels is None:
            raise ValueError("`fields` and `adds_to` need `labels`; an empty list trusts the values")
        if self.adds_to is not None and {"untrusted", "secret"} & set(self.labels or ()):
            raise ValueError("untrusted or secret values can't join a set")


def allow(
    *,
    read_only: bool = False,
    accepts_untrusted: Sequence[str] | None = None,
    accepts_secret: Sequence[str] = (),
    bounded: Sequence[str] = (),
    bounded_target: bool = False,
    names_host: bool = False,
    labels: Sequence[str] | None = None,
    fields: Sequence[str] = (),
    adds_to: str | None = None,
    otherwise_ask: str | None = None,
) -> CapabilityDecision:
    """Allows a request, if the guard agrees. The terms mean what they do in a policy file.

    `bounded` names the arguments whose values the policy has checked, `bounded_target` says so of a
    tool's name, and `names_host` of a URL's host. `labels` replace the result's default ones, or
    only those of its `fields`, and `adds_to` names a set that those values join. With `otherwise_ask`,
    a person is asked, for that reason, where these terms don't satisfy the escalation guard.
    """
    return CapabilityDecision(
        verdict="allow",
        read_only=read_only,
        accepts_untrusted=accepts_untrusted,
        accepts_secret=accepts_secret,
        bounded=bounded,
        bounded_target=bounded_target,
        names_host=names_host,
        labels=labels,
        fields=fields,
        adds_to=adds_to,
        otherwise_ask=otherwise_ask,
    )


def ask(
    reason: str,
    *,
    accepts_secret: Sequence[str] = (),
    labels: Sequence[str] | None = None,
    fields: Sequence[str] = (),
    adds_to: str | None = None,
    flagged: Sequence[str] = (),
    accepts_untrusted: Sequence[str] | None = None,
    bounded: Sequence[str] = (),
    bounded_target: bool = False,
) -> CapabilityDecision:
    """Wants a person to agree first.

    `flagged` says that, but for those arguments, the request would be allowed on the terms given
    here. The person sees them first, and can have their values remembered.
    """
    return CapabilityDecision(
        verdict="ask",
        reason=reason,
        accepts_secret=accepts_secret,
        labels=labels,
        fields=fields,
        adds_to=adds_to,
        flagged=flagged,
        accepts_untrusted=accepts_untrusted,
        bounded=bounded,
        bounded_target=bounded_target,
    )


def deny(reason: str) -> CapabilityDecision:
    """Refuses. The script is told the reason, so say what it could do instead."""
    return CapabilityDecision(verdict="deny", reason=reason)


def no_objection() -> CapabilityDecision:
    """Allows, and leaves the terms to the other policies in the list."""
    return CapabilityDecision(verdict="no_objection")


class Checker(Protocol):
    def check(self, request: CapabilityRequest, /) -> CapabilityDecision: ...


Decide = Callable[[dict[str, Any]], CapabilityDecision]


def layers(policies: Sequence[Policy | Checker]) -> list[Policy | Decide]:
    """Policies in the form that the native side takes."""
    native = [_layer(policy) for policy in policies]
    functions = [one for one in native if not isinstance(one, Policy)]
    if len(functions) < len(native):
        return native
    # The layers of one request are asked in order, on one thread.
    tally = threading.local()

    def watched(position: int, decide: Decide) -> Decide:
        def call(fields: dict[str, Any]) -> CapabilityDecision:
            decision = decide(fields)
            tally.abstained = decision.verdict == "no_objection" and (position == 0 or tally.abstained)
            is_granted_anyway = fields["preview"] or fields["capability"] in ("clock", "random")
            if tally.abstained and position == len(functions) - 1 and not is_granted_anyway:
                message = "every policy abstains, so whatever none of them refuses is granted"
                warnings.warn(message, RuntimeWarning, stacklevel=1)
            return decision

        return call

    return [watched(position, decide) for position, decide in enumerate(functions)]


def _layer(policy: Policy | Checker) -> Policy | Decide:
    if isinstance(policy, Policy):
        return policy
    check = getattr(policy, "check", None)
    if not callable(check) or inspect.iscoroutinefunction(check):
        raise TypeError(
            f"a policy is a tidegate.Policy, or has a plain method check(request); got {policy!r}"
        )

    def decide(fields: dict[str, Any]) -> CapabilityDecision:
        decision = check(_request(fields))
        if not isinstance(decision, CapabilityDecision):
            raise TypeError(f"check must return tidegate.allow(), ask(...) or deny(...), not {decision!r}")
        return decision

    return decide


Floor = Callable[[CapabilityRequest], "str | None"]
"""Gives the reason to refuse a request before any policy is asked, or `None`. It can't allow anything."""


def floor_layer(floor: Floor) -> Callable[[dict[str, Any]], str | None]:
    """A floor in the form that the native side takes."""
    if not callable(floor) or inspect.iscoroutinefunction(floor):
        raise TypeError(f"a floor is a plain function of a request, not {floor!r}")

    def refuses(fields: dict[str, Any]) -> str | None:
        reason = floor(_request(fields))
        if not isinstance(reason, str | None):
            raise TypeError(f"a floor must return its reason for refusing, or None, not {reason!r}")
        return reason

    return refuses


def _request(fields: dict[str, Any]) -> CapabilityRequest:
    sources = {name: [Source(*source) for source in found] for name, found in fields["sources"].items()}
    return CapabilityRequest(**{**fields, "sources": sources, "seen_labels": frozenset(fields["seen_labels"])})
