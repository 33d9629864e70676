//! What the fuzz targets share: a runtime with small limits that grants nothing.
//!
//! libFuzzer aborts on any panic, before the runtime's backstop can turn it into a failed run.

use std::sync::LazyLock;

use tidegate::{Data, DenyAll, Limits, RunOptions, Runtime, RuntimeBuilder, Script, Status};

fn builder() -> RuntimeBuilder {
    let mut limits = Limits::default();
    limits.fuel = Some(1_000_000);
    limits.memory = 8 << 20;
    Runtime::builder().policy(DenyAll).limits(limits)
}

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| builder().build().expect("a runtime"));

/// A script that is given the fuzzer's input, and asserts something about it.
pub struct Probe(Script);

impl Probe {
    pub fn new(source: &str) -> Probe {
        Probe(RUNTIME.compile(source).expect("the probe compiles"))
    }

    /// Splits `input` at its first newline, into `first` and `second`. The script must catch the errors that it expects.
    pub fn run(&self, input: &str) {
        let (first, second) = input.split_once('\n').unwrap_or((input, ""));
        self.finish(RunOptions::new().input("first", first).input("second", second));
    }

    /// Gives the script all of `input` as the bytes `data`.
    pub fn run_on_bytes(&self, input: &[u8]) {
        self.finish(RunOptions::new().input("data", Data::Bytes(input.into())));
    }

    fn finish(&self, options: RunOptions) {
        let report = RUNTIME.run_with(self.0.clone(), options);
        assert!(matches!(report.status(), Status::Completed | Status::Limit), "{:?}", report.error());
    }
}
