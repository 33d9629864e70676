//! Any text is read as a policy file or refused, and the refusal can be shown.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    std::hint::black_box(
        tidegate::Policy::from_toml(text).map_or_else(|error| error.to_string(), |policy| policy.digest()),
    );
});
