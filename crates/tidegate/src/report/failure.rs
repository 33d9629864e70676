//! Why a run did not complete.

use std::fmt;

use serde::{Deserialize, Serialize};
use tidegate_capability::{Labelled, Limit, Limits};
use tidegate_vm::compiler::CompileError;
use tidegate_vm::machine::{self, FailureKind};

use crate::boundary::scan::redact_credentials;

const LIMIT_EXCEEDED: &str = "LimitExceeded";

/// A syntax error, an uncaught exception, a limit, or a fault of the host's that ended the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) message: String,
    pub(crate) line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) limit: Option<Limit>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) traceback: String,
}

impl Failure {
    pub(crate) fn new(kind: &str, message: impl Into<String>) -> Self {
        Self {
            kind: kind.to_owned(),
            message: message.into(),
            line: None,
            limit: None,
            traceback: String::new(),
        }
    }

    pub(crate) fn of(failure: machine::Failure) -> Self {
        let limit = if let FailureKind::Limit(limit) = failure.kind { Some(limit) } else { None };
        // The scan's refusal quotes the target and the script's line, and either may hold what it found.
        let is_denial = failure.class == "PermissionError";
        let shown = |text: String| if is_denial { redact_credentials(&text).into_owned() } else { text };
        Self {
            kind: failure.class,
            message: shown(failure.message),
            line: failure.line,
            limit,
            traceback: shown(failure.rendered),
        }
    }

    /// Takes what a model reads of `failure`, if that is not the same as what [`of`](Self::of) gives.
    pub(crate) fn for_model(failure: &mut machine::Failure) -> Option<Labelled> {
        let is_denial = failure.class == "PermissionError";
        Some(failure.for_model.take()?.map(|text| match text.as_str().filter(|_| is_denial) {
            Some(text) => redact_credentials(text).into_owned().into(),
            None => text,
        }))
    }

    pub(crate) fn uncompiled(error: &CompileError) -> Self {
        let kind = if error.limit().is_some() { LIMIT_EXCEEDED } else { error.type_name() };
        let (line, limit, traceback) = (Some(error.line()), error.limit(), error.to_string());
        Self { kind: kind.to_owned(), message: error.message(), line, limit, traceback }
    }

    pub(crate) fn internal(what: &str) -> Self {
        Self::new("InternalError", format!("{what}; the script is not to blame"))
    }

    pub(crate) fn unrecorded(error: &crate::Error) -> Self {
        Self::new("JournalError", format!("the run could not be journalled: {error}"))
    }

    /// A script can raise an error of any name, but not without a line.
    pub(crate) fn is_unrecorded(&self) -> bool {
        self.kind == "JournalError" && self.line.is_none()
    }

    pub(crate) fn interrupted() -> Self {
        Self::new("Interrupted", "its journal stops here: it is still running, or it was killed")
    }

    /// Why a run did not begin, when that is not the script's doing.
    pub(crate) fn before_start(error: &crate::Error, limits: &Limits) -> Self {
        match error {
            crate::Error::Busy(message) => Self::new("Busy", message),
            crate::Error::KeyConflict(message) => Self::new("KeyConflict", message),
            crate::Error::Configuration(message) => Self::new("InputError", message),
            crate::Error::Cancelled => Self::exceeded(Limit::Cancelled, limits),
            error => Self::unrecorded(error),
        }
    }

    pub(crate) fn exceeded(limit: Limit, limits: &Limits) -> Self {
        Self { limit: Some(limit), ..Self::new(LIMIT_EXCEEDED, limits.explain(limit)) }
    }

    /// The exception's class, such as `PermissionError`. In JSON it is `type`.
    ///
    /// The runtime's own are `LimitExceeded`, `JournalError`, `OutcomeUnknown`, `StagingError`,
    /// `SandboxError`, `InputError`, `KeyConflict`, `Busy`, `Interrupted` and `InternalError`. No script can catch those.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// What happened, with secrets hidden.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The script's line, if one is to blame.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The limit that was exceeded, if that was it.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

/// The traceback with its source lines, where there is one, and then the type and message.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.traceback.is_empty() {
            write!(f, "{}: {}", self.kind, self.message)
        } else {
            f.write_str(self.traceback.trim_end())
        }
    }
}

impl std::error::Error for Failure {}
