//! Any bytes are unpacked or refused, and come back whole from being packed.

#![no_main]

use std::sync::LazyLock;

use tidegate_fuzz::Probe;

static PROBE: LazyLock<Probe> = LazyLock::new(|| Probe::new(include_str!("archives.py")));

libfuzzer_sys::fuzz_target!(|input: &[u8]| PROBE.run_on_bytes(input));
