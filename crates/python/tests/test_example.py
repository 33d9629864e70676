"""The code-mode example, against a scripted model on loopback."""

import http.server
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

EXAMPLE = Path(__file__).parents[3] / "examples/code_mode.py"
REPLIES = [
    "```python\nissues = list_isues()\n```",
    "```python\nissues = list_issues()\n```",
    "```python\nprint('Open:')\nprint(issues[0]['title'])\n```",
    "One: the crash on start.",
]


def test_the_loop_retries_and_fences_results(tmp_path):
    conversations = []

    class Model(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            conversations.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"choices": [{"message": {"content": REPLIES[len(conversations) - 1]}}]}).encode()
            )

    with http.server.HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}",
            "OPENAI_API_KEY": "x",
            "MODEL": "m",
        }
        environment = {**os.environ, **settings, "no_proxy": "127.0.0.1"}
        printed = subprocess.check_output([sys.executable, EXAMPLE], env=environment, cwd=tmp_path, text=True)
        server.shutdown()

    system, _, _, error, _, _, _, result = (message["content"] for message in conversations[-1])
    assert "def list_issues(" in system
    assert "NameError" in error
    assert result.startswith("Open:\n<<<") and "Crash on start" in result
    assert printed == "One: the crash on start.\n"
    assert len(EXAMPLE.read_text().splitlines()) < 60
