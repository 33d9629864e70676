# Compare many environments' JSON settings with production's, and summarise how each has drifted.
import copy
import json
import random
from collections import Counter

rng = random.Random(134)
MISSING = object()


def make_service(i):
    return {
        "image": f"registry.example/app-{i}:1.{rng.randrange(20)}",
        "replicas": rng.randint(1, 8),
        "limits": {"cpu": rng.choice([0.5, 1.0, 2.0]), "memory": f"{2 ** rng.randint(7, 12)}Mi"},
        "ports": [{"port": 8000 + n, "public": rng.random() < 0.3} for n in range(rng.randint(1, 3))],
        "env": {f"OPTION_{n}": rng.choice(["on", "off", None, 30]) for n in range(6)},
    }


def drifted(config):
    config = copy.deepcopy(config)
    for service in config["services"].values():
        match rng.randrange(12):
            case 0:
                service["replicas"] = str(service["replicas"])
            case 1:
                service["limits"]["cpu"] /= 2
            case 2:
                del service["env"][rng.choice(list(service["env"]))]
            case 3:
                service["env"]["DEBUG"] = True
            case 4:
                service["ports"].append({"port": 9229, "public": False})
    return config


def diff(old, new, path=()):
    match old, new:
        case dict(), dict():
            for key in sorted(old.keys() | new.keys()):
                yield from diff(old.get(key, MISSING), new.get(key, MISSING), (*path, key))
        case list(), list():
            for i in range(max(len(old), len(new))):
                yield from diff(old[i] if i < len(old) else MISSING, new[i] if i < len(new) else MISSING, (*path, str(i)))
        case _ if old is MISSING:
            yield "added", path
        case _ if new is MISSING:
            yield "removed", path
        case _ if type(old) is not type(new):
            yield "retyped", path
        case _ if old != new:
            yield "changed", path


production = {"services": {f"svc-{i:03d}": make_service(i) for i in range(150)}}
files = {f"preview-{n:02d}": json.dumps(drifted(production)) for n in range(30)}

changes = {name: list(diff(production, json.loads(text))) for name, text in files.items()}
kinds = Counter(kind for found in changes.values() for kind, _ in found)
paths = Counter(".".join(path) for found in changes.values() for _, path in found)
worst = max(changes, key=lambda name: len(changes[name]))
print(dict(sorted(kinds.items())))
print(f"{worst} has drifted most: {len(changes[worst])} differences")
for path, n in paths.most_common(3):
    print(f"{n} x {path}")
