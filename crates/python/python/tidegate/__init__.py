"""Run scripts written by AI agents without trusting them.

>>> import tidegate
>>> tidegate.Runtime().run("n * 2", inputs={"n": 21}).value
42
"""

from ._data import Labelled, Source
from ._limits import Limits
from ._native import VERSION as __version__
from ._native import Cancel, Error, NotWaitingError, Policy, PolicyError, fence, sanitize
from ._policy import Decision, Request, allow, ask, deny, no_objection
from ._result import Answer, Check, Failure, Question, RequestRecord, Result, RunError
from ._runtime import Runtime, Session
from ._tools import Call, Tool, ToolError

__all__ = [
    "Answer",
    "Call",
    "Cancel",
    "Check",
    "Decision",
    "Error",
    "Failure",
    "Labelled",
    "Limits",
    "NotWaitingError",
    "Policy",
    "PolicyError",
    "Question",
    "Request",
    "RequestRecord",
    "Result",
    "RunError",
    "Runtime",
    "Session",
    "Source",
    "Tool",
    "ToolError",
    "__version__",
    "allow",
    "ask",
    "deny",
    "fence",
    "no_objection",
    "sanitize",
]
