# Sizes by folder and by suffix, from a list of paths.
import fnmatch
import os.path
from collections import Counter
from pathlib import PurePosixPath

names = [f"src/pkg{i % 13}/mod{i % 101}/file_{i}.{('py', 'md', 'json', 'test.ts')[i % 4]}" for i in range(12_000)]
by_suffix, by_folder, renamed = Counter(), Counter(), []
for size, name in enumerate(names):
    path = PurePosixPath(name)
    by_suffix[path.suffix] += size
    by_folder[str(path.parent)] += size
    if fnmatch.fnmatch(path.name, "*.md"):
        renamed.append(str(PurePosixPath("docs") / path.relative_to("src").with_suffix(".html")))
    stem, _ = os.path.splitext(os.path.basename(name))
    by_folder[os.path.join(os.path.dirname(name), stem[:5])] += len(path.parts)
print(by_suffix.most_common(2), by_folder.most_common(1), len(renamed), renamed[-1])
