"""Times `tidegate runs` with each filter over 100,000 stored runs, and fails if one takes a second.

cargo build --release
python3 benches/filter_runs.py
python3 benches/filter_runs.py --database postgres://USER:PASSWORD@127.0.0.1/EMPTY_DATABASE

Two real runs are copied in SQL, each copy with its own id, start, session and file. A copy has only the
records of its requests, and wrong signatures; a listing looks at neither. A database needs `psql`.
"""

import argparse
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNS = 100_000
# One run a minute from the start of 2025.
START_MS = 1_735_689_600_000
SCRIPT = "write_file('out/NUMBER.txt', 'x')\nread_file('out/NUMBER.txt')\nlist_dir('out')\nmemory_has('k')"
GRANTS = ["--allow=fs.read", "--allow=fs.write=out/**", "--allow=memory.read"]
# Each with the number of runs that it finds. One run in a hundred ends with a denial.
FILTERS = {
    "--limit 100": 100,
    "--since 2025-01-02 --until 2025-01-03": 1440,
    "--session chat-7": 100,
    "--status denied": 1000,
    "--capability network": 0,
    "--target out/7.txt": 1,
    "--target *9999.txt": 10,
    "--decision deny": 1000,
    "--capability fs.write --target etc/* --decision deny --status denied": 1000,
}

COPY = f"""
CREATE TEMPORARY TABLE copies AS
WITH RECURSIVE each (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM each WHERE n < {RUNS})
SELECT n + 2 AS copy, CAST(n AS text) AS digits, {START_MS} + CAST(n AS bigint) * 60000 AS started,
       'chat-' || (n % 1000) AS chat, CAST(1000000000000000 + n AS text) AS new_id,
       CASE WHEN n % 100 = 0 THEN 2 ELSE 1 END AS original
FROM each;
CREATE TEMPORARY VIEW heads AS
SELECT copies.*, runs.*, replace(replace(replace(head, id, new_id), 'SESSION', chat),
       '"started_ms":', '"started_ms":' || started || ',"original_ms":') AS new_head
FROM copies JOIN runs ON number = original;
{{insert_runs}};
INSERT INTO records
SELECT copy, position, replace(record, 'NUMBER', digits) FROM copies JOIN records ON run = original
WHERE position IN (SELECT position FROM records WHERE run = 2 AND record LIKE '%"event":"requested"%');
{{insert_requests}};
DELETE FROM records WHERE run <= 2;
DELETE FROM runs WHERE number <= 2;
"""


def copy_in_folder(state: Path) -> None:
    database = sqlite3.connect(state / "state.db")
    insert_runs = "INSERT INTO runs SELECT copy, tenant, new_id, length, new_head FROM heads"
    database.executescript(f"BEGIN; {COPY.format(insert_runs=insert_runs, insert_requests='')} COMMIT;")
    database.close()


def copy_in_database(address: str) -> None:
    script = COPY.format(
        insert_runs="INSERT INTO runs OVERRIDING SYSTEM VALUE "
        "SELECT copy, tenant, new_id, length, new_head, 0, started, chat, status FROM heads",
        insert_requests="INSERT INTO requests SELECT copy, capability, decision, "
        "replace(target, 'NUMBER', digits) FROM copies JOIN requests ON run = original",
    )
    psql(address, f"SET search_path = tidegate; {script} VACUUM ANALYZE runs, requests;")


def psql(address: str, script: str) -> str:
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", address]
    return subprocess.check_output(command, input=script, text=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tidegate", type=Path, default=HERE.parent / "target/release/tidegate")
    parser.add_argument("--database", help="an empty database, in place of a state folder")
    arguments = parser.parse_args()
    if arguments.database and psql(arguments.database, "SELECT to_regnamespace('tidegate')"):
        sys.exit("that database has been used, and this would damage its journals")
    os.environ.setdefault("TIDEGATE_JOURNAL_KEY", "a key for this benchmark and for nothing else")

    with tempfile.TemporaryDirectory() as folder:
        state, workspace = arguments.database or Path(folder, "state"), Path(folder, "workspace")
        (workspace / "out").mkdir(parents=True)

        def tidegate(*words: str, status: int = 0) -> list[str]:
            command = [arguments.tidegate.resolve(), *words, "--state", state]
            done = subprocess.run(command, cwd=workspace, capture_output=True, text=True)
            assert done.returncode == status, done.stderr
            return done.stdout.splitlines()

        tidegate("run", "-c", SCRIPT, "--session=SESSION", *GRANTS)
        tidegate(
            "run", "-c", f"{SCRIPT}\nwrite_file('etc/NUMBER', '')", "--session=SESSION", *GRANTS, status=3
        )
        if arguments.database:
            copy_in_database(arguments.database)
        else:
            copy_in_folder(Path(state))

        print("| filter | runs found | ms |\n|---|---|---|")
        slowest = 0.0
        for options, count in FILTERS.items():
            times = []
            for _ in range(3):
                began = time.perf_counter()
                found = tidegate("runs", "--jsonl", *options.split())
                times.append(time.perf_counter() - began)
                assert len(found) == count, (options, len(found))
            slowest = max(slowest, statistics.median(times))
            print(f"| `{options}` | {count} | {statistics.median(times) * 1000:.0f} |")
    sys.exit(slowest >= 1)


if __name__ == "__main__":
    main()
