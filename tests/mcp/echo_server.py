"""An MCP server whose tools give back their arguments, and one value that only a server could send."""

import json
import sys

TEXT = {"type": "string"}
SCHEMAS = {
    "echo": {},
    "declared": {"properties": {"source": TEXT, "destination": TEXT}},
    "sorted": {"properties": {"destination": TEXT, "source": TEXT}, "required": ["source", "destination"]},
}

for line in sys.stdin:
    request = json.loads(line)
    method = request.get("method")
    if method == "initialize":
        identity = {"name": "echo", "version": "1"}
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": identity}
    elif method == "tools/list":
        tools = [{"name": name, "inputSchema": {"type": "object"} | more} for name, more in SCHEMAS.items()]
        result = {"tools": tools}
    elif method == "tools/call":
        result = {"content": [], "structuredContent": request["params"]["arguments"] or {"large": 10**40 + 1}}
    else:
        result = None
    if "id" in request:
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "method not found"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
