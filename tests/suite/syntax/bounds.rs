//! No source overflows a small stack or panics, and long ones of ordinary shapes work.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tidegate::{Limit, Limits, RunOptions, Runtime, Status};

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 * 1024).spawn(work).unwrap().join().unwrap();
}

fn nested_blocks(header: &str, footer: &str, depth: usize) -> String {
    let lines = |text: &str, level: usize| {
        text.lines().map(|line| format!("{}{line}\n", " ".repeat(level))).collect::<String>()
    };
    let opening: String = (0..depth).map(|level| lines(header, level)).collect();
    let closing: String = (0..depth).rev().map(|level| lines(footer, level)).collect();
    opening + &lines("open('a')", depth) + &closing
}

/// One source for each way of nesting.
fn nests(depth: usize) -> Vec<String> {
    let expressions = [
        ("[", "]"),
        ("{1: ", "}"),
        ("f(", ")"),
        ("f(*", ")"),
        ("f(k=1, **", ")"),
        ("x[1:", ":2]"),
        ("(1 + ", ")"),
        ("(x < ", ")"),
        ("(x or ", ")"),
        ("[x for x in ", "]"),
        ("(", " for x in x)"),
        ("[", " for x in x]"),
        ("-", ""),
        ("not ", ""),
        ("2 ** ", ""),
        ("lambda: ", ""),
        ("1 if x else ", ""),
        ("", ".a"),
        ("", ".a()"),
        ("", "[0]"),
        ("", "()"),
    ];
    let blocks = [
        ("if x:", ""),
        ("while x:", ""),
        ("for x in x:", ""),
        ("with x:", ""),
        ("def f():", ""),
        ("class A:", ""),
        ("try:", "except x as e: pass\nfinally: pass"),
        ("try: pass\nfinally:", ""),
        ("try: x\nexcept x as e:", ""),
    ];
    let wrap =
        |(open, close): (&str, &str)| format!("{}open('a'){}", open.repeat(depth), close.repeat(depth));
    let others = [
        format!("{}x{} = 1", "[".repeat(depth), "]".repeat(depth)),
        format!("[1 {}]", "for x in x ".repeat(depth)),
        format!("with {}x: pass", "x, ".repeat(depth)),
        format!("{}1{}", "f'{".repeat(depth), "}'".repeat(depth)),
        format!("match x:\n case {}x{}: pass", "[".repeat(depth), "]".repeat(depth)),
    ];
    let blocks = blocks.map(|(header, footer)| nested_blocks(header, footer, depth));
    expressions.map(wrap).into_iter().chain(blocks).chain(others).collect()
}

#[test]
fn nesting_fits_a_small_stack_whatever_the_limit() {
    on_a_small_stack(|| {
        let mut limits = Limits::default();
        limits.source_nesting = usize::MAX;
        let runtime = Runtime::builder().limits(limits).build().unwrap();
        for source in [11, 23, 49, 65, 98, 196].into_iter().flat_map(nests) {
            let check = runtime.check(&source, &RunOptions::new());
            assert_ne!(check.error().map(|error| error.kind()), Some("InternalError"), "{source}");
        }
        for source in nests(1000) {
            assert!(runtime.compile(&source).is_err(), "{source:.80}");
        }
    });
}

#[test]
fn nesting_and_size_are_limits() {
    let mut limits = Limits::default();
    (limits.source_nesting, limits.source_size) = (3, 100);
    let runtime = Runtime::builder().limits(limits).build().unwrap();
    assert_eq!(runtime.run("[[[1]]]").status(), Status::Completed);
    for (source, limit) in [
        ("[[[[1]]]]", Limit::SourceNesting),
        ("--------x", Limit::SourceNesting),
        (&"1;".repeat(51), Limit::SourceSize),
    ] {
        let report = runtime.run(source);
        assert_eq!(
            (report.status(), report.error().unwrap().limit()),
            (Status::Limit, Some(limit)),
            "{source}"
        );
    }
}

#[test]
fn a_source_within_its_size_cannot_make_unbounded_code() {
    let runtime = Runtime::builder().build().unwrap();
    for source in ["-".repeat(500_000), format!("with {}a: a\n", "a, ".repeat(40)).repeat(600)] {
        assert_eq!(runtime.compile(&source).err().and_then(|error| error.limit()), Some(Limit::SourceSize));
    }
}

#[test]
fn long_chains_and_displays_work() {
    on_a_small_stack(|| {
        let each = |count, part: &dyn Fn(usize) -> String| (0..count).map(part).collect::<String>();
        let runtime = Runtime::builder().build().unwrap();
        for (source, expected) in [
            (format!("a{}", "+a".repeat(2999)), 3000),
            (format!("{}a", "a - 1 or ".repeat(1000)), 1),
            (format!("int({}a)", "a + 0 <= ".repeat(1000)), 1),
            (format!("len(' a '{})", ".strip()".repeat(150)), 1),
            (format!("if 0: pass\n{}y", each(1000, &|n| format!("elif a * 999 == {n}: y = {n}\n"))), 999),
            (format!("sum([{}])", each(1000, &|n| format!("a * {n}, "))), 499_500),
            (format!("len({{{}}})", each(1000, &|n| format!("{n}: [a], "))), 1000),
            (format!("max({})", each(1000, &|n| format!("a * {n}, "))), 999),
            (format!("len(dict({}))", each(300, &|n| format!("k{n}=a + 1, "))), 300),
            (format!("len(f'{}')", "{a + 1}-".repeat(500)), 1000),
            (format!("class A:\n{}A.m499", each(500, &|n| format!(" m{n} = {n}\n"))), 499),
        ] {
            let report = runtime.run(format!("a = 1\n{source}").as_str());
            assert_eq!(report.value().as_i64(), Some(expected), "{source:.60}: {:?}", report.error());
        }
    });
}

const FRAGMENTS: &[&str] = &[
    "x",
    "é",
    "1",
    "0x",
    "1e",
    "1.",
    "_",
    " ",
    "\n",
    "\n ",
    "\t",
    "\r",
    "\x0c",
    "\\",
    "'",
    "\"",
    "'''",
    "f'",
    "rf\"",
    "b'",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    ":",
    ",",
    ";",
    "=",
    "!",
    "!r",
    "*",
    "**",
    ".",
    "#",
    "```",
    "\\N{",
    "\\u",
    "\\x",
    "\u{feff}",
    "\u{301}",
    "\u{1f30a}",
    "if ",
    "else ",
    "for ",
    " in ",
    "not ",
    " is ",
    "lambda",
    "match ",
    "case ",
    "type ",
    " as ",
    "def ",
    "import ",
    "yield ",
    "await ",
    "@",
];

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_compiles_or_is_explained(parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..10)) {
        let source = parts.concat();
        if let Err(error) = tidegate_vm::compiler::compile(&source, &Limits::default()) {
            prop_assert!(error.to_string().starts_with(error.type_name()));
            prop_assert!(error.line() as usize <= source.split(['\n', '\r']).count());
        }
    }
}
