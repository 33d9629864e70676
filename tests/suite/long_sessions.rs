//! A session lives on after any limit, and what its old entries leave behind does not fill it.

use std::time::Duration;

use tidegate::{Limit, Limits, Policy, RunOptions, Runtime, Session, Status, Tool};

const MIB: usize = 1 << 20;

fn session(workspace: &std::path::Path, memory: usize) -> Session {
    let mut limits = Limits::default();
    limits.memory = memory;
    let policy = Policy::default().allow("tool.invoke").unwrap().allow("fs.write").unwrap();
    let echo = Tool::new("echo", |_| Ok(1)).read_only();
    let runtime = Runtime::builder().policy(policy).tool(echo).workspace(workspace).limits(limits);
    runtime.build().unwrap().session().for_person()
}

#[track_caller]
fn printed(session: &mut Session, script: &str) -> String {
    let report = session.run(script);
    assert_eq!(report.status(), Status::Completed, "{script:.200}: {:?}", report.error());
    report.output().trim_end().to_owned()
}

#[track_caller]
fn stopped(session: &mut Session, script: &str) -> Option<Limit> {
    session.run(script).error().and_then(|error| error.limit())
}

#[test]
fn what_filled_the_memory_can_be_looked_at_and_dropped() {
    let folder = tempfile::tempdir().unwrap();
    for fill in [
        "rows = []\nwhile True: rows.append({'id': 1})",
        "rows = ()\nwhile True: rows = (rows,)",
        "rows = {}\nwhile True: rows[str(len(rows))] = 'x' * 1000",
        "rows = [1]\ndef down(held): down([0] * 10**4)\ndown(0)",
        "rows = [1]\nfor n in range(10**9): hasattr(rows, f'name{n}')",
        "import asyncio\nrows = [1]\nasync def hold():\n  held = [0] * 10**4\n  await asyncio.Future()\nasync def main():\n  while True:\n    asyncio.create_task(hold())\n    await asyncio.sleep(0)\nasyncio.run(main())",
    ] {
        let mut session = session(folder.path(), 4 * MIB);
        printed(&mut session, "kept = 'alive'");
        assert_eq!(stopped(&mut session, fill), Some(Limit::Memory), "{fill}");
        assert_eq!(printed(&mut session, "print(len(rows) > 0)"), "True", "{fill}");
        printed(&mut session, "del rows");
        assert_eq!(printed(&mut session, "print(kept, len('x' * 3_000_000))"), "alive 3000000", "{fill}");
    }
}

#[test]
fn the_room_after_a_memory_limit_does_not_add_up() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session(folder.path(), MIB);
    printed(&mut session, "rows, count = None, 0");
    let grow = "while True:\n  rows = (rows, 'x' * 1000)\n  count += 1";
    for _ in 0..150 {
        assert_eq!(stopped(&mut session, grow), Some(Limit::Memory));
    }
    printed(&mut session, "del rows");
    let held: usize = printed(&mut session, "print(count * 1000)").parse().unwrap();
    assert!((MIB / 2..MIB * 3 / 2).contains(&held), "{held}");
}

