"""Drives `tidegate mcp` with the official Python client, in front of the real filesystem and git servers.

pip install -r tests/mcp/requirements.txt
npm install --global @modelcontextprotocol/server-filesystem
python tests/mcp/interop.py target/debug/tidegate
"""

import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

POLICY = """version = 1
[[allow]]
capability = "tool.invoke"
target = ["files.*", "git.*"]
trust_read_only_hint = true
[[ask]]
capability = "tool.invoke"
target = "git.git_commit"
"""


def lay_out(root: Path) -> Path:
    repo = root / "repo"
    for command in (
        ["init", "-q", str(repo)],
        ["config", "user.name", "T"],
        ["config", "user.email", "t@t.example"],
    ):
        subprocess.run(["git", *command], cwd=repo if repo.exists() else root, check=True)
    (repo / "a.txt").write_text("alpha")
    subprocess.run(["git", "add", "a.txt"], cwd=repo, check=True)
    filesystem = shutil.which("mcp-server-filesystem") or sys.exit("mcp-server-filesystem is not on the PATH")
    servers = {
        "files": {"command": filesystem, "args": [str(repo)]},
        "git": {"command": sys.executable, "args": ["-m", "mcp_server_git"]},
    }
    (root / "servers.json").write_text(json.dumps({"mcpServers": servers}))
    (root / "policy.toml").write_text(POLICY)
    return repo


async def drive(binary: str, mode: str, root: Path) -> None:
    repo = lay_out(root)
    questions, answers = [], [True, False]

    async def elicit(context: object, params: object) -> ElicitResult:
        questions.append(params.message)
        return ElicitResult(action="accept", content={"approve": answers.pop(0)})

    arguments = ["mcp", "--policy", "policy.toml", "--mcp-config", "servers.json"]
    server = StdioServerParameters(command=binary, args=arguments, cwd=root)
    async with Client(server, mode=mode, elicitation_callback=elicit) as client:

        async def call(tool: str, *, fails: bool = False, **arguments: str) -> str:
            result = await client.call_tool(tool, arguments)
            assert bool(result.is_error) == fails, result
            return result.content[0].text

        assert (client.protocol_version == "2026-07-28") == (mode == "auto"), client.protocol_version
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["run_script", "check_script", "search_tools"], names
        assert "def git_commit(" in await call("search_tools", query="commit")
        await call("run_script", code=f"repo = {str(repo)!r}")
        commit = "tools.git.git_commit(repo_path=repo, message='first')"
        assert "git.git_commit" in await call("check_script", code=commit)

        read = "print(tools.files.read_text_file(path=repo + '/a.txt')['content'])"
        assert "alpha" in await call("run_script", code=f"{read}\n{commit}")
        await call("run_script", code=commit, fails=True)
        assert len(questions) == 2 and "first" in questions[0], questions
        count = subprocess.check_output(["git", "rev-list", "--count", "HEAD"], cwd=repo, text=True)
        assert count == "1\n", count

        # The model has been shown a file, so reading goes on and writing doesn't.
        await call("run_script", code=read)
        await call("run_script", code="tools.files.write_file(path=repo + '/b.txt', content='x')", fails=True)
        assert not (repo / "b.txt").exists()
        print(f"ok under {client.protocol_version}")


for mode in ("auto", "legacy"):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(drive(str(Path(sys.argv[1]).resolve()), mode, Path(folder).resolve()))
