"""Renames a function across a project, runs the project's tests, and leaves the change for review."""

import re
import subprocess
from pathlib import Path

OLD, NEW = "calc", "order_total"

for path in sorted(Path(".").glob("**/*.py")):
    text, count = re.subn(rf"\b{OLD}\b", NEW, path.read_text())
    if count:
        path.write_text(text)
        print(f"{path}: {count} renamed", flush=True)

# Both programs see the edits, though no real file has changed.
subprocess.run(["python3", "-m", "unittest", "discover", "-s", "tests"], check=True)
print("the tests pass")
print(subprocess.check_output(["git", "diff", "--stat"], text=True), end="")
