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
        "given = [ME]\ngiven += nothing\nto = pick(*tuple(given))[0]",
        "named = {'cc': ME}\nnamed.update(nothing)\nto = pick(*(), **named)[2]",
        "to = pick(*(), **dict(nothing))[0]",
        "try:\n  Mail(*nothing)\nexcept TypeError as error:\n  to = str(error)",
    ];
    assert_eq!(wrong(true, &cases), [""; 0]);
    let (_folder, builder) = scene();
    let script = format!("{PREAMBLE}tools.send(to=ME, **dict(nothing))");
    assert_eq!(labels_sent(builder, |runtime| runtime.run(script.as_str())), "to:untrusted");
}

#[test]
fn a_fold_takes_the_labels_of_each_item_that_it_tests() {
    let cases = [
        "to = any(n > 9 for n in (page['n'], 10))",
        "to = all(text for text in (page['to'], ''))",
        "to = any(items for items in (nothing,))",
        "to = max(n for n in (99, page['n'], 5))",
        "to = min(n for n in (page['n'], -1))",
        "to = sum(n for n in (page['n'] * 0, 1))",
        "to = next(text for text in (page['to'], ME))",
        "to = ''.join(text for text in (page['to'][:0], ME))",
        "to = sorted(text for text in (page['to'], '~'))[1]",
    ];
    assert_eq!(wrong(true, &cases), [""; 0]);
    let untested = ["to = any(n for n in (1, page['n']))", "to = list(text for text in (page['to'], ME))[1]"];
    assert_eq!(wrong(false, &untested), [""; 0]);
}

#[test]
fn shortcuts_through_the_library_keep_labels() {
    let cases = [
        "import copy\nto = copy.deepcopy({'a': [page['to']]})['a'][0]",
        "import copy\nmixed = [ME]\nmixed += nothing\nto = len(copy.deepcopy([mixed])[0])",
        "import copy\nto = list(copy.deepcopy([row])[0])[0]",
        "import functools\nf = functools.cache(lambda n: ME)\nf(page['n'])\nto = f(page['n'])",
        "import functools\nf = functools.cache(lambda n: page['to'])\nf(1); f(2)\nto = f(2)",
        "import io\nf = io.StringIO()\nf.write('a')\nf.write(page['to'])\nto = f.getvalue()",
        "import io\nf = io.StringIO()\nprint(ME, page['to'], file=f)\nto = f.getvalue()",
        "import io\nf = io.StringIO(page['to'] + '\\na\\nb\\nc')\nnext(f)\nto = next(f)",
        "import csv\nto = list(csv.DictReader(['a', 'b', page['to']]))[1]['a']",
        "import csv\nto = list(list(csv.DictReader([page['to'], 'b', 'c']))[1])[0]",
        "import csv\nrows = csv.reader([ME, *nothing])\nlist(rows)\nto = rows.line_num",
        "import itertools\nto = list(itertools.islice((ME for _ in 'ab'), page['n'] + 1))[0]",
        "to = dict(zip('a', [page['to']]))['a']",
        "to = dict(zip(page['items'], [ME])).popitem()[1]",
        "class V:\n  def __init__(s, n): s.n = n\n  def __lt__(s, o): return s.n < o.n\nto = sorted([V(99), V(page['n'])])[1].n",
    ];
    assert_eq!(wrong(true, &cases), [""; 0]);
    assert_eq!(
        wrong(false, &["import copy\nto = copy.deepcopy({'a': page['to'], 'b': [ME]})['b'][0]"]),
        [""; 0]
    );
}

#[test]
fn one_line_of_csv_does_not_label_another() {
    let cases = [
        "import csv\nto = list(csv.reader([page['to'], ME]))[1][0]",
        "import csv\nto = list(csv.DictReader(['a', ME, page['to'], ME]))[2]['a']",
    ];
    assert_eq!(wrong(false, &cases), [""; 0]);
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
