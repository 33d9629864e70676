# Sorts a repository's files by folder and suffix, and plans where each backup goes.
import os.path
from collections import Counter, defaultdict
from pathlib import PurePosixPath

SUFFIXES = [".py", ".md", ".tar.gz", ".json", ""]
names = [f"src/pkg{i % 17}/mod{i % 5}/file_{i}{SUFFIXES[i % 5]}" for i in range(20_000)]
kinds, folders, planned = Counter(), defaultdict(list), []
for name in names:
    path = PurePosixPath(name)
    kinds[path.suffix or "none"] += 1
    folders[path.parent].append(path.stem)
    if path.parts[1].endswith("3"):
        planned.append(str(PurePosixPath("backup") / path.relative_to("src").with_suffix(".bak")))
    stem, suffix = os.path.splitext(os.path.basename(name))
    kinds[os.path.join(os.path.dirname(name), "..", suffix).count("/")] += 1
print(kinds.most_common(3), len(folders), len(planned), planned[-1], max(folders, key=lambda f: (len(folders[f]), f.name)).name)
