//! `tidegate serve`, in a build without it.

use crate::arguments::{Serve, Shared};
use crate::failure::{Exit, Failure};
use crate::upstream::ABSENT;

pub fn dispatch(_: &Shared, _: &Serve) -> Exit {
    Err(Failure::usage(ABSENT))
}
