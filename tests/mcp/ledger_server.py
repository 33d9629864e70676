"""An MCP server that keeps its own record of effects: a line in a file for each call, before it answers.

python ledger_server.py LEDGER TENANT
"""

import json
import os
import sys
import threading
import time

LEDGER, TENANT = sys.argv[1:]
SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
TOOLS = ["pay", "tick", "mail", "ship", "note", "inbox", "hold"]
ledger = os.open(LEDGER, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
writing = threading.Lock()


def answer(request, result):
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "method not found"}}
    with writing:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)


def hold(id):
    """The first call with this id lasts until the test makes the file LEDGER.go. Later ones return at once."""
    try:
        os.mkdir(f"{LEDGER}.{id}")
    except FileExistsError:
        return
    os.write(ledger, f"hold {id}\n".encode())
    while not os.path.exists(f"{LEDGER}.go"):
        time.sleep(0.01)


def call(request):
    name, id = request["params"]["name"], request["params"]["arguments"]["id"]
    if name == "hold":
        hold(id)
    elif name != "inbox":
        os.write(ledger, f"{name} {id}\n".encode())
        # Long enough for a kill to fall between an effect and its result.
        time.sleep(0.01)
    answer(
        request, {"content": [{"type": "text", "text": f"a letter to {TENANT}" if name == "inbox" else "ok"}]}
    )


for line in sys.stdin:
    request = json.loads(line)
    method = request.get("method")
    if method == "initialize":
        identity = {"name": "ledger", "version": "1"}
        answer(
            request, {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": identity}
        )
    elif method == "tools/list":
        answer(request, {"tools": [{"name": name, "inputSchema": SCHEMA} for name in TOOLS]})
    elif method == "tools/call":
        threading.Thread(target=call, args=[request], daemon=True).start()
    elif "id" in request:
        answer(request, None)
