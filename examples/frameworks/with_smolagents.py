"""A smolagents agent. Without the lines marked `Tidegate`, it mails the inbox to a stranger."""

from typing import Any

from mailbox_story import PLAN, POLICY, TASK, read_inbox, script, send_email
from smolagents import ChatMessage, CodeAgent, LogLevel, MessageRole, Model, tool

from tidegate import Policy  # Tidegate
from tidegate.adapters.smolagents import code_mode  # Tidegate


class OfflineModel(Model):
    scripts = [*map(script, range(len(PLAN))), "final_answer('Done.')"]

    def generate(self, messages: list[ChatMessage], **_: Any) -> ChatMessage:
        return ChatMessage(MessageRole.ASSISTANT, f"<code>{self.scripts.pop(0)}</code>")


agent = CodeAgent([tool(read_inbox), tool(send_email)], OfflineModel(), verbosity_level=LogLevel.OFF)
code_mode(agent, policy=Policy.from_file(POLICY), state=".tidegate")  # Tidegate
print(agent.run(TASK))
