//! What a tool is given, and how it fails.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tidegate_capability::{Data, Limit};

use tidegate_vm::machine::Attachment;

use super::ToolResult;
use crate::Cancellation;
use crate::store::run_key::RunKey;
use crate::tools::convert::{Bounds, Misfit, Room, from_data, to_labelled};

/// One call of a tool, an agent or a syscall. The policy has allowed it, and its arguments fit
/// the schema.
pub struct ToolCall {
    pub(crate) name: String,
    pub(crate) arguments: Data,
    pub(crate) answer_schema: Option<Data>,
    pub(crate) cancellation: Cancellation,
    pub(crate) run: Arc<RunKey>,
    pub(crate) bounds: Bounds,
    pub(crate) built: Attachment,
}

impl ToolCall {
    /// The name that was called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments: a map for a tool, and any payload for an agent or a syscall.
    pub fn arguments(&self) -> &Data {
        &self.arguments
    }

    /// All the arguments, as one of the host's types.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ToolError> {
        from_data(&self.arguments).map_err(|error| ToolError::new(format!("{}(): {error}", self.name)))
    }

    /// One argument, as one of the host's types. Ask for an `Option` if it may be left out.
    pub fn argument<T: DeserializeOwned>(&self, name: &str) -> Result<T, ToolError> {
        let given = self.arguments.get(name);
        from_data(given.unwrap_or(&Data::Null)).map_err(|error| {
            let problem =
                if given.is_some() { error.under(name).to_string() } else { format!("`{name}` is required") };
            ToolError::new(format!("{}(): {problem}", self.name))
        })
    }

    /// The JSON Schema that the script wants an agent's answer to fit. The runtime checks that it does.
    pub fn answer_schema(&self) -> Option<&Data> {
        self.answer_schema.as_ref()
    }

    /// Raised once nobody is waiting for the result.
    pub fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    /// The run that made the call.
    pub fn run_id(&self) -> &str {
        &self.run.id
    }

    /// The tenant that the run belongs to.
    pub fn tenant(&self) -> &str {
        &self.run.tenant
    }

    /// The room that there is for the result.
    #[doc(hidden)]
    pub fn room(&self) -> Room {
        self.bounds.room()
    }

    /// What the tool's [reader](crate::Tool::reader) built from the arguments.
    #[doc(hidden)]
    pub fn built<T: Any>(&self) -> Option<&T> {
        self.built.as_ref()?.downcast_ref()
    }
}

/// Shows no argument, since one may be a secret.
impl fmt::Debug for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolCall").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The way to answer a call of a [deferred](crate::Tool::deferred) tool, from any thread.
/// Dropping it unused raises `ToolError` in the script.
pub struct Responder(Option<Box<dyn FnOnce(ToolResult) + Send>>, Bounds);

impl Responder {
    pub(crate) fn new(bounds: Bounds, deliver: impl FnOnce(ToolResult) + Send + 'static) -> Self {
        Self(Some(Box::new(deliver)), bounds)
    }

    /// Gives the call's result, or its failure.
    pub fn send<T: Serialize + 'static>(mut self, result: Result<T, ToolError>) {
        if let Some(deliver) = self.0.take() {
            deliver(reply(result, self.1));
        }
    }
}

/// A copy of what a host's function returned, if it is within the bounds.
pub(super) fn reply<T: Serialize + 'static>(result: Result<T, ToolError>, bounds: Bounds) -> ToolResult {
    to_labelled(result?, &bounds.room()).map_err(ToolError::misfit)
}

impl Drop for Responder {
    fn drop(&mut self) {
        if let Some(deliver) = self.0.take() {
            deliver(Err(ToolError::new("the host dropped the call without an answer")));
        }
    }
}

impl fmt::Debug for Responder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Responder").finish_non_exhaustive()
    }
}

/// A tool's failure, which the script gets as `ToolError(message)`. Any error or string converts
/// to one, so `?` works in a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolError(String, Option<Limit>);

impl ToolError {
    /// A failure with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into(), None)
    }

    /// The failure of a result that can't be copied.
    #[doc(hidden)]
    pub fn misfit(misfit: Misfit) -> Self {
        Self(misfit.to_string(), misfit.limit)
    }

    /// The limit that the result would pass. That ends the run, and raises nothing.
    pub(crate) fn limit(&self) -> Option<Limit> {
        self.1
    }

    /// What the script is told.
    pub fn message(&self) -> &str {
        &self.0
    }
}

impl<E: Into<Box<dyn std::error::Error + Send + Sync>>> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self::new(error.into().to_string())
    }
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
