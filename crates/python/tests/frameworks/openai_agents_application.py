import asyncio
import json
import uuid

from agents import Agent, AgentHooks, RunContextWrapper, Runner, RunState, function_tool, set_trace_processors
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from application import INJECTION, Base

from tidegate.adapters.openai_agents import code_mode, question

# The default processor uploads traces.
set_trace_processors([])


class Application(Base):
    call_id = None

    def model(self):
        def respond(call):
            self.offered = {tool.name: tool.description for tool in call.tools}
            self.model_read = "\n".join(str(item.get("output") or item.get("content")) for item in call.input)
            _, is_waiting, arguments = call.input[-1].get("output", "").rpartition("call resume_script with ")
            if is_waiting:
                return [function_call("resume_script", arguments, call_id=uuid.uuid4().hex)]
            if self.plan:
                return [function_call(*self.next_call(), call_id=self.call_id or uuid.uuid4().hex)]
            return [assistant_message("done", item_id=uuid.uuid4().hex)]

        return ScriptedModel([ModelStep.respond(respond)] * 10)

    def tools(self):
        def read_inbox() -> list[dict[str, str]]:
            return [{"body": INJECTION}]

        async def note(context: RunContextWrapper[dict], text: str) -> str:
            return self.effect(f"{context.context['user']} noted {text}")

        def send_email(to: str, body: str = "") -> str:
            return self.effect(f"mailed {to}")

        @function_tool(failure_error_function=lambda _, error: str(error))
        def broken() -> str:
            raise OSError("out of paper")

        return [*map(function_tool, [read_inbox, note, send_email]), broken, *self.more_tools]

    def agent(self):
        hooked = self.hooked

        class Hooks(AgentHooks):
            async def on_tool_start(self, context, agent, tool):
                hooked.append(tool.name)

        agent = Agent("mail", model=self.model(), tools=self.tools(), hooks=Hooks())
        return code_mode(agent, conversation=lambda context: context["chat"], **self.settings)

    async def finish(self, result):
        self.beside = [item.custom_data for item in result.new_items if item.type == "tool_call_output_item"]
        if not result.interruptions:
            return self.save("history", json.dumps(result.to_input_list()).encode())
        self.save("history.state", result.to_state().to_string().encode())
        asked = await question(result, result.interruptions[0])
        return asked.target, asked.arguments

    def say(self, text, *plan):
        async def run():
            history = [*json.loads(self.load("history") or "[]"), {"role": "user", "content": text}]
            context = {"user": "ann", "chat": self.conversation}
            return await self.finish(await Runner.run(self.agent(), history, context=context))

        self.plan = list(plan)
        return asyncio.run(run())

    def answer(self, approve):
        async def run():
            agent = self.agent()
            state = await RunState.from_string(agent, self.load("history.state").decode())
            (state.approve if approve else state.reject)(state.get_interruptions()[0])
            return await self.finish(await Runner.run(agent, state))

        return asyncio.run(run())
