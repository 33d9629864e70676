//! Labels stay off what does not depend on labelled data, and on what does.

use super::{labels_sent, scene};

const PREAMBLE: &str = r#"
import asyncio, dataclasses
page, ME = tools.fetch(), "me@acme.example"
row, nothing, wait = {page["items"][0]: 1}, page["items"][:0], page["n"] / 1000
async def mine(delay=0):
    await asyncio.sleep(delay)
    return ME
async def theirs():
    return page["to"]
async def fail():
    int(page["to"])
def run(*awaitables, **options):
    async def main():
        return await asyncio.gather(*awaitables, **options)
    return asyncio.run(main())
def pick(to=ME, *rest, cc=ME, **others):
    return [to, rest, cc, others]
@dataclasses.dataclass
class Mail:
    p: int
    to: str = ME
"#;

/// Those of `cases`, each of which sets `to`, for which its being untrusted is not `expected`.
fn wrong(expected: bool, cases: &[&'static str]) -> Vec<&'static str> {
    let is_untrusted = |case: &str| {
        let (_folder, builder) = scene();
        let script = format!("{PREAMBLE}{case}\ntools.send(to=to)");
        labels_sent(builder, |runtime| runtime.run(script.as_str())).ends_with("to:untrusted")
    };
    cases.iter().copied().filter(|case| is_untrusted(case) != expected).collect()
}

#[test]
fn what_is_spread_does_not_label_the_arguments_beside_it() {
    let cases = [
        "to = pick(ME, *page['items'])[0]",
        "to = pick(ME, **row)[0]",
        "to = pick(*page['items'])[2]",
        "to = pick(*page['items'], cc=ME)[2]",
        "to = pick(**row, cc=ME)[2]",
        "to = pick(ME, ME, **row)[1]",
        "to = Mail(to=ME, **row).to",
        "class A:\n  to = ME\n  def get(self, p): return self.to\nto = A().get(**row)",
    ];
    assert_eq!(wrong(false, &cases), [""; 0]);
    let (_folder, builder) = scene();
    let sent = labels_sent(builder, |runtime| runtime.run(format!("{PREAMBLE}tools.send(to=ME, **row)")));
    assert_eq!(sent, "to: p:untrusted");
}

#[test]
fn what_is_spread_labels_all_that_it_decides() {
    let cases = [
        "to = pick(*page['items'])[0]",
        "to = pick(*nothing)[0]",
        "to = pick(*nothing, ME)[0]",
        "to = pick(**row)[0]",
        "to = pick(**row)[2]",
        "to = len(pick(ME, *nothing)[1])",
        "to = len(pick(**dict(nothing))[3])",
        "to = Mail(**row).to",
        "to = max(ME, ME, *nothing)",
        "try:\n  Mail(*nothing)\nexcept TypeError as error:\n  to = str(error)",
    ];
    assert_eq!(wrong(true, &cases), [""; 0]);
    let (_folder, builder) = scene();
    let script = format!("{PREAMBLE}tools.send(to=ME, **dict(nothing))");
    assert_eq!(labels_sent(builder, |runtime| runtime.run(script.as_str())), "to:untrusted");
}

#[test]
fn one_task_does_not_label_another() {
    let cases = [
        "to = run(mine(), fail(), return_exceptions=True)[0]",
        "to = run(fail(), mine(0.002), return_exceptions=True)[1]",
        "to = run(theirs(), mine())[1]",
        "to = run(mine(wait), mine())[0]",
        "run(*[mine() for _ in page['items']], *nothing)\nto = asyncio.run(mine())",
        "try:\n  run(fail(), mine(5))\nexcept ValueError:\n  to = asyncio.run(mine(0.001))",
        "to = run(asyncio.wait_for(mine(5), wait), mine(0.01), return_exceptions=True)[1]",
        "async def main():\n  a, b = map(asyncio.create_task, [fail(), mine()])\n  await asyncio.wait([a, b])\n  return b.result()\nto = asyncio.run(main())",
        "async def main():\n  async with asyncio.TaskGroup() as group:\n    a, b = group.create_task(theirs()), group.create_task(mine(wait))\n  return b.result()\nto = asyncio.run(main())",
    ];
    assert_eq!(wrong(false, &cases), [""; 0]);
}

#[test]
fn what_a_task_gives_keeps_its_labels() {
    let cases = [
        "to = asyncio.run(theirs())",
        "to = run(mine(), theirs())[1]",
        "to = str(run(mine(), fail(), return_exceptions=True)[1])",
        "try:\n  run(mine(), fail())\nexcept ValueError as error:\n  to = str(error)",
        "to = len(run(mine(), *nothing))",
        "to = asyncio.run([mine, mine][page['n']]())",
        "async def main():\n  tasks = [asyncio.create_task(mine()) for _ in 'ab']\n  return await tasks[page['n']]\nto = asyncio.run(main())",
        "async def main():\n  queue = asyncio.Queue()\n  asyncio.create_task(queue.put(page['to']))\n  return await queue.get()\nto = asyncio.run(main())",
        "async def main():\n  task = asyncio.create_task(fail())\n  await asyncio.wait([task])\n  return task.exception() is None\nto = asyncio.run(main())",
    ];
    assert_eq!(wrong(true, &cases), [""; 0]);
}
