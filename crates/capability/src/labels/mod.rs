//! Where data came from.
//!
//! Inside a run, a value carries [`Labels`]: bits that the run's [`LabelTable`] explains. Outside, in files,
//! memory and journals, the same facts travel as a [`Provenance`], which means the same to every run.

mod bits;
mod labelled;
mod secret_files;
mod source;
mod table;

pub use bits::Labels;
pub use labelled::{Labelled, Mark};
pub use secret_files::{holds_private_key, is_secret_file};
pub use source::{Provenance, Source};
pub use table::{LabelSet, LabelTable};

/// The label of data that someone outside may have written.
pub const UNTRUSTED: &str = "untrusted";

/// The label of data that must not be shown or sent.
pub const SECRET: &str = "secret";

/// What is shown in place of a secret.
pub const REDACTED: &str = "[secret]";
