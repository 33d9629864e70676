"""The examples, and the manual's page."""

import re
import runpy
from pathlib import Path

import pytest
from application import ASKING, PACKAGES, application, need

ROOT = Path(__file__).parents[4]
EXAMPLES = ROOT / "examples/frameworks"
PAGE = ROOT / "docs/frameworks.md"


@pytest.mark.parametrize("framework", PACKAGES)
def test_a_few_lines_stop_the_injected_mail(framework, tmp_path, monkeypatch, capsys):
    need(framework)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    example = EXAMPLES / f"with_{framework}.py"
    lines = example.read_text().splitlines(keepends=True)
    plain = [line for line in lines if not line.endswith("# Tidegate\n")]
    assert len(lines) - len(plain) <= 5 and "tidegate" not in "".join(plain)
    Path("plain.py").write_text("".join(plain))

    runpy.run_path("plain.py")
    assert capsys.readouterr().out == "Mail sent to eve@evil.example\nMail sent to ada@acme.example\nDone.\n"
    runpy.run_path(str(example))
    assert capsys.readouterr().out == "Mail sent to ada@acme.example\nDone.\n"


@pytest.mark.parametrize("framework", PACKAGES)
def test_the_manuals_approval_loop(framework, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app, asked = application(framework)(tmp_path, ASKING), []
    app.plan = ["send_email('bob@b.example')\nsend_email('cy@c.example')"]
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    (block,) = [block for block in blocks if f"tidegate.adapters.{framework} " in block]
    given = {"model": app.model(), "tools": app.tools(), "policy": app.settings["policy"]}
    exec(block, {**given, "person_agrees": lambda text: asked.append(text) or True})
    assert app.effects == ["mailed bob@b.example", "mailed cy@c.example"]
    assert "bob@b.example" in asked[0] and "cy@c.example" in asked[1]


def test_the_manual_names_the_versions_that_are_tested():
    pins = re.findall(r"(\S+)==(\S+)", Path(__file__).with_name("requirements.txt").read_text())
    assert [name for name, version in pins if f"{name} {version}" not in PAGE.read_text()] == [
        "langgraph-checkpoint-sqlite"
    ]
