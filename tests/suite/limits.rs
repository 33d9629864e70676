//! No script takes its host down: each limit, and the scripts in `tests/runaway`, in this process on a small stack.
//!
//! A runaway script's first line says whether it must `stop`, must `finish`, or may do `either`. One named
//! `*.gen.py` prints the real script. They run under a fuel limit, so work that isn't metered shows as a hang.

use std::{fs, path::Path, thread, time::Duration};

use tidegate::{Limit, Limits, Policy, Report, Runtime, Status, Tool};

use crate::support::repository;

const MIB: usize = 1 << 20;

fn on_a_small_stack(test: impl FnOnce() + Send) {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(MIB / 2).spawn_scoped(scope, test).unwrap().join()
    })
    .unwrap();
}

fn runtime(workspace: &Path, adjust: impl FnOnce(&mut Limits)) -> Runtime {
    let mut limits = Limits::default();
    adjust(&mut limits);
    let policy = Policy::default().allow("tool.invoke=echo").unwrap().allow("fs.write").unwrap();
    let echo = Tool::new("echo", |_| Ok(1)).read_only();
    Runtime::builder().policy(policy).tool(echo).workspace(workspace).limits(limits).build().unwrap()
}

fn limit_of(report: &Report) -> Option<Limit> {
    report.error().and_then(|error| error.limit())
}

#[test]
fn each_limit_names_itself_cannot_be_caught_and_leaves_the_runtime_usable() {
    type Adjust = fn(&mut Limits);
    let nested = format!("{}{}", "[".repeat(30), "]".repeat(30));
    let cases: [(Limit, &str, Adjust, &str); 11] = [
        (Limit::Time, "time", |limits| limits.time = Duration::from_secs(1), "while True: pass"),
        (Limit::Memory, "memory", |limits| limits.memory = 8 * MIB, "x = 'x' * 10**7"),
        (Limit::Fuel, "fuel", |limits| limits.fuel = Some(10_000), "while True: pass"),
        (Limit::Calls, "calls", |limits| limits.calls = 3, "while True: echo()"),
        (Limit::Output, "output", |limits| limits.output = 100, "while True: print('x')"),
        (Limit::SourceSize, "source_size", |limits| limits.source_size = 200, &"pass; ".repeat(50)),
        (Limit::SourceNesting, "source_nesting", |limits| limits.source_nesting = 20, &nested),
        (Limit::IntegerBits, "integer_bits", |limits| limits.integer_bits = 100, "x = 2; x **= 200"),
        (Limit::ValueSize, "value_size", |limits| limits.value_size = 1000, "echo(value='x' * 2000)"),
        (
            Limit::DataNesting,
            "data_nesting",
            |limits| limits.data_nesting = 20,
            &format!("echo(value={nested})"),
        ),
        (Limit::Written, "written", |limits| limits.written = 10, "write_file('a', 'x' * 20)"),
    ];
    let workspace = tempfile::tempdir().unwrap();
    on_a_small_stack(|| {
        for (limit, name, adjust, statement) in cases {
            let runtime = runtime(workspace.path(), adjust);
            let script = format!(
                "try:\n  {statement}\nexcept BaseException:\n  print('ran')\nfinally:\n  print('ran')"
            );
            let report = runtime.run(script.as_str());
            assert_eq!(
                (report.status(), limit_of(&report)),
                (Status::Limit, Some(limit)),
                "{:?}",
                report.error()
            );
            assert!(report.error().unwrap().message().contains(name), "{:?}", report.error());
            assert!(!report.output().contains("ran"), "a handler ran after the {name} limit");
            assert_eq!(runtime.run("print(echo() + 1)").output(), "2\n", "after the {name} limit");
        }
    });
}

