//! What a run begins with.

use alloc::{string::String, sync::Arc, vec::Vec};

use tidegate_capability::{Labelled, Limits, Provenance};

use super::Interrupt;
use crate::gate::Registry;

/// The settings of one run: a whole script, or one entry of a session.
#[derive(Clone, Default)]
pub struct Entry {
    pub limits: Limits,
    /// The deadline and cancellation.
    pub interrupt: Option<Arc<dyn Interrupt>>,
    pub registry: Arc<Registry>,
    /// Globals to set first.
    pub inputs: Vec<(String, Labelled)>,
    /// What the script's author has read. It adds to that of earlier entries.
    pub author: Provenance,
    /// Whether a model sees this run's output, value and error, so that their labels join the author's.
    pub shown_to_author: bool,
    /// Whether a model gets a note in place of each untrusted part of those, which then labels nobody.
    pub withholds: bool,
    /// Whether [`Completion::repr`](super::Completion::repr) is wanted, as it is by a person. They also
    /// get `_`, `help` and a bare `dir()`.
    pub wants_repr: bool,
    /// What tracebacks call the script. Empty for `<script>`.
    pub script_name: String,
}
