# Moves tickets through their states, keeping each version.
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, IntEnum


class State(Enum):
    OPEN = "open"
    WORKING = "working"
    DONE = "done"


class Priority(IntEnum):
    LOW = 1
    NORMAL = 2
    URGENT = 3


NEXT = {State.OPEN: State.WORKING, State.WORKING: State.DONE}


@dataclass(frozen=True, order=True)
class Ticket:
    priority: Priority
    number: int
    state: State = field(default=State.OPEN, compare=False)
    owner: str = field(default="", compare=False)


tickets = [Ticket(Priority(1 + i * 7 % 3), i, State(("open", "working", "done")[i % 3])) for i in range(30_000)]
history = Counter()
for day in range(2):
    tickets = [replace(t, state=NEXT[t.state], owner=f"agent{t.number % 9}") if t.state in NEXT and t.priority >= Priority.NORMAL else t for t in tickets]
    history.update(f"{t.state.name}/{t.priority.name.lower()}" for t in tickets)
top = sorted(tickets, reverse=True)[:5000]
print(history.most_common(2), len(set(tickets)), sum(len(asdict(t)) for t in top), top[0])
