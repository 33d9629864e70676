//! What the fuzz targets share: a runtime with small limits that grants nothing.
//!
//! libFuzzer aborts on any panic, before the runtime's backstop can turn it into a failed run.

use std::sync::LazyLock;

use tidegate::{DenyAll, Limits, RunOptions, Runtime, RuntimeBuilder, Script, Status};

fn builder() -> RuntimeBuilder {
    let mut limits = Limits::default();
    limits.fuel = Some(100_000);
    limits.memory = 8 << 20;
    Runtime::builder().policy(DenyAll).limits(limits)
}

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| builder().build().expect("a runtime"));

/// A script that takes two strings, `first` and `second`, and asserts something about them.
pub struct Probe(Script);

impl Probe {
    pub fn new(source: &str) -> Probe {
        Probe(RUNTIME.compile(source).expect("the probe compiles"))
    }

    /// Splits `input` at its first newline. The script must catch the errors that it expects.
    pub fn run(&self, input: &str) {
        let (first, second) = input.split_once('\n').unwrap_or((input, ""));
        let options = RunOptions::new().input("first", first).input("second", second);
        let report = RUNTIME.run_with(self.0.clone(), options);
        assert!(matches!(report.status(), Status::Completed | Status::Limit), "{:?}", report.error());
    }
}
