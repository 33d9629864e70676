//! JSON from a tool or `--input` is refused, or is written out and read again as the same data.

#![no_main]

use tidegate::internal::{read_json, write_json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(data) = read_json(text) {
        let written = write_json(&data).expect("what was JSON can be written as JSON");
        assert!(read_json(&written).is_ok_and(|again| again == data), "{written}");
    }
});
