//! Compares Tidegate with CPython on the cases that `tests/differential` generates.
//!
//! `TIDEGATE_DIFFERENTIAL_ROUNDS` asks for more rounds than one, each with its own seed.

use std::path::Path;
use std::process::Command;

use crate::support::{binary, repository};

const CASES: usize = 1500;

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn python(script: &Path) -> Command {
    let mut command = Command::new("python3");
    command.args(["-B", "-X", "utf8", "-W", "ignore"]).arg(script);
    command
}

fn agrees_on(topic: &str) {
    let rounds = std::env::var("TIDEGATE_DIFFERENTIAL_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let (generator, path) =
        (repository().join("tests/differential/generate.py"), folder.path().join("cases.py"));
    for seed in 0..rounds {
        let script = output(python(&generator).args([topic, &seed.to_string(), &CASES.to_string()]));
        std::fs::write(&path, &script).unwrap();
        let expected = output(&mut python(&path));
        let actual = output(Command::new(binary()).arg("run").arg(&path).current_dir(&folder));
        assert_eq!((expected.lines().count(), actual.lines().count()), (CASES, CASES));
        let differences: Vec<String> = (script.lines().filter(|line| line.starts_with("check(")))
            .zip(expected.lines().zip(actual.lines()))
            .filter(|(_, (expected, actual))| expected != actual)
            .map(|(case, (expected, actual))| format!("{case}\n   CPython: {expected}\n  Tidegate: {actual}"))
            .collect();
        let shown = differences[..differences.len().min(20)].join("\n");
        assert!(differences.is_empty(), "{} differences with seed {seed}:\n{shown}", differences.len());
    }
}

macro_rules! topics {
    ($($topic:ident,)*) => {$(
        #[test]
        fn $topic() {
            agrees_on(stringify!($topic));
        }
    )*};
}

topics! {
    arithmetic,
    dates,
    decimals,
    documents,
    formatting,
    patterns,
    programs,
    strings,
}
