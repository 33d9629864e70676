# Route tickets to agents, most urgent first.
import heapq
from dataclasses import dataclass, field
from enum import IntEnum


class Priority(IntEnum):
    URGENT = 0
    HIGH = 1
    NORMAL = 2


@dataclass(order=True, frozen=True)
class Ticket:
    priority: Priority
    opened: int
    topic: str = field(compare=False)


@dataclass
class Agent:
    name: str
    skills: set
    queue: list = field(default_factory=list)

    @property
    def load(self):
        return len(self.queue)


agents = [Agent(f"a{i}", {f"t{(i + j) % 7}" for j in range(3)}) for i in range(12)]
waiting = []
for i in range(20_000):
    heapq.heappush(waiting, Ticket(Priority(i * 7 % 3), i * 7919 % 100_003, f"t{i % 7}"))
while waiting:
    ticket = heapq.heappop(waiting)
    agent = min((a for a in agents if ticket.topic in a.skills), key=lambda a: (a.load, a.name))
    agent.queue.append(f"{ticket.priority.name}:{ticket.opened}")
print([a.load for a in agents], agents[0].queue[-1])
