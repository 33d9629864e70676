//! Durations, sizes and counts, as the policy file and the command line spell them.

use std::time::Duration;

const TIME_UNITS: &[(&str, f64)] =
    &[("ms", 1e-3), ("s", 1.0), ("", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86400.0)];
const SIZE_UNITS: &[(&str, f64)] = &[
    ("", 1.0),
    ("B", 1.0),
    ("KiB", 1024.0),
    ("MiB", 1_048_576.0),
    ("GiB", 1_073_741_824.0),
    ("kB", 1e3),
    ("MB", 1e6),
    ("GB", 1e9),
];

/// A century: beyond any use, and safe to add to a clock.
const MOST_SECONDS: f64 = 100.0 * 365.0 * 86400.0;

/// Reads a duration such as `300ms`, `1.5s`, `10m`, `2h` or `30d`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let seconds = scaled(text, TIME_UNITS).map(|seconds| seconds.min(MOST_SECONDS));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("{text:?} is not a duration; write it like 300ms, 30s, 10m, 2h or 7d"))
}

/// Reads a number of bytes such as `512`, `64KiB`, `1.5GiB` or `10MB`.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let bytes = scaled(text, SIZE_UNITS).map(|bytes| bytes as u64);
    bytes.ok_or_else(|| format!("{text:?} is not a size; write it like 512KiB, 64MiB or 1GiB"))
}

/// Reads a whole number, which may hold `_`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let count = text.trim().replace('_', "").parse();
    count.map_err(|_| format!("{text:?} is not a whole number; write it like 10000"))
}

fn scaled(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim();
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let (_, factor) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.trim_start()))?;
    Some(number.parse::<f64>().ok()? * factor)
}
