//! What script tests can't show of the containers: labels, limits and cost.

use crate::support::Workspace;

const EXIT_DENIED: i32 = 3;
const EXIT_LIMIT: i32 = 4;

pub const MAIL_POLICY: &str = r#"
[[allow]]
capability = "tool.invoke"
target = "fetch"
read_only = true

[[allow]]
capability = "tool.invoke"
target = "send"
accepts_untrusted = ["body"]
"#;

const MAIL_SCRIPT: &str = "
import collections, copy, dataclasses, functools, heapq, itertools
page = tools.fetch()
text, one = page['text'], page['one']
";

fn mail(statements: &str) -> crate::support::Done {
    let tools = r#"{"fetch": [{"result": {"text": "z", "one": 1}}], "send": [{"result": "sent"}]}"#;
    let script = format!("{MAIL_SCRIPT}{statements}\ntools.send(to=to, body=text)");
    Workspace::new().policy(MAIL_POLICY).tools(tools).run(&script)
}

#[test]
fn what_untrusted_data_decides_is_untrusted() {
    for statements in [
        "to = sorted(['a', 'b'], key={'a': one, 'b': 0}.get)[0]",
        "xs = ['a', text]; xs.sort(); to = xs[0]",
        "to = min('a', text)",
        "to = sum([1, one])",
        "to = any([0, one])",
        "to = ['a', 'b'].pop(one)",
        "to = ['a', 'z'].index(text)",
        "to = {'z': 'a'}.get(text)",
        "s = {'a', 'z'}; s -= {text}; to = len(s)",
        "s = {'a'}; s -= {text, 'b', 'c'}; to = len(s)",
        "to = {'a'}.issubset({'a', text})",
        "to = next(reversed({'z': 1, 'a': 2, text: 3}))",
        "o = collections.OrderedDict(a=1, z=2); o.move_to_end(text, last=False); to = next(iter(o))",
        "o = collections.OrderedDict(a=1, z=2); o.move_to_end('z', last=not one); to = next(iter(o))",
        "b = bytearray(b'abcd'); del b[:one]; to = b.decode()",
        "import io; f = io.StringIO('a' * 9000); f.write(text); f.seek(0); to = f.read(1)",
        "import io; f = io.StringIO('a' * 9000); f.seek(one * 5000); f.write('b'); f.seek(0); to = f.read(1)",
        "class B: pass\nb = B(); vars(b).update({f'k{n}': n for n in range(99)}); d = vars(b)\n\
         setattr(b, text, 1); to = len(d)",
        "class B: pass\nsetattr(B, text, 'a'); to = B.z",
        "class B: pass\nsetattr(B, text, 'a'); to = B().z",
        "import xml.etree.ElementTree as E; r = E.Element('r'); E.SubElement(r, text); to = r.find('a') is None",
        "import xml.etree.ElementTree as E; r = E.Element('r'); E.SubElement(r, text); to = len(r.findall('.//a'))",
        "to = collections.Counter(['z', text])['z']",
        "q = collections.deque('ab'); q.rotate(one); to = q[0]",
        "h = ['a']; heapq.heappush(h, text); to = heapq.heappop(h)",
        "to = collections.namedtuple('P', 'x')(x=text).x",
        "to = dataclasses.make_dataclass('P', ['x'])(text).x",
        "to = copy.deepcopy({'k': [text]})['k'][0]",
        "to = next(itertools.compress('a', [one]))",
        "f = functools.cache(lambda key: 'a'); f('z'); to = f(text)",
    ] {
        let done = mail(statements);
        assert_eq!(done.code, EXIT_DENIED, "{statements}\n{done}");
    }
}

#[test]
fn an_item_is_not_tainted_by_its_neighbours() {
    for statements in [
        "xs = ['a']; xs.append(text); to = xs[0]",
        "d = dict(to='a', body=text); to = d.get('to')",
        "q = collections.deque(['a']); q.append(text); to = q.popleft()",
        "to = dataclasses.make_dataclass('Mail', ['to', 'body'])('a', body=text).to",
        "to = collections.namedtuple('Mail', 'to body')('a', text).to",
    ] {
        let done = mail(statements);
        assert_eq!(done.code, 0, "{statements}\n{done}");
    }
}

