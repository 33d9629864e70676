//! The process's one exporter of spans, if the `OTEL_*` variables ask for one.

use std::sync::OnceLock;

use tidegate::{RunOptions, RuntimeBuilder, Telemetry};

use crate::terminal;

static TELEMETRY: OnceLock<Option<Telemetry>> = OnceLock::new();

/// Other programs read the same variables, so settings that can't be met here are a warning and stop nothing.
pub fn apply(builder: RuntimeBuilder) -> RuntimeBuilder {
    let start = || {
        let telemetry = Telemetry::from_env().map_err(terminal::warning).ok()??;
        Some(telemetry.on_failure(|problem| terminal::warning(problem)))
    };
    TELEMETRY.get_or_init(start).iter().cloned().fold(builder, RuntimeBuilder::telemetry)
}

/// Puts a run under the span of whatever started the command.
pub fn under_caller(options: RunOptions) -> RunOptions {
    std::env::var("TRACEPARENT").into_iter().fold(options, RunOptions::trace_parent)
}

pub fn flush() {
    TELEMETRY.get().into_iter().flatten().for_each(Telemetry::flush);
}
