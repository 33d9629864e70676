//! Why a command could not do its job. What a script does wrong is in its report instead.

use std::fmt::Display;
use std::io;

use crate::terminal;

/// The exit status for bad usage or configuration.
pub const USAGE: u8 = 2;

/// An exit status, or a failure that has yet to be reported.
pub type Exit = Result<u8, Failure>;

pub struct Failure {
    message: String,
    status: u8,
}

impl Failure {
    pub fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), status: USAGE }
    }

    #[cfg(feature = "mcp")]
    pub fn into_message(self) -> String {
        self.message
    }

    pub fn report(self) -> u8 {
        terminal::error(&self.message);
        self.status
    }
}

impl From<tidegate::Error> for Failure {
    fn from(error: tidegate::Error) -> Self {
        let failed = matches!(error, tidegate::Error::Staging(_) | tidegate::Error::Internal(_));
        Self { message: error.to_string(), status: if failed { 1 } else { USAGE } }
    }
}

impl From<tidegate::PolicyError> for Failure {
    fn from(error: tidegate::PolicyError) -> Self {
        Self::usage(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self { message: format!("can't write the output: {error}"), status: 1 }
    }
}
