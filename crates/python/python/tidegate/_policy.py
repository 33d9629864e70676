"""Policies that are written in Python."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ._data import Source
from ._native import Policy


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

    def labels(self, argument: str) -> frozenset[str]:
        """The labels on one argument; none if there is no such argument."""
        return frozenset(label for source in self.sources.get(argument, ()) for label in source.labels)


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


def allow(
    *,
    read_only: bool = False,
    accepts_untrusted: Sequence[str] | None = None,
    accepts_secret: Sequence[str] = (),
    bounded: Sequence[str] = (),
    bounded_target: bool = False,
    names_host: bool = False,
    labels: Sequence[str] | None = None,
) -> CapabilityDecision:
    """Allows a request, if the guard agrees. The terms mean what they do in a policy file.

    `bounded` names the arguments whose values the policy has checked, `bounded_target` says so of a
    tool's name, and `names_host` of a URL's host. `labels` replace the result's default ones.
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
    )


def ask(
    reason: str, *, accepts_secret: Sequence[str] = (), labels: Sequence[str] | None = None
) -> CapabilityDecision:
    """Wants a person to agree first."""
    return CapabilityDecision(verdict="ask", reason=reason, accepts_secret=accepts_secret, labels=labels)


def deny(reason: str) -> CapabilityDecision:
    """Refuses. The script is told the reason, so say what it could do instead."""
    return CapabilityDecision(verdict="deny", reason=reason)


def no_objection() -> CapabilityDecision:
    """Allows, and leaves the terms to the other policies in the list."""
    return CapabilityDecision(verdict="no_objection")


class Checker(Protocol):
    def check(self, request: CapabilityRequest, /) -> CapabilityDecision: ...


def layer(policy: Policy | Checker) -> Policy | Callable[[dict[str, Any]], CapabilityDecision]:
    """A policy in the form that the native side takes."""
    if isinstance(policy, Policy):
        return policy
    check = getattr(policy, "check", None)
    if not callable(check) or inspect.iscoroutinefunction(check):
        raise TypeError(
            f"a policy is a tidegate.Policy, or has a plain method check(request); got {policy!r}"
        )

    def decide(fields: dict[str, Any]) -> CapabilityDecision:
        sources = {name: [Source(*source) for source in found] for name, found in fields["sources"].items()}
        decision = check(
            CapabilityRequest(
                **{**fields, "sources": sources, "seen_labels": frozenset(fields["seen_labels"])}
            )
        )
        if not isinstance(decision, CapabilityDecision):
            raise TypeError(f"check must return tidegate.allow(), ask(...) or deny(...), not {decision!r}")
        return decision

    return decide