#[test]
fn no_limit_leaves_the_library_half_way_through_a_block() {
    type Adjust = fn(&mut Limits);
    let cases: [(Limit, Adjust, &str); 9] = [
        (Limit::Time, |limits| limits.time = Duration::from_secs(1), "while True: pass"),
        (Limit::Fuel, |limits| limits.fuel = Some(200_000), "while True: pass"),
        (Limit::Memory, |_| (), "while True: print('x' * 10**5 + str(id([])))"),
        (Limit::Calls, |limits| limits.calls = 5, "while True: echo()"),
        (Limit::Output, |limits| limits.output = 0, "sys.__stdout__.write('x')"),
        (Limit::IntegerBits, |_| (), "1 << 10**8"),
        (Limit::ValueSize, |limits| limits.value_size = 1000, "echo(value='x' * 2000)"),
        (Limit::DataNesting, |limits| limits.data_nesting = 2, "echo(value=[[[[1]]]])"),
        (Limit::Written, |limits| limits.written = 10, "write_file('b', 'x' * 20)"),
    ];
    for (limit, adjust, statement) in cases {
        let folder = tempfile::tempdir().unwrap();
        let mut session = session(folder.path(), 16 * MIB);
        printed(&mut session, "import contextlib, dataclasses, decimal, io, sys, warnings\nstuck = True");
        let script = format!(
            "@dataclasses.dataclass\nclass Box:\n  inner: object\nclass Stuck:\n  def __repr__(self):\n    if stuck:\n      {statement}\n    return 'free'\nbox = Box(Stuck())\n\
             with contextlib.redirect_stdout(io.StringIO()), decimal.localcontext(prec=2), warnings.catch_warnings(action='error'):\n  repr(box)"
        );
        let mut limits = Limits::default();
        limits.memory = 16 * MIB;
        adjust(&mut limits);
        let report = session.run_with(script, RunOptions::new().limits(limits));
        assert_eq!(report.error().and_then(|error| error.limit()), Some(limit), "{:?}", report.error());
        let after = "stuck = False\nwarnings.warn('no error')\nprint(box, decimal.Decimal(100) / 8)";
        assert!(printed(&mut session, after).ends_with("Box(inner=free) 12.5"), "{limit:?}");
    }
}

#[test]
fn a_later_entry_does_not_send_half_a_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a"), "whole").unwrap();
    let mut session = session(folder.path(), 16 * MIB);
    let script = "with open('a', 'w') as file:\n  file.write('half')\n  1 << 10**8";
    assert_eq!(stopped(&mut session, script), Some(Limit::IntegerBits));
    assert_eq!(printed(&mut session, "write_file('b', '')\nprint(file.closed)"), "True");
    assert_eq!(std::fs::read_to_string(folder.path().join("a")).unwrap(), "whole");
}

#[test]
fn old_entries_are_dropped_and_what_they_made_goes_on_working() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session(folder.path(), 2 * MIB);
    let filler = |n: usize| format!("text = '{n}{}'\ndef current(local_{n}): return {n}", "x".repeat(20_000));
    printed(&mut session, &filler(0));
    printed(
        &mut session,
        "def count():\n  n = 0\n  while True:\n    n += 1\n    yield n\nnumbers = count()\ndel count",
    );
    printed(
        &mut session,
        "import dataclasses, json\n@dataclasses.dataclass\nclass Point:\n  x: int\n  def twice(self, by=2): return [self.x * by, 'times']",
    );
    printed(
        &mut session,
        "point = Point(2)\nsetattr(point, 'made' + '_up', 5)\ndef late(): return defined_later",
    );
    printed(&mut session, "try:\n  {}['the old line']\nexcept KeyError as error:\n  saved = error");
    for n in 1..400 {
        printed(&mut session, &filler(n));
        let shown = printed(&mut session, "print(next(numbers), current(0), json.dumps(point.twice()))");
        assert_eq!(shown, format!("{n} {n} [4, \"times\"]"));
    }
    let shown = printed(&mut session, "defined_later = 1\nprint(vars(point), Point(3), late())");
    assert_eq!(shown, "{'x': 2, 'made_up': 5} Point(x=3) 1");
    assert!(session.run("raise saved").error().unwrap().to_string().contains("{}['the old line']"));
}

/// Addresses show where the collector has put things, so they differ if it runs at other moments.
#[test]
fn the_same_entries_give_the_same_heap() {
    let folder = tempfile::tempdir().unwrap();
    let addresses = || {
        let mut session = session(folder.path(), MIB);
        let entry =
            |n| format!("def f{}(): return '{}'\nprint(id([]), id(lambda: 0))", n % 7, "x".repeat(9000));
        (0..100).map(|n| printed(&mut session, &entry(n))).collect::<Vec<_>>()
    };
    assert_eq!(addresses(), addresses());
}
