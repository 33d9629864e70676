//! A format spec on the first line, and then a template for `%` and `str.format`.

#![no_main]

use std::sync::LazyLock;

use tidegate_fuzz::Probe;

static PROBE: LazyLock<Probe> = LazyLock::new(|| Probe::new(include_str!("format_spec.py")));

libfuzzer_sys::fuzz_target!(|input: &str| PROBE.run(input));
