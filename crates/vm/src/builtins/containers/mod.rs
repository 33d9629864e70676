//! Lists, tuples, dicts, sets, ranges and deques, and the builtins that sort and fold them.
//!
//! Plain code reads containers in place. Where that meets a script's `__eq__`, `__hash__` or `__lt__`, the
//! native's task does the job, one item at a time.

mod bisect;
mod contents;
mod deque;
mod dict;
mod fold;
mod list;
mod order;
mod priority;
mod range;
mod record;
mod search;
mod set;
mod sort;

use super::Native;

pub(super) const TABLES: &[&[Native]] = &[
    bisect::NATIVES,
    deque::NATIVES,
    dict::NATIVES,
    fold::NATIVES,
    list::NATIVES,
    priority::NATIVES,
    range::NATIVES,
    record::NATIVES,
    search::NATIVES,
    set::NATIVES,
    sort::NATIVES,
];
