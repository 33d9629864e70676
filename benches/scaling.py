"""Times each workload that has data at its own size and at ten times that, and prints the ratios.

cargo build --release
python3 benches/scaling.py
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The text that sets each workload's size, and the same at ten times the size.
SIZES = {
    "allocation": (
        "kept = build(15)\nprint(sum(count(build(12)) for _ in range(200)), count(kept))",
        "kept = [build(15) for _ in range(10)]\n"
        "print(sum(count(build(12)) for _ in range(2000)), sum(map(count, kept)))",
    ),
    "format_report": ("range(20000)", "range(200000)"),
    "group_records": ("range(200000)", "range(2000000)"),
    "json_roundtrip": ("range(5000)", "range(50000)"),
    "lists": ("* 50)", "* 500)"),
    "log_regex": ("range(20000)", "range(200000)"),
    "sort_keys": ("range(60000)", "range(600000)"),
    "word_count": ("range(2000)", "range(20000)"),
}


def milliseconds(binary: str, source: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [binary, "run", "--max-memory", "4GiB", "-c", source], stdout=subprocess.DEVNULL, check=True
    )
    return (time.perf_counter() - start) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--binary", default=str(HERE.parent / "target/release/tidegate"))
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print("| workload | ms | ms, ten times the data | ratio |\n|---|---|---|---|")
    for name, (size, larger) in SIZES.items():
        source = (HERE / "workloads" / f"{name}.py").read_text()
        if source.count(size) != 1:
            raise SystemExit(f"{name}.py should hold {size!r} once")
        sources = source, source.replace(size, larger)
        taken = [[milliseconds(options.binary, each) for each in sources] for _ in range(options.runs)]
        small, large = map(statistics.median, zip(*taken, strict=True))
        print(f"| {name} | {small:.0f} | {large:.0f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
