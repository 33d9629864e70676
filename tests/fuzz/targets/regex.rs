//! A pattern on the first line, and then the text to search, which is also the template for `sub`.

#![no_main]

use std::sync::LazyLock;

use tidegate_fuzz::Probe;

static PROBE: LazyLock<Probe> = LazyLock::new(|| Probe::new(include_str!("regex.py")));

libfuzzer_sys::fuzz_target!(|input: &str| PROBE.run(input));
