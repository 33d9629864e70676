"""Workers, which stand in for threads. One runs at a time, until it waits for a call or for another worker.

Each has a stack of its own, and is known by a number; the script itself is 0. Results of calls are taken
only when no worker can run, as in the event loop, so a run can be replayed. Nothing here branches on a
script's data, which keeps one worker's labels from the next.
"""

from __future__ import annotations

from collections import deque

import _host
from _event_loop import Handle, get_event_loop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = []


class _Crew:
    def __init__(self) -> None:
        self.entry = _host.entry_number()
        self.running = self.hired = 0
        self.jobs = {}
        # Those whose end the run waits for.
        self.needed = set()
        self.ready = deque()
        # Those that wait for a change, and those that wait for a call, by its ticket.
        self.blocked = {}
        self.calling = {}
        self.is_stuck = False


_crew = _Crew()


def _current() -> _Crew:
    """A session's next entry has a new crew: the stacks of the last are gone."""
    global _crew
    if _crew.entry != _host.entry_number():
        _crew = _Crew()
    return _crew


def running() -> int:
    return _current().running


def _give_way(crew: _Crew, finished: bool = False) -> None:
    """Let others run until this worker is ready again."""
    while not crew.ready:
        if not crew.calling:
            crew.is_stuck = True
            crew.blocked.pop(0, None)
            crew.ready.append(0)
            break
        loop, ticket = get_event_loop(), _host.wait()
        handle = loop._waiting.pop(ticket)
        if ticket in crew.calling:
            _arrive(crew, ticket)
        else:
            loop._ready.append(handle)
    stopped, crew.running = crew.running, crew.ready.popleft()
    if crew.running != stopped:
        _host.switch(crew.running, finished)


def _arrive(crew: _Crew, ticket: int) -> None:
    crew.calling.pop(ticket)()


def _watch(crew: _Crew, ticket: int, on_arrival: Callable) -> None:
    """The event loop may be the one to take the ticket, if the script is awaiting something."""
    loop = get_event_loop()
    crew.calling[ticket] = on_arrival
    loop._waiting[ticket] = Handle(loop, _arrive, (crew, ticket))


def _let_others_run() -> None:
    crew = _current()
    while crew.ready:
        crew.ready.append(crew.running)
        _give_way(crew)


def perform(call: object) -> object:
    """Make a governed call, and let the others work meanwhile."""
    crew, ticket = _current(), _host.begin(call)
    caller = crew.running
    _watch(crew, ticket, lambda: crew.ready.append(caller))
    _give_way(crew)
    return _host.finish(ticket)


def start(job: Callable, is_daemon: bool = False) -> None:
    """Have a new worker run `job`, which must not raise. It runs at once, until it first waits."""
    crew = _current()
    get_event_loop()._before_waiting = _let_others_run
    crew.hired += 1
    crew.jobs[crew.hired] = job
    crew.needed.update([crew.hired][_host.unlabelled(bool(is_daemon)) :])
    crew.ready.extendleft([crew.running, crew.hired])
    _give_way(crew)


def work() -> None:
    """The bottom of every worker's stack."""
    crew = _current()
    crew.jobs[crew.running]()
    del crew.jobs[crew.running]
    crew.needed.discard(crew.running)
    notify()
    _give_way(crew, True)


def notify() -> None:
    """Have every blocked worker look again at what it waits for."""
    crew = _current()
    crew.ready.extend(crew.blocked)
    crew.blocked.clear()


def _block() -> None:
    crew = _current()
    crew.blocked[crew.running] = None
    _give_way(crew)
    if crew.is_stuck:
        crew.is_stuck = False
        raise RuntimeError("deadlock: every worker waits for a lock, queue or result, and none can go on")


class _Timer:
    def __init__(self, seconds: float) -> None:
        # The ticket has the labels of `seconds`, which the crew must not take.
        self._ticket = _host.unlabelled(_host.start_timer(seconds))
        self.has_rung = False
        _watch(_current(), self._ticket, self._ring)

    def _ring(self) -> None:
        self.has_rung = True
        notify()


def _stop(timer: _Timer) -> None:
    ticket = _host.unlabelled(timer._ticket)
    if _current().calling.pop(ticket, None) is None:
        _host.finish(ticket)
    else:
        get_event_loop()._waiting.pop(ticket)
        _host.abandon(ticket, False)


def wait_until(holds: Callable, timeout: float | None = None) -> bool:
    """Wait for a condition that another worker brings about and notifies of. False if the time runs out."""
    if holds() or (timeout is not None and timeout <= 0):
        return bool(holds())
    timer = None if timeout is None else _Timer(timeout)
    try:
        while not holds() and not (timer and timer.has_rung):
            _block()
    finally:
        if timer:
            _stop(timer)
    return bool(holds())


def finish(value: object) -> object:
    """After the last line, let the workers end. Daemons, and those that can never go on, are dropped."""
    crew = _current()
    while crew.needed and not crew.is_stuck:
        crew.blocked[0] = None
        _give_way(crew)
    return value
