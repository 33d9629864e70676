//! `tidegate mcp`, in a build without it.

use crate::arguments::{LimitOptions, Shared};
use crate::failure::{Exit, Failure};
use crate::upstream::ABSENT;

pub fn serve(_: &Shared, _: Vec<String>, _: &LimitOptions) -> Exit {
    Err(Failure::usage(ABSENT))
}
