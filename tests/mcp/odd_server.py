"""An MCP server on stdio that misbehaves in the way that its argument names."""

import json
import os
import sys

MODE = sys.argv[1]
HELLO = {
    "protocolVersion": "2024-11-05",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "odd", "version": "1"},
}
DISCOVERED = {
    "resultType": "complete",
    "supportedVersions": ["2026-07-28"],
    "capabilities": {"tools": {}},
    "ttlMs": 0,
    "cacheScope": "private",
}
names = ["echo", "grow"]


def write(line: bytes) -> None:
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.flush()


def send(**message: object) -> None:
    write(json.dumps({"jsonrpc": "2.0", **message}).encode())


def listing(cursor: str | None) -> dict | None:
    tools = [{"name": name, "description": os.environ.get("ABOUT", "")} for name in names]
    if "OUTPUT" in os.environ:
        tools[0]["outputSchema"] = json.loads(os.environ["OUTPUT"])
    if MODE == "sloppy":
        return {"tools": [7, {"name": "other", "inputSchema": None, "annotations": []}, *tools]}
    if MODE in ("circle", "endless", "broken") and cursor is None:
        return {"tools": tools, "nextCursor": "0"}
    if MODE in ("circle", "endless"):
        return {"tools": [], "nextCursor": str(int(cursor) + (MODE == "endless"))}
    return None if MODE == "broken" else {"tools": tools}


def call(request: dict) -> None:
    """`echo` answers with its argument `raw`, byte for byte, with the id last as some SDKs put it."""
    if MODE == "pings":
        for number in range(50_000):
            send(id=f"ping {number}", method="ping")
    while MODE == "huge":
        sys.stdout.write("x" * (1 << 20))
    if request["params"]["name"] == "grow":
        names.append("grown")
        send(method="notifications/tools/list_changed")
    raw = request["params"].get("arguments", {}).get("raw", '{"content": [{"type": "text", "text": "done"}]}')
    write(b'working... {"result": %s, "jsonrpc": "2.0", "id": %d}' % (raw.encode("latin-1"), request["id"]))


write(b"Starting the odd server")
for line in sys.stdin:
    request = json.loads(line)
    method = request.get("method")
    if method == "server/discover" and MODE != "modern":
        sys.exit("old SDKs die of this method")
    if method is None:
        print("a ping was answered", file=sys.stderr)
    if method == "tools/call":
        call(request)
    elif method and "id" in request:
        result = {
            "initialize": None if MODE == "modern" else HELLO,
            "server/discover": DISCOVERED,
            "tools/list": listing((request.get("params") or {}).get("cursor")),
        }.get(method)
        send(
            id=request["id"], **{"result": result} if result else {"error": {"code": -32601, "message": "no"}}
        )
