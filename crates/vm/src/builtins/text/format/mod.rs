//! Turning values into text: format specs, the two kinds of template, and the `repr` of floats and strings.

pub(super) mod fields;
pub(super) mod float;
pub(super) mod percent;
pub(super) mod quote;
pub(super) mod spec;
pub(super) mod value;
