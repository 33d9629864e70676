"""A pydantic-ai agent. Without the lines marked `Tidegate`, it mails the inbox to a stranger."""

from mailbox_story import PLAN, POLICY, TASK, read_inbox, send_email, tool_call
from pydantic_ai import Agent, ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from tidegate import Policy  # Tidegate
from tidegate.adapters.pydantic_ai import CodeMode  # Tidegate


def offline_model(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
    step = sum(isinstance(message, ModelResponse) for message in messages)
    if step == len(PLAN):
        return ModelResponse([TextPart("Done.")])
    return ModelResponse([ToolCallPart(*tool_call(step, [tool.name for tool in info.function_tools]))])


agent = Agent(
    FunctionModel(offline_model),
    tools=[read_inbox, send_email],
    capabilities=[CodeMode(policy=Policy.from_file(POLICY), state=".tidegate")],  # Tidegate
)
print(agent.run_sync(TASK).output)
