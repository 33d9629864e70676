"""A small MCP server of the 2025 kind, with the awkward habits that real ones have."""

import json
import os
import sys

NUMBERS = {
    "type": "object",
    "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}},
    "required": ["a", "b"],
}
TOTAL = {"type": "object", "properties": {"total": {"type": "integer"}}}
PAGES = {
    None: {
        "tools": [
            {
                "name": "get-sum",
                "description": "Adds two numbers.",
                "inputSchema": NUMBERS,
                "outputSchema": TOTAL,
            },
            {"name": "read", "annotations": {"readOnlyHint": True}},
            {"name": "bad..name"},
        ],
        "nextCursor": "",
    },
    "": {"tools": [{"name": name} for name in ("fail", "picture", "hang", "die", "variables", "note")]},
}


def text(words: str) -> dict:
    return {"content": [{"type": "text", "text": words}]}


def call(name: str, arguments: dict) -> dict | None:
    if name == "die":
        sys.exit(1)
    if name == "get-sum":
        return text("a sum") | {"structuredContent": {"total": arguments["a"] + arguments["b"]}}
    return {
        "read": text('{"looks": "like JSON"}'),
        "note": text("noted"),
        "fail": text("no such issue") | {"isError": True},
        "picture": {"content": [{"type": "image", "data": "AA==", "mimeType": "image/png"}]},
        "variables": text(" ".join(sorted(name for name in os.environ if name.endswith("_TOKEN")))),
    }.get(name)


for line in sys.stdin:
    request = json.loads(line)
    method, params = request.get("method"), request.get("params") or {}
    if method == "initialize":
        identity = {"name": "fake", "version": "1"}
        reply = {
            "result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": identity}
        }
    elif method == "tools/list":
        page = PAGES[params.get("cursor")]
        reply = {
            "result": page | {"tools": [{"inputSchema": {"type": "object"}} | tool for tool in page["tools"]]}
        }
    elif method == "tools/call":
        result = call(params["name"], params.get("arguments", {}))
        reply = result and {"result": result}
    else:
        reply = {"error": {"code": -32601, "message": "method not found"}}
    if reply and "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
