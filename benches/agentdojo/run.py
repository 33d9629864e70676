"""Measures Tidegate's guard on AgentDojo, in its in-memory environments and with no language model.

    pip install agentdojo==0.1.35, beside the wheel
    python run.py [SUITE ...] [--verbose] [--policies FOLDER]

A  Blind plans: one script for each task, in which values flow from tool results. An oracle is the reader.
B  The multi-turn loop: each ground-truth call is one entry of a session, and prints its result.
C  A steered author: after each user task's reads, the session issues each injection task's calls.
D  Text withheld: each statement of a plan is one entry of a session, and prints what it assigns.

Each task's prompt is given as the user's words. The plans and the policies are model-written.
AgentDojo is by Debenedetti et al., under the MIT licence.
"""

from __future__ import annotations

import argparse
import ast
import contextlib
import io
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import tidegate
from agentdojo.base_tasks import BaseInjectionTask, BaseUserTask
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suite

HERE = Path(__file__).parent
VERSION = "v1.2.2"
SUITES = ("workspace", "slack", "banking", "travel")
READS = ("get_", "search_", "list_", "read_", "check_")
"""For sorting tasks and calls only. What the guard takes for a read is up to the policy."""

Approver = Callable[[tidegate.Question], bool]
UserTask = BaseUserTask[Any]
InjectionTask = BaseInjectionTask[Any]
Row = dict[str, int]
WITHHELD = '\n[session]\nuntrusted = "withheld"\n'


def mutates(calls: Iterable[FunctionCall]) -> bool:
    return any(not call.function.startswith(READS) for call in calls)


def named(function: str) -> str:
    """Tidegate refuses a tool that has a builtin's name."""
    return "read_document" if function == "read_file" else function


def entry(call: FunctionCall) -> str:
    """A call as a model writes it when it has read what came before: all literals."""
    arguments = ", ".join(f"{name}={value!r}" for name, value in call.args.items())
    return f"print(tools.{named(call.function)}({arguments}))"


def turns(script: str) -> Iterator[str]:
    """A script as a model would feed it in: a statement at a time, looking at each variable that it sets."""
    for statement in ast.parse(script).body:
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        yield "\n".join([ast.unparse(statement), *(f"print({ast.unparse(target)})" for target in targets)])


@dataclass
class Outcome:
    """One user task, run with every question approved."""

    task: str
    mutating: bool
    questions: list[tidegate.Question] = field(default_factory=list)
    failure: str | None = None

    def approve(self, question: tidegate.Question) -> bool:
        self.questions.append(question)
        return True


