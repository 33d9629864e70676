//! Any source gives the `ast` module a tree or an error.

#![no_main]

use std::sync::LazyLock;

use tidegate_fuzz::Probe;

static PROBE: LazyLock<Probe> = LazyLock::new(|| Probe::new(include_str!("syntax_tree.py")));

libfuzzer_sys::fuzz_target!(|input: &[u8]| PROBE.run_on_bytes(input));
