//! What `repr`, `format` and f-strings need to write builtin values as text.

pub mod buffer;
pub mod characters;
pub mod float;
pub mod format;
pub mod quote;
pub mod spec;
