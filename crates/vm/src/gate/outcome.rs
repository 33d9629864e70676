//! What came of a permitted effect.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};
use tidegate_capability::{Data, HttpUrl, Labelled, Limit, NormalPath};

/// The answer to a [`Permit`](super::Permit). Its serde form loses nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The data that the operation's variant describes, with any labels that were stored for it. The gate
    /// adds the capability's, the policy's and the arguments'.
    Done(Labelled),
    /// It went wrong. The exception is labelled like a result.
    Failed(EffectError),
    /// The effect found, on the spot, a reason to deny: a hard link, say, or a private address.
    Refused(String),
    /// The real target is another. The gate judges that, and permits again under the same ticket.
    Retarget(Retarget),
    /// It would pass a limit, which ends the run.
    Limit(Limit),
}

impl Outcome {
    /// A result with no labels of its own.
    pub fn done(data: impl Into<Data>) -> Self {
        Self::Done(Labelled::new(data))
    }
}

/// An exception for the script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EffectError {
    /// The name of a builtin exception class, such as `ToolError` or `FileNotFoundError`.
    pub class: String,
    /// With an `errno`, this is the `strerror`.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub errno: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filename: Option<String>,
}

impl EffectError {
    /// An exception with only a message.
    pub fn new(class: &str, message: impl Into<String>) -> Self {
        Self { class: class.into(), message: message.into(), errno: None, filename: None }
    }
}

/// A new target for the same operation. An effect cannot change anything else about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retarget {
    /// Where a symlink leads, for an operation on one path, or for a command's working folder.
    Path(NormalPath),
    /// The real ends of a rename, and all that lies below its source.
    Rename { path: NormalPath, destination: NormalPath, below: Vec<String> },
    /// An HTTP redirect. The gate counts the hops, changes the method as `status` says, and keeps the
    /// script's credentials from another origin.
    Redirect { url: HttpUrl, status: u16 },
}
