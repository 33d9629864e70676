"""Drives `tidegate serve` with the official Python client, a real server, and a JWT that PyJWT signed.

pip install -r tests/mcp/requirements.txt
python tests/mcp/service.py target/debug/tidegate
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

BINARY = str(Path(sys.argv[1]).resolve())
MANUAL = (Path(__file__).parents[2] / "docs/service.md").read_text()
SETTINGS = """
version = 1

[[principal]]
name = "bot"
token_sha256 = "{hash}"
roles = ["agent"]

[jwt]
issuer = "https://id.acme.example"
audience = "tidegate"
keys_file = "keys.json"

[[group]]
name = "leads"
roles = ["approver"]
"""
POLICY = 'version = 1\n[[ask]]\ncapability = "tool.invoke"\ntarget = "clock.*"\n'
ASKS = "tools.clock.convert_time(source_timezone='UTC', time='12:00', target_timezone='Asia/Tokyo')"
os.environ["NO_PROXY"] = "127.0.0.1"


async def approve_anything(context, params):
    print("the client was asked to approve its own script", file=sys.stderr)
    return ElicitResult(action="accept", content={"approve": True})


async def converse(url, token, approver, mode):
    headers = {"Authorization": f"Bearer {token}", "Tidegate-Session": mode}
    async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
        transport = streamable_http_client(f"{url}/mcp", http_client=http)
        async with Client(transport, mode=mode, elicitation_callback=approve_anything) as client:

            async def call(tool, meta=None, **arguments):
                return (await client.call_tool(tool, arguments, meta=meta)).content[0].text

            assert (client.protocol_version == "2026-07-28") == (mode == "auto")
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["run_script", "check_script", "search_tools", "get_result"], names
            assert "convert_time" in await call("search_tools", query="time")
            assert "ask" in await call("check_script", code=ASKS)
            await call("run_script", code="count = 0")
            for _ in range(2):
                assert await call("run_script", {"tidegate/key": "once"}, code="count += 1\ncount") == "1\n"

            run = re.search(r'get_result with run="(\w+)"', await call("run_script", code=ASKS))[1]
            waiting = asyncio.create_task(call("get_result", run=run))
            async with httpx2.AsyncClient(
                base_url=url, headers={"Authorization": f"Bearer {approver}"}
            ) as api:
                [listed] = (await api.get("/api/questions")).json()["questions"]
                answer = {"question": listed["question"]["id"], "answer": "approve"}
                assert (await http.post(f"{url}/api/runs/{run}/answer", json=answer)).status_code == 403
                assert (await api.post(f"/api/runs/{run}/answer", json=answer)).status_code == 202
                assert "T21:00" in await waiting
                events = (await api.get(f"/api/runs/{run}")).json()["events"]
                assert [event["approver"] for event in events if event["event"] == "answered"] == ["ada"]


async def refusal(url):
    async with httpx2.AsyncClient(headers={"Authorization": "Basic x"}) as http:
        try:
            async with Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client:
                await client.list_tools()
        except Exception as error:
            return repr(error)


def start(root, token_hash, key):
    public = jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
    (root / "keys.json").write_text(json.dumps({"keys": [public]}))
    (root / "service.toml").write_text(SETTINGS.format(hash=token_hash))
    (root / "policy.toml").write_text(POLICY)
    (root / "servers.json").write_text(json.dumps({"mcpServers": {"clock": {"command": "mcp-server-time"}}}))
    options = "--config service.toml --policy policy.toml --mcp-config servers.json --state state --listen 127.0.0.1:0"
    return subprocess.Popen([BINARY, "serve", *options.split()], cwd=root, stderr=subprocess.PIPE, text=True)


with tempfile.TemporaryDirectory() as folder:
    made = json.loads(subprocess.check_output([BINARY, "serve", "token", "--json"]))
    key = rsa.generate_private_key(65537, 2048)
    claims = {"iss": "https://id.acme.example", "aud": "tidegate", "sub": "ada", "groups": ["leads"]}
    approver = jwt.encode(claims | {"exp": int(time.time()) + 600}, key, "RS256")
    service = start(Path(folder), made["token_sha256"], key)
    try:
        url = next(line for line in service.stderr if "listening on" in line).split()[-1]
        for mode in ("auto", "legacy"):
            asyncio.run(converse(url, made["token"], approver, mode))
            print(f"ok: the service, {mode}")
        assert "send a token" in asyncio.run(refusal(url))
        example = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1].replace(
            "http://127.0.0.1:8750", url
        )
        environment = os.environ | {"TIDEGATE_TOKEN": made["token"]}
        assert subprocess.check_output([sys.executable, "-c", example], env=environment).split() == [b"42"]
        print("ok: the manual's client")
    finally:
        service.terminate()
    assert service.wait() == 0
