"""A code-mode loop: the model writes a script, Tidegate runs it, and the model reads the result.

Set OPENAI_BASE_URL, OPENAI_API_KEY and MODEL, and give the task as the argument.
"""

import json
import os
import re
import sys
import urllib.request

import tidegate


def list_issues(state: str = "open") -> list[dict[str, str]]:
    """The repository's issues, each with a title and a state."""
    issues = [{"title": "Crash on start", "state": "open"}, {"title": "Typo in help", "state": "closed"}]
    return [issue for issue in issues if issue["state"] == state]


def complete(messages: list[dict[str, str]]) -> str:
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions",
        json.dumps({"model": os.environ["MODEL"], "messages": messages}).encode(),
        {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request, timeout=120) as response:
        return str(json.load(response)["choices"][0]["message"]["content"])


def solve(task: str) -> str:
    runtime = tidegate.Runtime(
        policy=tidegate.Policy().allow("tool.invoke=list_issues"),
        tools={"list_issues": tidegate.Tool(list_issues, read_only=True)},
    )
    session = runtime.session()
    system = runtime.prompt() + "\nReply with one ```python block to run, or with your final answer."
    messages = [{"role": "system", "content": system}, {"role": "user", "content": task}]
    for _ in range(8):
        reply = complete(messages)
        script = re.search(r"```python\n(.*?)```", reply, re.DOTALL)
        if not script:
            return reply
        # An error says how to mend the script, and what a tool returned comes back fenced.
        result = session.run(script[1])
        messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": result.render()}]
    return "The model gave no answer in eight turns."


if __name__ == "__main__":
    print(solve(" ".join(sys.argv[1:]) or "How many issues are open?"))
