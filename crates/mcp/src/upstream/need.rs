//! How long a server that is slow to start is waited for.

use std::time::Duration;

/// What the tools are wanted for, which decides how long a slow server is waited for.
#[derive(Clone, Copy)]
pub enum Need<'a> {
    /// Each server gets its whole timeout.
    All,
    /// The servers that this script names get their whole timeout, and the others a moment.
    Script(&'a str),
    /// A list for a model to look through. Each server gets a few seconds.
    Listing,
    /// Whatever is there already.
    Nothing,
}

impl Need<'_> {
    pub(super) fn names(self, server: &str) -> bool {
        let spelt = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "_");
        match self {
            Self::All => true,
            Self::Script(script) => {
                let lead = if script.contains("tool_call") { "" } else { "tools" };
                (spelt(script) + "_").contains(&format!("{lead}_{}_", spelt(server)))
            }
            Self::Listing | Self::Nothing => false,
        }
    }

    /// How long the other servers get, from when they began.
    pub(super) fn patience(self) -> Duration {
        match self {
            Self::Nothing => Duration::ZERO,
            Self::Script(script) if !script.contains("tool_") => Duration::from_secs(2),
            _ => Duration::from_secs(5),
        }
    }
}
