"""Topological sorting."""

from __future__ import annotations

__all__ = ["CycleError", "TopologicalSorter"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class CycleError(ValueError):
    """The graph has a cycle, which is the second of `args`."""


class TopologicalSorter:
    """Gives out the nodes of a graph, each after its predecessors."""

    def __init__(self, graph: dict | None = None) -> None:
        self._followers = {}
        self._waits_for = {}
        self._ready = None
        self._given = set()
        self._finished = set()
        for node, predecessors in (graph or {}).items():
            self.add(node, *predecessors)

    def add(self, node: object, *predecessors: object) -> None:
        if self._ready is not None:
            raise ValueError("Nodes cannot be added after a call to prepare()")
        for named in (node, *predecessors):
            self._followers.setdefault(named, [])
            self._waits_for.setdefault(named, 0)
        self._waits_for[node] += len(predecessors)
        for predecessor in predecessors:
            self._followers[predecessor].append(node)

    def prepare(self) -> None:
        if self._ready is not None:
            raise ValueError("cannot prepare() more than once")
        self._ready = [node for node, count in self._waits_for.items() if count == 0]
        self._refuse_cycles()

    def _refuse_cycles(self) -> None:
        # A depth-first walk. The path maps each of its nodes to the siblings not yet visited.
        cleared = set()
        path = {}
        options = iter(self._followers)
        while True:
            node = next(options, path)
            if node is path:
                if not path:
                    return
                node, options = path.popitem()
                cleared.add(node)
            elif node in path:
                nodes = list(path)
                raise CycleError("nodes are in a cycle", [*nodes[nodes.index(node) :], node])
            elif node not in cleared:
                path[node] = options
                options = iter(self._followers[node])

    def _require_prepared(self) -> None:
        if self._ready is None:
            raise ValueError("prepare() must be called first")

    def get_ready(self) -> tuple:
        self._require_prepared()
        ready, self._ready = tuple(self._ready), []
        self._given.update(ready)
        return ready

    def is_active(self) -> bool:
        self._require_prepared()
        return bool(self._ready) or len(self._finished) < len(self._given)

    __bool__ = is_active

    def done(self, *nodes: object) -> None:
        self._require_prepared()
        for node in nodes:
            if node not in self._followers:
                raise ValueError(f"node {node!r} was not added using add()")
            if node not in self._given:
                raise ValueError(f"node {node!r} was not passed out (still not ready)")
            if node in self._finished:
                raise ValueError(f"node {node!r} was already marked done")
            self._finished.add(node)
            for follower in self._followers[node]:
                self._waits_for[follower] -= 1
                if self._waits_for[follower] == 0:
                    self._ready.append(follower)

    def static_order(self) -> Iterator:
        self.prepare()
        while batch := self.get_ready():
            yield from batch
            self.done(*batch)
