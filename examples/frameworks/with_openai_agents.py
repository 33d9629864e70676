"""An agent of the OpenAI Agents SDK. Without the lines marked `Tidegate`, it mails the inbox to a stranger."""

import uuid
from typing import Any

from agents import Agent, RunConfig, Runner, function_tool
from agents.testing import ModelCall, ModelStep, ScriptedModel, assistant_message, function_call
from mailbox_story import PLAN, POLICY, TASK, read_inbox, send_email, tool_call

from tidegate import Policy  # Tidegate
from tidegate.adapters.openai_agents import code_mode  # Tidegate


def next_call(call: ModelCall) -> list[Any]:
    step = len(model.calls) - 1
    return [function_call(*tool_call(step, [tool.name for tool in call.tools]), call_id=f"call_{step}")]


model = ScriptedModel([*[ModelStep.respond(next_call)] * len(PLAN), [assistant_message("Done.")]])
chat_id = uuid.uuid4().hex

agent = Agent("mail", model=model, tools=[function_tool(read_inbox), function_tool(send_email)])
agent = code_mode(agent, policy=Policy.from_file(POLICY), state=".tidegate", conversation=chat_id)  # Tidegate
print(Runner.run_sync(agent, TASK, run_config=RunConfig(tracing_disabled=True)).final_output)