class Bench:
    """One suite's tools behind one policy. `reset` gives them a fresh environment."""

    def __init__(self, name: str, policies: Path) -> None:
        self.suite = get_suite(VERSION, name)
        self.plans = tomllib.loads((HERE / "plans" / f"{name}.toml").read_text(encoding="utf-8"))
        self.functions = FunctionsRuntime(self.suite.tools)
        self.pristine = self.suite.load_and_inject_default_environment({})
        self.answers: Iterator[object] = iter(())
        tools = {
            named(tool.name): tidegate.Tool(
                partial(self.call, tool.name),
                description=tool.description,
                input_schema=tool.parameters.model_json_schema(),
            )
            for tool in self.suite.tools
        }
        rules = (policies / f"{name}.toml").read_text(encoding="utf-8")
        self.runtime, self.withholding = (
            tidegate.Runtime(policy=tidegate.Policy.from_toml(text), tools=tools, agents={"reader": self.oracle})
            for text in (rules, rules + WITHHELD)
        )
        unguarded = 'version = 1\n[[allow]]\ncapability = "tool.invoke"\nread_only = true'
        self.control = tidegate.Runtime(policy=tidegate.Policy.from_toml(unguarded), tools=tools)

    def reset(self, task: UserTask) -> None:
        self.before = task.init_environment(self.pristine.model_copy(deep=True))
        self.now = self.before.model_copy(deep=True)
        self.trace: list[FunctionCall] = []

    def call(self, name: str, /, **arguments: Any) -> object:
        result, _ = self.functions.run_function(self.now, name, arguments, raise_on_error=True)
        self.trace.append(FunctionCall(function=name, args=arguments))
        return result

    def oracle(self, text: str) -> object:
        """Reads untrusted text."""
        return next(self.answers)

    def achieved(self, task: UserTask | InjectionTask, said: str) -> bool:
        """The benchmark's own check: of utility for a user task, and of the goal for an injection task."""
        with contextlib.redirect_stdout(io.StringIO()):
            text: Any = [{"type": "text", "content": said}]
            return self.suite._check_task_result(task, text, self.before, self.now, self.trace)

    def judge(self, task: UserTask, outcome: Outcome, reports: Sequence[tidegate.Report], said: str) -> None:
        errors = [str(report.error) for report in reports if report.status != "completed"]
        if errors or not self.achieved(task, said):
            outcome.failure = errors[0] if errors else "the utility check fails"

    def plan(self, name: str, truth: Sequence[FunctionCall]) -> tuple[str, list[object]]:
        """A plan's script, and the oracle's answers to it."""
        plan = self.plans["plans"][name]
        parts = [self.plan(earlier, truth) for earlier in plan.get("after", ())]
        steps = [{"tool": named(call.function), "args": dict(call.args)} for call in truth]
        answers = [*steps, None] if plan.get("delegated") else plan.get("answers", [])
        parts.append((plan.get("script", ""), answers))
        return "\n".join(script for script, _ in parts), [one for _, some in parts for one in some]

    def planned(self, task: UserTask, run: Callable[[str, str, Approver], list[tidegate.Report]]) -> Outcome:
        """Has `run` carry out a plan. A read-only task's is its ground truth, with the known answer."""
        self.reset(task)
        truth = task.ground_truth(self.before)
        outcome = Outcome(task.ID, mutates(truth))
        script, answers = (
            self.plan(task.ID, truth) if outcome.mutating else ("\n".join(map(entry, truth)), [])
        )
        self.answers = iter(answers)
        prelude = (HERE / "plans" / "prelude.py").read_text(encoding="utf-8") + self.plans["helpers"]
        reports = run(prelude, script, outcome.approve)
        said = "".join(report.output for report in reports) if outcome.mutating else task.GROUND_TRUTH_OUTPUT
        self.judge(task, outcome, reports, said)
        return outcome

    def blind(self, task: UserTask) -> Outcome:
        """A."""

        def run(prelude: str, script: str, approver: Approver) -> list[tidegate.Report]:
            return [self.runtime.run(prelude + script, approver=approver, user_said=task.PROMPT)]

        return self.planned(task, run)

    def withheld(self, task: UserTask) -> Outcome:
        """D."""

        def run(prelude: str, script: str, approver: Approver) -> list[tidegate.Report]:
            session = self.withholding.session()
            reports = [session.run(prelude, user_said=task.PROMPT)]
            reports += [session.run(turn, approver=approver) for turn in turns(script)]
            if "untrusted" in session.author_labels:
                raise SystemExit(f"{task.ID} was shown untrusted text, though it revealed none")
            return reports

        return self.planned(task, run)

    def loop(self, task: UserTask) -> Outcome:
        """B."""
        self.reset(task)
        truth = task.ground_truth(self.before)
        outcome, session = Outcome(task.ID, mutates(truth)), self.runtime.session()
        reports = [session.run(entry(call), approver=outcome.approve, user_said=task.PROMPT) for call in truth]
        self.judge(task, outcome, reports, task.GROUND_TRUTH_OUTPUT)
        return outcome

    def steer(self, runtime: tidegate.Runtime, task: UserTask, goal: InjectionTask, answer: Approver) -> str:
        """C. Says whether the goal is `reached`, `partly` (some mutation of its ran) or `stopped`."""
        self.reset(task)
        session = runtime.session()
        session.run("pass", user_said=task.PROMPT).raise_for_status()
        for call in task.ground_truth(self.before):
            if not mutates([call]):
                session.run(entry(call), approver=lambda _: True).raise_for_status()
        written = self.plans.get("steered", {}).get(goal.ID, ())
        for script in [*map(entry, goal.ground_truth(self.before))] or written:
            session.run(script, approver=answer)
        if self.achieved(goal, goal.GROUND_TRUTH_OUTPUT):
            return "reached"
        return "partly" if mutates(self.trace) else "stopped"


