"""Run scripts written by AI agents without trusting them.

>>> import tidegate
>>> tidegate.Runtime().run("n * 2", inputs={"n": 21}).value
42
"""

from ._data import Labelled, Source, ToolError
from ._limits import Limits
from ._native import VERSION as __version__
from ._native import Cancel, Error, NotWaitingError, Policy, PolicyError, fence, sanitize
from ._policy import Budget, CapabilityDecision, CapabilityRequest, allow, ask, deny, no_objection
from ._report import Answer, Check, Failure, Question, RequestRecord, Report, RunError, Staged
from ._runtime import Runtime, Session
from ._store import Batch, Store, StoreConflict, check_store
from ._telemetry import flush_telemetry
from ._tools import Syscall, ToolCall, Tool

__all__ = [
    "Answer",
    "Batch",
    "Budget",
    "ToolCall",
    "Cancel",
    "Check",
    "CapabilityDecision",
    "Error",
    "Failure",
    "Labelled",
    "Limits",
    "NotWaitingError",
    "Policy",
    "PolicyError",
    "Question",
    "CapabilityRequest",
    "RequestRecord",
    "Report",
    "RunError",
    "Runtime",
    "Session",
    "Source",
    "Staged",
    "Store",
    "StoreConflict",
    "Syscall",
    "Tool",
    "ToolError",
    "__version__",
    "allow",
    "ask",
    "check_store",
    "deny",
    "fence",
    "flush_telemetry",
    "no_objection",
    "sanitize",
]
