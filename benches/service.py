"""Runs a second and their latency through `tidegate serve`, with one process and then with two, on one PostgreSQL.

cargo build --release
python3 benches/service.py target/release/tidegate

It starts its own PostgreSQL, with the default durability. Each client has a session and a connection of its own, and
sends its next script when it has the last one's result. A script reads from one mock tool, and changes something
with another, so its journal is synced to the disk before that call.
"""

import argparse
import asyncio
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

SCRIPT = (
    "orders = list_orders()\nrefund(amount=sum(order['total'] for order in orders))\nprint('all', 'done')"
)
TOOLS = {"list_orders": [{"result": [{"total": n} for n in range(20)]}], "refund": [{"result": "ok"}]}
POLICY = """version = 1
[[allow]]
capability = "tool.invoke"
target = "list_orders"
read_only = true
[[allow]]
capability = "tool.invoke"
target = "refund"
accepts_untrusted = ["amount"]
"""
SETTINGS = """version = 1
[limits]
requests_per_second = 1000000
runs = {clients}
runs_per_principal = {clients}
[[principal]]
name = "bench"
roles = ["agent"]
token_sha256 = "{hash}"
"""
WARM_UP = 1.0


@contextmanager
def postgres() -> Iterator[str]:
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    if not found:
        raise SystemExit("this needs PostgreSQL's initdb and pg_ctl")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        password = secrets.token_hex()
        Path(folder, "password").write_text(password)

        def run(program: str, *arguments: str) -> None:
            command = [Path(found[0]).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "--username=bench",
            "--auth=scram-sha-256",
            "--pwfile=password",
            "--encoding=UTF8",
            "--no-sync",
        )
        run("pg_ctl", "start", "--log=log", f"--options=-p {port} -h 127.0.0.1 -k ''")
        try:
            yield f"postgres://bench:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def serving(binary: Path, folder: Path, state: str, key: str) -> Iterator[int]:
    options = "serve --config service.toml --policy policy.toml --mock-tools tools.json --listen 127.0.0.1:0"
    command, environment = (
        [binary, *options.split(), "--state", state],
        os.environ | {"TIDEGATE_JOURNAL_KEY": key},
    )
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            for line in process.stderr:
                said += line
                if "listening on" in line:
                    break
            else:
                raise SystemExit(said)
            yield int(line.rsplit(":", 1)[1])
        finally:
            process.terminate()
            process.communicate()


async def client(port: int, token: str, start: float, end: float) -> list[float]:
    """The time of each run that ended between `start` and `end`."""
    call = {"name": "run_script", "arguments": {"code": SCRIPT}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    request = (
        f"POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\n"
        f"tidegate-session: {secrets.token_hex(8)}\r\naccept: application/json, text/event-stream\r\n"
        f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n{body}"
    ).encode()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    times = []
    while (sent := time.perf_counter()) < end:
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        if b"all done" not in reply:
            raise RuntimeError(f"a run failed: {reply.decode()}")
        if start <= (now := time.perf_counter()) < end:
            times.append(now - sent)
    writer.close()
    return times


async def measure(ports: list[int], token: str, clients: int, seconds: float) -> list[float]:
    start = time.perf_counter() + WARM_UP
    each = (client(ports[number % len(ports)], token, start, start + seconds) for number in range(clients))
    return sorted(taken for times in await asyncio.gather(*each) for taken in times)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument(
        "--clients", type=int, nargs="+", default=[2, 32], help="numbers of concurrent sessions"
    )
    parser.add_argument("--seconds", type=float, default=8, help="for each row")
    options = parser.parse_args()
    binary, key = options.binary.resolve(), secrets.token_hex(32)
    made = json.loads(subprocess.check_output([binary, "serve", "token", "--json"]))
    with postgres() as state, tempfile.TemporaryDirectory() as name, ExitStack() as processes:
        folder, ports = Path(name), []
        (folder / "tools.json").write_text(json.dumps(TOOLS))
        (folder / "policy.toml").write_text(POLICY)
        (folder / "service.toml").write_text(
            SETTINGS.format(hash=made["token_sha256"], clients=max(options.clients))
        )
        print(f"{os.cpu_count()} cores, shared by the service, PostgreSQL and the clients\n")
        print("| processes | sessions | runs a second | median | 99th percentile |\n|---|---|---|---|---|")
        while len(ports) < 2:
            ports.append(processes.enter_context(serving(binary, folder, state, key)))
            for clients in options.clients:
                times = asyncio.run(measure(ports, made["token"], clients, options.seconds))
                median, tail = (1000 * times[int(len(times) * part)] for part in (0.5, 0.99))
                rate = len(times) / options.seconds
                print(
                    f"| {len(ports)} | {clients} | {rate:.0f} | {median:.1f} ms | {tail:.1f} ms |", flush=True
                )


main()
