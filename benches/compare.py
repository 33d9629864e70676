"""Times the workloads under Tidegate and its peers, taking turns, and prints two tables.

    cargo build --release
    python3 benches/compare.py --python python3.14 [FOLDER...]

Without a folder, it takes every set. It needs GNU time. A peer that is not installed is left out: `monty`
(pip install pydantic-monty), `lua5.4`, `rhai-run` (cargo install rhai), and starlark-rust (pip install
starlark-pyo3). The last three run the ports in peers/.
"""

import argparse
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
FOLDERS = [HERE / "workloads", HERE / "workloads-library", HERE / "broader", *sorted(HERE.glob("rounds/*"))]
STARLARK = """
import sys, starlark
library = starlark.Globals.extended_by([starlark.LibraryExtension.Print])
starlark.eval(starlark.Module(), starlark.parse("workload", open(sys.argv[1]).read()), library)
"""


class Standing(NamedTuple):
    """A workload's speed and peak memory, as multiples of CPython's."""

    name: str
    speed: float
    memory: float


def commands(options: argparse.Namespace) -> dict[str, tuple[list[str], str]]:
    """Each installed interpreter's command, and the suffix of its scripts."""
    known = {
        "Tidegate": ([options.binary, "run", "--max-memory", "1GiB"], ".py"),
        "CPython": ([options.python], ".py"),
        "Monty": (["monty"], ".py"),
        "Lua": (["lua5.4"], ".lua"),
        "Rhai": (["rhai-run"], ".rhai"),
    }
    if importlib.util.find_spec("starlark"):
        known["Starlark"] = ([sys.executable, "-c", STARLARK], ".star")
    return {name: entry for name, entry in known.items() if shutil.which(entry[0][0])}


def milliseconds(command: list[str], expected: str) -> float | None:
    """The wall time of the whole process, or None if its output is wrong."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    elapsed = time.perf_counter() - start
    return elapsed * 1e3 if done.returncode == 0 and expected in done.stdout else None


def peak_mib(command: list[str]) -> float:
    """Asks GNU time, since a child of this process would start with this process's peak."""
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def compare(workload: Path, interpreters: dict[str, tuple[list[str], str]], runs: int) -> dict[str, float]:
    """The median time of each interpreter that runs the workload."""
    samples: dict[str, list] = {name: [] for name in interpreters}
    for _ in range(runs):
        for name, (command, suffix) in interpreters.items():
            script = workload if suffix == ".py" else HERE / "peers" / (workload.stem + suffix)
            if script.exists():
                samples[name].append(
                    milliseconds([*command, str(script)], workload.with_suffix(".out").read_text())
                )
    return {name: statistics.median(taken) for name, taken in samples.items() if taken and all(taken)}


def measure(workload: Path, interpreters: dict[str, tuple[list[str], str]], runs: int) -> Standing:
    """Prints the workload's row."""
    results = compare(workload, interpreters, runs)
    if not {"Tidegate", "CPython"} <= results.keys():
        sys.exit(f"{workload.name} did not print what it should under both Tidegate and CPython")
    ours, theirs = (peak_mib([*interpreters[name][0], str(workload)]) for name in ("Tidegate", "CPython"))
    speed = results["CPython"] / results["Tidegate"]
    times = " | ".join(f"{results[name]:.0f}" if name in results else "" for name in interpreters)
    print(f"| {workload.stem} | {times} | {speed:.2f} | {ours:.0f} | {theirs:.0f} |", flush=True)
    return Standing(workload.stem, speed, ours / theirs)


def print_head(columns: list[str]) -> None:
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--binary", default=str(HERE.parent / "target/release/tidegate"))
    parser.add_argument("--python", default=sys.executable, help="the CPython to compare with")
    parser.add_argument("folders", nargs="*", type=Path, default=FOLDERS, help="folders of workloads")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    interpreters = commands(options)
    times = [f"{name}, ms" for name in interpreters]
    print_head(["workload", *times, "times CPython's speed", "Tidegate, MiB", "CPython, MiB"])
    sets = {
        f"`{os.path.relpath(folder, HERE)}`": [
            measure(workload, interpreters, options.runs) for workload in sorted(folder.glob("*.py"))
        ]
        for folder in options.folders
    }
    sets["all"] = [standing for standings in sets.values() for standing in standings]
    print()
    print_head(["set", "scripts", "times CPython's speed", "the worst", "most memory, times CPython's"])
    for name, standings in sets.items():
        mean = statistics.geometric_mean(standing.speed for standing in standings)
        worst = min(standings, key=lambda standing: standing.speed)
        memory = max(standing.memory for standing in standings)
        print(f"| {name} | {len(standings)} | {mean:.2f} | {worst.speed:.2f}, {worst.name} | {memory:.1f} |")


if __name__ == "__main__":
    main()
