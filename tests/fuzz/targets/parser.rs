//! Any text is parsed or refused, and a refusal points inside the text.

#![no_main]

use tidegate_grammar::{Arena, clean, parse};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let source = clean(source);
    if let Err(error) = parse(&source, &Arena::new(), 50) {
        assert!(source.get(error.span.start as usize..error.span.end as usize).is_some(), "{error:?}");
    }
});
