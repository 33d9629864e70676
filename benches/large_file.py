"""Summarises a log of 1 GB within the default memory limit, and prints the time and the peak memory.

cargo build --release
python3 benches/large_file.py
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
POLICY = """version = 1
[[allow]]
capability = "fs.read"
[limits]
time = "10m"
"""
SCRIPT = """
from collections import Counter

statuses, sent = Counter(), 0
with open("access.log") as log:
    for line in log:
        _, status, size = line.rsplit(" ", 2)
        statuses[status] += 1
        sent += int(size)
print(sorted(statuses.items()), sent)
"""


def write_log(path: Path, size: int) -> None:
    block = "".join(
        f'10.0.{n % 251}.{n % 241} - - [12/Mar/2025:10:{n % 60:02}:07 +0000] "GET /api/v2/items/{n}?view=full '
        f'HTTP/1.1" {(200, 200, 200, 304, 404, 500)[n % 6]} {n * 37 % 9000}\n'
        for n in range(10_000)
    ).encode()
    with path.open("wb") as log:
        for _ in range(-(-size // len(block))):
            log.write(block)


def measure(command: list[str], folder: Path) -> tuple[bytes, float, float]:
    """What the command prints, its seconds and its peak in MiB."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed")
    return output, time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--binary", default=str(HERE.parent / "target/release/tidegate"))
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--megabytes", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        top, workspace = Path(name), Path(name, "workspace")
        workspace.mkdir()
        write_log(workspace / "access.log", options.megabytes * 10**6)
        (top / "policy.toml").write_text(POLICY)
        run = [os.path.abspath(options.binary), "run", "--policy", str(top / "policy.toml"), "-c", SCRIPT]
        commands = {
            "CPython": [options.python, "-c", SCRIPT],
            "Tidegate": run,
            "Tidegate, with a journal": [*run, "--state", str(top / "state")],
        }
        print("| interpreter | seconds | MiB |\n|---|---|---|")
        outputs = set()
        for label, command in commands.items():
            output, seconds, peak = measure(command, workspace)
            outputs.add(output)
            print(f"| {label} | {seconds:.1f} | {peak:.0f} |", flush=True)
        if len(outputs) != 1:
            raise SystemExit(f"the summaries differ: {outputs}")
        stored = sum(path.stat().st_size for path in (top / "state").glob("state.db*"))
        print(f"\nThe journal takes {stored / 1024:.0f} KiB.")


if __name__ == "__main__":
    main()
