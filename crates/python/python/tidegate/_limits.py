"""How much a run may use."""

from __future__ import annotations

from dataclasses import asdict, dataclass

_NANOSECONDS = 10**9
_DURATIONS = ("time", "tool_time", "approval_time")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Limits, in seconds and bytes. One that is left out stays as the policy or the runtime has it."""

    time: float | None = None
    memory: int | None = None
    fuel: int | None = None
    calls: int | None = None
    output: int | None = None
    call_depth: int | None = None
    source_size: int | None = None
    source_nesting: int | None = None
    integer_bits: int | None = None
    value_size: int | None = None
    data_nesting: int | None = None
    concurrency: int | None = None
    tool_time: float | None = None
    written: int | None = None
    approval_time: float | None = None

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            kinds, words = ((int, float), "seconds") if name in _DURATIONS else ((int,), "a whole number")
            if value is not None and not (isinstance(value, kinds) and 0 <= value < 2**64):
                raise ValueError(f"the limit {name} must be {words}, and not negative; got {value!r}")

    def _changes(self) -> dict[str, object]:
        changes = {name: value for name, value in asdict(self).items() if value is not None}
        for name in changes.keys() & _DURATIONS:
            seconds, rest = divmod(round(changes[name] * _NANOSECONDS), _NANOSECONDS)
            changes[name] = {"secs": seconds, "nanos": rest}
        return changes