#[test]
fn what_grows_as_it_is_written_out_is_paid_for_as_it_grows() {
    let workspace = tempfile::tempdir().unwrap();
    let runtime = runtime(workspace.path(), |limits| (limits.memory, limits.value_size) = (8 * MIB, MIB));
    for (script, limit) in [
        ("x = repr(chr(0) * 2_000_000)", Some(Limit::Memory)),
        ("x = repr(bytes(2_000_000))", Some(Limit::Memory)),
        ("x = ascii(chr(200) * 1_500_000)", Some(Limit::Memory)),
        ("float(chr(0) * 3_000_000)", None),
        ("int(chr(0) * 3_000_000)", None),
        ("echo(value=1 << 50_000)", None),
        ("echo(value=[1 << 50_000] * 10)", Some(Limit::ValueSize)),
    ] {
        assert_eq!(limit_of(&runtime.run(script)), limit, "{script}");
    }
    let long = "s = 'é\\0\\'' * 9000\nprint(repr(s) == '\"' + 'é\\\\x00\\'' * 9000 + '\"', len(ascii(s)))";
    assert_eq!(runtime.run(long).output(), "True 81002\n");
}

#[test]
fn too_many_calls_deep_is_an_error_that_can_be_caught() {
    let workspace = tempfile::tempdir().unwrap();
    let script = "def down(n):\n  try:\n    return down(n + 1)\n  except RecursionError:\n    return n\nprint(down(1))";
    on_a_small_stack(|| {
        let report = runtime(workspace.path(), |limits| limits.call_depth = 50).run(script);
        let depth: usize = report.output().trim().parse().unwrap();
        assert!((48..=50).contains(&depth), "{depth}");
    });
}

/// What is wrong with how a runaway script ended, if anything is.
fn fault(expectation: &str, report: &Report) -> Option<String> {
    let finished = report.status() == Status::Completed && report.output().ends_with("done\n");
    let refusals = ["RecursionError", "MemoryError", "OverflowError", "ValueError", "SyntaxError"];
    let is_refusal =
        |kind: &str| refusals.contains(&kind) && (kind != "SyntaxError" || expectation == "either");
    let stopped =
        report.status() == Status::Limit || report.error().is_some_and(|error| is_refusal(error.kind()));
    let as_expected = match expectation {
        "stop" => stopped,
        "finish" => finished,
        "either" => stopped || finished,
        other => panic!("unknown expectation {other:?}"),
    };
    (!as_expected)
        .then(|| format!("expected {expectation}, got {} {:.300?}", report.status(), report.error()))
}

/// Runs the scripts whose position in the folder is `part` modulo `parts`, so that tests share them out.
fn contains_runaways(part: usize, parts: usize) {
    let folder = fs::read_dir(repository().join("tests/runaway")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(paths.len() > 100);
    let workspace = tempfile::tempdir().unwrap();
    let mut faults = Vec::new();
    for path in paths.iter().skip(part).step_by(parts) {
        let (name, mut source) =
            (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(path).unwrap());
        if name.ends_with(".gen.py") {
            let generator = runtime(workspace.path(), |limits| limits.output = 64 * MIB).run(source.as_str());
            assert_eq!(generator.status(), Status::Completed, "{name}: {:?}", generator.error());
            source = generator.output().into();
        }
        let expectation = source.lines().next().and_then(|line| line.strip_prefix("# expect: ")).unwrap();
        let runtime = runtime(workspace.path(), |limits| {
            (limits.memory, limits.calls, limits.source_size) = (64 * MIB, 200, MIB / 4);
            limits.fuel = (expectation != "finish").then_some(1_000_000);
        });
        // A stack overflow aborts the process, and this is then the only clue to which script it was.
        eprintln!("running {name}");
        on_a_small_stack(|| {
            faults.extend(fault(expectation, &runtime.run(source.as_str())).map(|f| format!("{name}: {f}")))
        });
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn half_of_the_runaway_scripts_are_contained() {
    contains_runaways(0, 2);
}

#[test]
fn the_other_runaway_scripts_are_contained() {
    contains_runaways(1, 2);
}
