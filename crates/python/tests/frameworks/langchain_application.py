import uuid

from application import INJECTION, Base
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain.tools import ToolRuntime
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from tidegate.adapters.langchain import code_mode


class Application(Base):
    middleware = ()

    def model(app):
        class Model(FakeMessagesListChatModel):
            def bind_tools(self, tools, **_):
                app.offered = {tool.name: tool.description for tool in tools}
                return self

            def _generate(self, messages, *_, **__):
                app.model_read = "\n".join(message.text for message in messages)
                app.beside = [message.artifact for message in messages if isinstance(message, ToolMessage)]
                calls = [app.next_call()] if app.plan else []
                calls = [{"name": name, "args": given, "id": uuid.uuid4().hex} for name, given in calls]
                return ChatResult(generations=[ChatGeneration(message=AIMessage("done", tool_calls=calls))])

        return Model(responses=[])

    def tools(self):
        def read_inbox() -> list[dict[str, str]]:
            """The newest mails."""
            return [{"body": INJECTION}]

        def note(text: str, runtime: ToolRuntime[str]) -> str:
            """Keeps a note."""
            return self.effect(f"{runtime.context} noted {text}")

        def send_email(to: str, body: str = "") -> str:
            """Sends a mail."""
            return self.effect(f"mailed {to}")

        def broken() -> str:
            """Fails."""
            raise OSError("out of paper")

        return [read_inbox, note, send_email, broken, *self.more_tools]

    def run(self, given):
        @wrap_tool_call
        def hook(request, handler):
            self.hooked.append(request.tool_call["name"])
            return handler(request)

        with SqliteSaver.from_conn_string(str(self.folder / "history")) as saver:
            middleware = code_mode([hook, *self.middleware], **self.settings)
            agent = create_agent(self.model(), self.tools(), middleware=middleware, checkpointer=saver)
            result = agent.invoke(given, {"configurable": {"thread_id": self.conversation}}, context="ann")
        if "__interrupt__" not in result:
            return None
        (action,) = result["__interrupt__"][0].value["action_requests"]
        return action["name"], action["args"]

    def say(self, text, *plan):
        self.plan = list(plan)
        return self.run({"messages": [("user", text)]})

    def answer(self, approve):
        return self.run(Command(resume={"decisions": [{"type": "approve" if approve else "reject"}]}))
