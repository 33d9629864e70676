//! The lexer, the parser and the compiler.

mod bounds;
mod errors;
mod sources;

use std::fmt::Write;

use insta::assert_snapshot;
use tidegate::Limits;
use tidegate_grammar::{Arena, parse, tokenize};
use tidegate_vm::{compiler, prelude};

fn bytecode(source: &str) -> String {
    compiler::disassemble(&compiler::compile(source, &Limits::default()).unwrap())
}

#[test]
fn tokens() {
    let source =
        "match x:\n  case [1, y] if y is not None:  # note\n    match = f'{y = !r:>{w}}{{' b'' \\\n 1.5e3\n";
    let mut listing = String::new();
    for token in tokenize(source, 10).unwrap() {
        writeln!(listing, "{:?} {:?}", token.kind, token.span.text(source)).unwrap();
    }
    assert_snapshot!(listing);
}

#[test]
fn tree() {
    let source = "x = -a ** 2 + b * c\nwith (p as q, r): f(*s, k=t[1:])\n";
    let arena = Arena::new();
    let dump = format!("{:#?}", parse(source, &arena, 10).unwrap());
    let is_noise = |line: &&str| {
        let line = line.trim_start();
        ["span:", "outer:", "start:", "end:", "}", ")", "]"].iter().any(|start| line.starts_with(start))
    };
    assert_snapshot!(
        dump.lines().filter(|line| !is_noise(line)).collect::<Vec<_>>().join("\n").replace("    ", " ")
    );
}

#[test]
fn locals_are_used_in_place() {
    assert_snapshot!(bytecode(
        "def f(n, limit=2 ** 10):
    a, b = 0, 1
    while 0 < n <= limit:
        a, b = b, a + b
        n -= 1
    if n:
        late = a
    return [x * late for x in (a, b) if x not in [1, 2]]
"
    ));
}

#[test]
fn cleanup_is_written_once() {
    assert_snapshot!(bytecode(
        "def f(items):
    for item in items:
        try:
            if item: return item
        except KeyError as error:
            continue
        finally:
            print(lambda: item)
"
    ));
}

#[test]
fn the_prelude_tracks_what_decided_its_branches() {
    let source = "def f(a, out):\n    out.append(0)\n    if a:\n        out[0] = 1\n    return 2\n";
    assert_snapshot!(compiler::disassemble(&compiler::compile_prelude("example", source).unwrap()));
}

#[test]
fn the_whole_prelude_compiles() {
    for (name, source) in prelude::MODULES {
        if let Err(error) = compiler::compile_prelude(name, source) {
            panic!("{name}: {error}");
        }
    }
}

#[test]
fn unfinished_input_is_told_from_wrong_input() {
    for source in ["if x:", "f(1,", "x = '''a\nb", "@decorator", "match x:", "def f():\n  for a in b:"] {
        assert!(compiler::is_unfinished(source), "{source}");
    }
    for source in ["", "x = 1", "x = )", "x = 'a", "if x:\n  pass", "1 +", "if x:\npass"] {
        assert!(!compiler::is_unfinished(source), "{source}");
    }
}
