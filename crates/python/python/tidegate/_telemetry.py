"""Runs and calls as OpenTelemetry spans, where the `OTEL_*` variables name a collector."""

from __future__ import annotations

import atexit
import logging
import sys
import warnings

from . import _native, _workers  # noqa: F401  (exit hooks run last first, and that one's closes the native side)

_exporter: _native.Telemetry | None = None


def exporter() -> _native.Telemetry | None:
    """The process's one exporter. The variables are read for each runtime until they give one."""
    global _exporter
    if _exporter is None:
        try:
            _exporter = _native.Telemetry.from_env(logging.getLogger("tidegate").warning)
        except _native.Error as error:
            # The host's own SDK reads the same variables, and may well be able to meet them.
            warnings.warn(str(error), RuntimeWarning, stacklevel=3)
    return _exporter


def current_parent() -> str | None:
    """The W3C `traceparent` of the span that is current in the host's own OpenTelemetry API, if it uses that."""
    trace = sys.modules.get("opentelemetry.trace") if _exporter else None
    span = trace and trace.get_current_span().get_span_context()
    if not span or not span.is_valid:
        return None
    return f"00-{span.trace_id:032x}-{span.span_id:016x}-{int(span.trace_flags.sampled):02x}"


@atexit.register
def flush_telemetry() -> None:
    """Sends the spans that have ended, and waits up to five seconds for that. A normal exit does this too."""
    if _exporter is not None:
        _exporter.flush()
