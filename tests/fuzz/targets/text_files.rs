//! Any bytes are decoded in each encoding, and read as CSV that can be written and read again.

#![no_main]

use std::sync::LazyLock;

use tidegate_fuzz::Probe;

static PROBE: LazyLock<Probe> = LazyLock::new(|| Probe::new(include_str!("text_files.py")));

libfuzzer_sys::fuzz_target!(|input: &[u8]| PROBE.run_on_bytes(input));
