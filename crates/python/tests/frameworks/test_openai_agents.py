"""What is particular to the OpenAI Agents SDK."""

import asyncio
import json

import pytest
from application import ANY_TOOL, ASKING, application

Application = application("openai_agents")

import agents
from agents import ToolGuardrailFunctionOutput, function_tool, tool_input_guardrail


def test_a_tool_that_needed_approval_is_still_asked_about(tmp_path):
    @function_tool(needs_approval=True)
    def wipe(disk: str | None = None) -> str:
        return app.effect(f"wiped {disk}")

    app = Application(tmp_path, ANY_TOOL)
    app.more_tools = [wipe]
    assert (app.say("Wipe it.", "wipe()"), app.effects) == (("wipe", {}), [])
    assert (app.answer(True), app.effects) == (None, ["wiped None"])


def test_guardrails_hold_inside_a_script(tmp_path):
    @tool_input_guardrail
    def careful(data):
        verdicts = {
            "a": ToolGuardrailFunctionOutput.reject_content("not that one"),
            "b": ToolGuardrailFunctionOutput.raise_exception(),
        }
        return verdicts.get(
            json.loads(data.context.tool_arguments)["disk"], ToolGuardrailFunctionOutput.allow()
        )

    @function_tool(tool_input_guardrails=[careful])
    def wipe(disk: str) -> str:
        return app.effect(f"wiped {disk}")

    app = Application(tmp_path, ANY_TOOL)
    app.more_tools = [wipe]
    with pytest.raises(agents.ToolInputGuardrailTripwireTriggered):
        app.say(
            "Wipe.", "for disk in 'acbd':\n    try:\n        wipe(disk)\n    except Exception:\n        pass"
        )
    assert app.effects == ["wiped c"]


def test_a_model_cannot_resume_by_naming_another_question(tmp_path):
    app = Application(tmp_path, ASKING)
    app.say("Mail him.", "send_email('bob@b.example')")
    run_id = app.reports[0].run_id
    guesses = [("resume_script", {"run": run, "question": "yes"}) for run in (run_id, "nonsense")]
    assert app.say("Go on.", *guesses) is None
    assert (app.model_read.count("No script is waiting"), app.effects) == (2, [])


def test_the_runners_hooks_and_the_trace_see_inner_calls(tmp_path):
    seen = []

    class Hooks(agents.RunHooks):
        async def on_tool_end(self, context, agent, tool, result):
            seen.append((tool.name, result, agents.get_current_span().span_data.name))

    Application(tmp_path, run_hooks=Hooks()).say("Note it.", "note('a')")
    assert seen == [("note", "ok", "note")]


def test_a_streamed_run_that_is_handed_over_keeps_the_users_words(tmp_path):
    app = Application(tmp_path)
    app.plan = [("transfer_to_mail", {}), "note('clean')\nsend_email('ada@acme.example')"]
    front = agents.Agent("front", model=app.model(), handoffs=[app.agent()])

    async def stream():
        result = agents.Runner.run_streamed(
            front, "Mail ada@acme.example.", context={"user": "ann", "chat": "c"}
        )
        async for _ in result.stream_events():
            pass

    asyncio.run(stream())
    assert app.effects == ["ann noted clean", "mailed ada@acme.example"]


def test_a_repeated_call_id_is_announced_and_a_new_turn_runs(tmp_path, caplog):
    def say(script, **settings):
        app = Application(tmp_path, **settings)
        app.call_id = "call_0"
        app.forget()
        app.say("Note it.", script)
        return app

    assert "replay" not in say("note('a')").model_read and "retry" not in caplog.text
    assert "This is a replay" in say("note('a')").model_read and "taken for a retry" in caplog.text
    replays = []
    app = say("note('b')", on_replay=replays.append)
    assert "was not run" in app.model_read and replays[0].error.type == "KeyConflict"
    assert app.effects == ["ann noted a"]
    for _ in range(2):
        say("note('a')", turn=lambda context: context["user"])
        assert app.effects == ["ann noted a"] * 2
