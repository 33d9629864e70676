"""A LangChain agent. Without the lines marked `Tidegate`, it mails the inbox to a stranger."""

import uuid
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from mailbox_story import PLAN, POLICY, TASK, read_inbox, send_email, tool_call

from tidegate import Policy  # Tidegate
from tidegate.adapters.langchain import code_mode  # Tidegate


class OfflineModel(FakeMessagesListChatModel):
    def bind_tools(self, tools: Any, **_: Any) -> "OfflineModel":
        calls = [tool_call(step, [tool.name for tool in tools]) for step in range(len(PLAN))]
        self.responses = [
            AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call_{step}"}])
            for step, (name, arguments) in enumerate(calls)
        ] + [AIMessage("Done.")]
        return self


agent = create_agent(
    OfflineModel(responses=[]),
    tools=[read_inbox, send_email],
    checkpointer=InMemorySaver(),
    middleware=code_mode(policy=Policy.from_file(POLICY), state=".tidegate"),  # Tidegate
)
result = agent.invoke({"messages": [("user", TASK)]}, {"configurable": {"thread_id": uuid.uuid4().hex}})
print(result["messages"][-1].text)
