# Order packages by their dependencies, and find what a change reaches.
from collections import defaultdict, deque
from graphlib import TopologicalSorter

needs = {f"pkg{i}": {f"pkg{i * k // 7}" for k in range(1, 6) if i * k // 7 != i} for i in range(12_000)}
order = list(TopologicalSorter(needs).static_order())
used_by = defaultdict(list)
for package, wanted in needs.items():
    for other in wanted:
        used_by[other].append(package)
depth = {}
for package in order:
    depth[package] = 1 + max((depth[other] for other in needs[package]), default=0)
reached = []
for start in range(20, 400, 16):
    seen, queue = {f"pkg{start}"}, deque([f"pkg{start}"])
    while queue:
        for package in used_by[queue.popleft()]:
            if package not in seen:
                seen.add(package)
                queue.append(package)
    reached.append(len(seen))
print(len(order), max(depth.values()), sum(reached))
