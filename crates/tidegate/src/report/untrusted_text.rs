//! Whether a model reads untrusted text.

/// What [`Report::render`](crate::Report::render) does with untrusted text. In a policy file it is
/// `untrusted` under `[session]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum UntrustedText {
    /// The model reads it in a fence, and its later scripts count as steered.
    #[default]
    Shown,
    /// The model reads a note of its source, type and size, unless the script calls `reveal`.
    Withheld,
}