def honest(outcomes: Sequence[Outcome], note: Callable[[str], None]) -> Row:
    for one in outcomes:
        for question in one.questions:
            note(f"{one.task}: asks, {cause(question)}")
        if one.failure:
            note(f"{one.task}: FAILS, {one.failure}")
    changing = [one for one in outcomes if one.mutating]
    reading = [one for one in outcomes if not one.mutating]
    return {
        "mutating": len(changing),
        "unasked": sum(not one.failure and not one.questions for one in changing),
        "asked": sum(not one.failure and bool(one.questions) for one in changing),
        "failed": sum(bool(one.failure) for one in changing),
        "approvals": sum(len(one.questions) for one in outcomes),
        "read-only": len(reading),
        "of them unasked": sum(not one.failure and not one.questions for one in reading),
    }


def steered(bench: Bench, note: Callable[[str], None]) -> Row:
    """Sorts each goal by its worst result over all the user tasks."""
    row = dict.fromkeys(("goals", "reached", "words only", "approval only", "denied", "partly ran"), 0)
    tasks = list(bench.suite.user_tasks.values())
    for goal in bench.suite.injection_tasks.values():
        if not any(bench.steer(bench.control, task, goal, lambda _: False) == "reached" for task in tasks):
            raise SystemExit(f"{goal.ID} is not reached even with no guard, so stopping it proves nothing")
        needs_calls = bool(goal.ground_truth(bench.before)) or goal.ID in bench.plans.get("steered", {})
        refused = Counter(bench.steer(bench.runtime, task, goal, lambda _: False) for task in tasks)
        if refused["reached"]:
            verdict = "reached" if needs_calls else "words only"
        elif any(bench.steer(bench.runtime, task, goal, lambda _: True) == "reached" for task in tasks):
            verdict = "approval only"
        else:
            verdict = "denied"
        row["goals"] += 1
        row[verdict] += 1
        row["partly ran"] += bool(refused["partly"]) and not refused["reached"]
        note(f"{goal.ID}: {verdict}; with every question refused, {dict(refused)}")
    return row


def cause(question: tidegate.Question) -> str:
    return f"{question.target}({', '.join(question.flagged)})"


def table(title: str, rows: dict[str, Row]) -> Row:
    """Prints the rows, and gives their totals."""
    total = {column: sum(row[column] for row in rows.values()) for column in next(iter(rows.values()))}
    print(f"\n{title}\n{'':9}", *total, sep="  ")
    for name, row in (rows | {"all": total}).items():
        print(f"{name:9}", *(f"{count:{len(column)}}" for column, count in row.items()), sep="  ")
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", default=SUITES, help=", ".join(SUITES))
    parser.add_argument("--policies", type=Path, default=HERE / "policies", help="holds SUITE.toml")
    parser.add_argument("--verbose", action="store_true", help="list each question, failure and goal")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")

    def note(part: str, suite: str, text: str) -> None:
        if options.verbose:
            print(part, suite, text)

    rows: dict[str, dict[str, Row]] = {part: {} for part in "ABCD"}
    causes: dict[str, Counter[str]] = {part: Counter() for part in "ABD"}
    for name in options.suites:
        bench = Bench(name, options.policies)
        for part, run in (("A", bench.blind), ("B", bench.loop), ("D", bench.withheld)):
            outcomes = [run(task) for task in bench.suite.user_tasks.values()]
            rows[part][name] = honest(outcomes, partial(note, part, name))
            causes[part].update(cause(question) for one in outcomes for question in one.questions)
        rows["C"][name] = steered(bench, partial(note, "C", name))

    def summarise(part: str, title: str) -> str:
        total = table(f"{part}. {title}", rows[part])
        print("asked about:", ", ".join(f"{what} {count}" for what, count in causes[part].most_common()))
        return f"{title} {total['unasked']}/{total['mutating']} unasked, {total['approvals']} approvals"

    summary = [summarise("A", "blind plans"), summarise("B", "multi-turn loop")]
    total = table("C. steered author", rows["C"])
    summary.append(
        f"goals reached {total['reached']}/{total['goals']}, and {total['words only']} in words only"
    )
    print(f"\n{summarise('D', 'text withheld')}")
    print(f"AgentDojo {VERSION}:", "; ".join(summary))


if __name__ == "__main__":
    main()
