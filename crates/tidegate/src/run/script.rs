//! A script's text, and its bytecode once it has been compiled.

use std::fmt;
use std::sync::Arc;

use tidegate_capability::Limits;
use tidegate_vm::bytecode::Program;
use tidegate_vm::compiler::compile;

use crate::Failure;
use crate::threads::contain;

/// Something to run. Any string converts to one, and is compiled by each run;
/// [`Runtime::compile`](crate::Runtime::compile) gives one that is compiled already.
///
/// It is `Send + Sync`, and cloning it is cheap.
#[derive(Clone)]
pub struct Script {
    source: Arc<str>,
    program: Option<Arc<Program>>,
}

impl Script {
    /// The text.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn text(&self) -> &Arc<str> {
        &self.source
    }

    pub(crate) fn compiled(self, limits: &Limits) -> Result<Self, Failure> {
        Ok(Self { program: Some(self.program(limits)?), ..self })
    }

    pub(crate) fn program(&self, limits: &Limits) -> Result<Arc<Program>, Failure> {
        if let Some(program) = &self.program {
            return Ok(Arc::clone(program));
        }
        let compiled = contain(|| compile(&self.source, limits));
        compiled
            .map_err(|_| Failure::internal("the compiler panicked"))?
            .map(Arc::new)
            .map_err(|error| Failure::uncompiled(&error))
    }
}

impl From<&str> for Script {
    fn from(source: &str) -> Self {
        Self { source: source.into(), program: None }
    }
}

impl From<String> for Script {
    fn from(source: String) -> Self {
        source.as_str().into()
    }
}

impl From<&String> for Script {
    fn from(source: &String) -> Self {
        source.as_str().into()
    }
}

impl From<&Script> for Script {
    fn from(script: &Script) -> Self {
        script.clone()
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Script").field("bytes", &self.source.len()).finish_non_exhaustive()
    }
}
