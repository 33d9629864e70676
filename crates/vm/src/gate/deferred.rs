//! An admitted call, kept in the heap until async code awaits it.

use alloc::{format, string::String};

use super::Admitted;
use crate::engine::{Heap, Object, Res, Ty};

/// A tool or agent call that async code has made and not yet awaited.
pub(crate) struct Deferred(Option<Admitted>);

impl Deferred {
    pub fn new(call: Admitted) -> Self {
        Self(Some(call))
    }

    /// The call, the first time.
    pub fn take(&mut self) -> Option<Admitted> {
        self.0.take()
    }
}

impl Object for Deferred {
    fn ty(&self) -> Ty {
        Ty::Object
    }

    fn size(&self) -> usize {
        self.0.as_ref().map_or(0, |call| call.size)
    }

    fn repr(&self, cx: &Heap, out: &mut String) -> Res<()> {
        out.push_str(&match &self.0 {
            Some(call) => {
                cx.note_labels(call.flow.target);
                format!("<call of {}, not awaited>", call.operation.subject().1.as_str())
            }
            None => "<awaited call>".into(),
        });
        Ok(())
    }
}
