//! Any text is compiled and run within the limits, and its error can be shown.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| {
    let report = tidegate_fuzz::RUNTIME.run(source);
    std::hint::black_box(report.error().map(ToString::to_string));
});
