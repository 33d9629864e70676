//! `map`, `filter`, `zip`, `enumerate` and `itertools`: iterators that draw on other iterators.
//!
//! Each is a closure that gives one item. [`Turn`](crate::engine::Turn) has the rules that it must keep.

mod combining;
mod grouping;
mod mapping;
mod selections;
mod thinning;

use super::Native;

pub(super) const TABLES: &[&[Native]] =
    &[combining::NATIVES, grouping::NATIVES, mapping::NATIVES, selections::NATIVES, thinning::NATIVES];
