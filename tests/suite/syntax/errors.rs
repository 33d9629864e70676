//! What a model reads when its script does not compile.

use insta::assert_snapshot;
use tidegate::Limits;
use tidegate_vm::compiler::compile;

use crate::support::Workspace;

fn rendered(sources: &[&str]) -> String {
    let render = |source: &&str| match compile(source, &Limits::default()) {
        Ok(_) => panic!("this compiles: {source}"),
        Err(error) => error.to_string(),
    };
    sources.iter().map(render).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn slips() {
    assert_snapshot!(rendered(&[
        "if x > 1\n    pass",
        "if x = 1:\n    pass",
        "def f():\nreturn 1",
        "x = 1\n  y = 2",
        "if x:\n        a\n\tb",
        "x = [1,\n     2",
        "x = (1]",
        "f(a b)",
        "x = 'abc",
        "x = \u{201c}abc\u{201d}",
        "x = '\u{1b}[2J' 1",
        "f'{x'",
        "f'{}'",
        "x = 'C:\\Users'",
        "x = 007",
        "send(from='me')",
        "f(a=1, a=2)",
        "f() = 1",
        "def f(a=1, b): pass",
        "match x:\n  case A: pass\n  case B: pass",
    ]));
}

#[test]
fn misplaced_statements() {
    assert_snapshot!(rendered(&[
        "return 1",
        "for x in y:\n  def f(): break",
        "def f(): await g()",
        "def f():\n  nonlocal x",
        "def f():\n  x = 1\n  global x",
        "[(x := 1) for x in y]",
        "x = *y",
        "try: pass\nexcept* A: pass\nexcept B: pass",
        "for x in y:\n  try: pass\n  except* A: break",
        "def f(): super().g()",
    ]));
}

#[test]
fn what_is_left_out() {
    assert_snapshot!(rendered(&[
        "z = 1j",
        "class A(metaclass=M): pass",
        "from . import x",
        "print 'hello'",
        "const x = 1",
        "a && b",
        "!pip install x",
    ]));
}

#[test]
fn imports_that_cannot_succeed() {
    assert_snapshot!(rendered(&[
        "import pandas as pd",
        "def f():\n  import yaml",
        "from dateutil.parser import parse",
        "import colections",
        "from textwrap import dedant",
        "from itertools import reduce",
    ]));
}

#[test]
fn a_bad_import_fails_before_any_effect() {
    let workspace = Workspace::new().policy("[[allow]]\ncapability = 'fs.write'");
    for module in ["numpy", "_host", "_files"] {
        let done = workspace.run(&format!("write_file('a', 'x')\nimport {module}")).exits(1);
        assert!(done.stderr.contains(&format!("No module named '{module}'")), "{}", done.stderr);
        assert_eq!(workspace.read("a"), None);
    }
}

#[test]
fn a_guarded_import_raises_as_usual() {
    let script = "
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    import numpy
try:
    import yaml
except ImportError:
    print('no yaml')
try:
    import tomllib
except ImportError:
    import tomli as tomllib
";
    assert_eq!(Workspace::new().run(script).exits(0).stdout, "no yaml\n");
}
