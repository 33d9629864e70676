//! Dates, times, durations and zones. The local zone is UTC, and the clock is the gate's.

mod civil;
mod date;
mod datetime;
mod delta;
mod iso;
mod strftime;
mod strptime;
mod text;
mod time_of_day;
mod zone;

use super::Native;

pub(super) const TABLES: &[&[Native]] =
    &[date::NATIVES, datetime::NATIVES, delta::NATIVES, text::NATIVES, time_of_day::NATIVES, zone::NATIVES];

/// The prelude module that these natives hand over to.
const PROTOCOLS: &str = "_time_protocols";
