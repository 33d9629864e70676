# Merge layers of nested settings, flatten them and report what changed.
import copy
import json


def merge(base, over):
    result = copy.deepcopy(base)
    for key, value in over.items():
        result[key] = merge(result[key], value) if isinstance(value, dict) and isinstance(result.get(key), dict) else value
    return result


def flatten(node, prefix=""):
    if isinstance(node, dict):
        for key, value in node.items():
            yield from flatten(value, f"{prefix}.{key}" if prefix else key)
    elif isinstance(node, list):
        for index, value in enumerate(node):
            yield from flatten(value, f"{prefix}[{index}]")
    else:
        yield prefix, node


base = {f"service{s}": {"replicas": s, "env": {f"VAR_{v}": str(v * s) for v in range(8)}, "ports": [80, 443], "limits": {"cpu": 0.5, "memory": None}} for s in range(25)}
report = []
for n in range(130):
    new = dict(flatten(merge(base, {f"service{n % 30}": {"replicas": n, "env": {"DEBUG": True}, "ports": [8000 + n]}})))
    old = dict(flatten(base))
    report += [f"+ {key}" for key in sorted(new.keys() - old.keys())]
    report += [f"~ {key}: {json.dumps(old[key])} -> {json.dumps(new[key])}" for key in sorted(old.keys() & new.keys()) if old[key] != new[key]]
print(len(report), report[-1])
