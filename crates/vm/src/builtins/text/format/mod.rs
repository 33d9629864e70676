//! The two kinds of template: `str.format` and the `%` operator.

pub(super) mod fields;
pub(super) mod percent;
