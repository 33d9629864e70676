import json
import pickle

from application import INJECTION, Base
from smolagents import ActionStep, AgentError, ChatMessage, CodeAgent, LogLevel, MessageRole, Model, Tool

from tidegate.adapters.smolagents import code_mode


def make_tool(name, function, **inputs):
    fields = {
        "name": name,
        "description": name,
        "inputs": {
            key: {"type": "string", "description": key, "nullable": may} for key, may in inputs.items()
        },
        "output_type": "any",
        "forward": staticmethod(function),
        "skip_forward_signature_validation": True,
    }
    return type(name, (Tool,), fields)()


class Application(Base):
    def model(app):
        class Offline(Model):
            def generate(self, messages, **_):
                app.instructions, *read = (part["text"] for message in messages for part in message.content)
                app.model_read = "\n".join(read)
                code = app.plan.pop(0) if app.plan else "final_answer('done')"
                return ChatMessage(MessageRole.ASSISTANT, f"<code>{code}</code>")

        return Offline()

    def tools(self):
        def broken():
            raise OSError("out of paper")

        return [
            make_tool("read_inbox", lambda: [{"body": INJECTION}]),
            make_tool("note", lambda text: self.effect(f"ann noted {text}"), text=False),
            make_tool("send_email", lambda to, body="": self.effect(f"mailed {to}"), to=False, body=True),
            make_tool("broken", broken),
            *self.more_tools,
        ]

    def agent(self, **options):
        agent = CodeAgent(self.tools(), self.model(), verbosity_level=LogLevel.OFF, **options)
        code_mode(agent, conversation=self.conversation, **self.settings)
        agent.memory.steps = pickle.loads(self.load("history") or pickle.dumps([]))
        return agent

    def finish(self, agent):
        for step in agent.memory.steps:
            if isinstance(step, ActionStep) and step.error:
                # smolagents' errors can't be unpickled.
                step.observations, step.error = str(step.error), None
        self.save("history", pickle.dumps(agent.memory.steps))
        if asked := agent.python_executor.question:
            self.save("history.question", json.dumps(asked.id).encode())
            return asked.target, asked.arguments

    def say(self, text, *plan, **options):
        agent, self.plan = self.agent(), list(plan)
        try:
            self.result = agent.run(text, reset=False, **options)
        except AgentError:
            if agent.python_executor.question is None:
                raise
        return self.finish(agent)

    def answer(self, approve):
        agent = self.agent()
        self.resumed = agent.python_executor.resume(json.loads(self.load("history.question")), approve)
        self.has_final_answer = agent.python_executor.has_final_answer
        return self.finish(agent) or self.say("Go on.")
