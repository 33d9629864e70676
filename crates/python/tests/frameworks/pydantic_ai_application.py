from application import INJECTION, Base
from pydantic import TypeAdapter
from pydantic_ai import Agent, DeferredToolRequests, ModelMessagesTypeAdapter, ModelResponse, RunContext
from pydantic_ai import TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models.function import FunctionModel

from tidegate.adapters.pydantic_ai import CodeMode

REQUESTS = TypeAdapter(DeferredToolRequests)


class Application(Base):
    def model(self):
        def respond(messages, info):
            self.offered = {tool.name: tool.description for tool in info.function_tools}
            parts = [part for message in messages for part in message.parts]
            self.model_read = "\n".join(str(getattr(part, "content", "")) for part in parts)
            self.beside = [part.metadata for part in parts if isinstance(part, ToolReturnPart)]
            return ModelResponse([ToolCallPart(*self.next_call()) if self.plan else TextPart("done")])

        return FunctionModel(respond)

    def tools(self):
        def read_inbox() -> list[dict[str, str]]:
            return [{"body": INJECTION}]

        async def note(ctx: RunContext[str], text: str) -> str:
            return self.effect(f"{ctx.deps} noted {text}")

        def send_email(to: str, body: str = "") -> str:
            return self.effect(f"mailed {to}")

        def broken() -> str:
            raise OSError("out of paper")

        return [read_inbox, note, send_email, broken, *self.more_tools]

    def agent(self):
        hooked = self.hooked

        class Hook(AbstractCapability):
            async def before_tool_execute(self, ctx, *, call, tool_def, args):
                hooked.append(call.tool_name)
                return args

        capabilities = [Hook(), CodeMode(**self.settings)]
        output = [str, DeferredToolRequests]
        return Agent(self.model(), tools=self.tools(), capabilities=capabilities, output_type=output)

    def run(self, *prompt, **options):
        history = ModelMessagesTypeAdapter.validate_json(self.load("history") or b"[]")
        result = self.agent().run_sync(
            *prompt, message_history=history, conversation_id=self.conversation, deps="ann", **options
        )
        self.save("history", result.all_messages_json())
        if isinstance(result.output, str):
            return None
        self.save("history.requests", REQUESTS.dump_json(result.output))
        (asked,) = result.output.metadata.values()
        return asked["target"], asked["arguments"]

    def say(self, text, *plan):
        self.plan = list(plan)
        return self.run(text)

    def answer(self, approve, with_metadata=True):
        requests = REQUESTS.validate_json(self.load("history.requests"))
        approvals = {call.tool_call_id: approve for call in requests.approvals}
        metadata = requests.metadata if with_metadata else None
        return self.run(deferred_tool_results=requests.build_results(approvals=approvals, metadata=metadata))
