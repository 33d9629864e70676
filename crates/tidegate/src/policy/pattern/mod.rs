//! What rules match: targets, URLs and arguments.

mod argument;
mod path;
mod target;
mod text;
mod url;

pub(super) use argument::{Alternative, ArgumentPattern, NamedSet, Number};
pub(crate) use target::KEYWORDS;
pub(super) use target::{Subject, TargetPattern, Targets};
pub(super) use text::{TextPattern, addresses};

/// Which way a pattern must err. One that grants matches only what it plainly says; one that
/// restricts also matches other spellings of it, and whatever it can't evaluate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Grants,
    Restricts,
}