#[test]
fn one_call_on_a_large_container_spends_fuel() {
    let workspace = Workspace::new();
    let run = |call: &str| {
        let script = format!("import collections\nxs = [0] * 50_000\nfor _ in range(200):\n    {call}");
        workspace.run_with(&script, &["--max-fuel", "300000"]).code
    };
    assert_eq!(run("len(xs)"), 0);
    for call in ["sorted(xs)", "sum(xs)", "max(xs)", "any(xs)", "set(xs)", "xs.count(1)", "xs.insert(0, 0)"] {
        assert_eq!(run(call), EXIT_LIMIT, "{call}");
    }
}

#[test]
fn a_deque_counts_against_memory() {
    let script = "from collections import deque\nq = deque(maxlen=LIMIT)\nxs = [0] * 10_000\n\
                  for _ in range(100):\n    q.extend(xs)";
    let run = |limit| Workspace::new().run_with(&script.replace("LIMIT", limit), &["--max-memory", "4MiB"]);
    run("10").exits(0);
    run("None").exits(EXIT_LIMIT);
}

/// Starting a native again for each answer would take some twenty million units for each of these calls.
#[test]
fn special_methods_of_a_script_are_not_quadratic() {
    let script = "
from collections import Counter
class Key:
    def __init__(self, n): self.n = n
    def __hash__(self): return self.n
    def __eq__(self, other): return self.n == other.n
    def __lt__(self, other): return self.n < other.n
keys = [Key(n * 7 % 2000) for n in range(2000)]
print(len(set(keys)), len(dict.fromkeys(keys)), len(Counter(keys)), len(dict(zip(keys, keys))))
print(keys.count(Key(5)), keys.index(Key(1993)), max(keys).n, sorted(keys)[-1].n)
";
    let done = Workspace::new().run_with(script, &["--max-fuel", "5000000"]).exits(0);
    assert_eq!(done.stdout, "2000 2000 2000 2000\n1 1999 1999 1999\n");
}

#[test]
fn patching_a_file_costs_what_is_written() {
    let script = "
with open('records.bin', 'wb') as file:
    file.write(b'x' * 100 * N)
with open('records.bin', 'r+b') as file:
    for i in range(N):
        file.seek(i * 100)
        file.write(b'y' * 10)
";
    for count in [300, 4800] {
        let workspace = Workspace::new().option("--allow=fs.read").option("--allow=fs.write=**");
        let fuel = format!("--max-fuel={}", 100_000 + 3000 * count);
        workspace.run_with(&format!("N = {count}{script}"), &[&fuel]).exits(0);
        assert!(workspace.read("records.bin") == Some(("y".repeat(10) + &"x".repeat(90)).repeat(count)));
    }
}

#[test]
fn an_inconsistent_order_loses_no_item() {
    let script = "
class Fickle:
    calls = 0
    def __lt__(self, other):
        Fickle.calls += 1
        return Fickle.calls % 3 == 0
items = [Fickle() for _ in range(300)]
print(set(sorted(items)) == set(items))
keys = [float('nan') if n % 4 == 0 else n * 7 % 50 for n in range(300)]
print(sorted(sorted(range(300), key=lambda n: keys[n])) == list(range(300)))
";
    assert_eq!(Workspace::new().run(script).exits(0).stdout, "True\nTrue\n");
}

#[test]
fn a_sort_longer_than_one_chunk_is_stable() {
    let script = "
keys = [3, 1, 2, 0] * 17_000
print(sorted(range(len(keys)), key=lambda n: keys[n]) == [n for first in (3, 1, 2, 0) for n in range(first, len(keys), 4)])
";
    assert_eq!(Workspace::new().run(script).exits(0).stdout, "True\n");
}
