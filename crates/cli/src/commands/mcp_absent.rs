//! `tidegate mcp`, in a build without it.

use crate::arguments::{LimitOptions, SessionOptions, Shared};
use crate::failure::{Exit, Failure};
use crate::upstream::ABSENT;

pub fn serve(_: &Shared, _: Vec<String>, _: &SessionOptions, _: &LimitOptions) -> Exit {
    Err(Failure::usage(ABSENT))
}
