//! What a run comes to.

pub(crate) mod approval;
mod failure;
mod images;
mod printable;
mod question;
mod render;
mod request;
mod untrusted_text;

use std::fmt;
use std::sync::Arc;

pub use failure::Failure;
pub use images::Image;
pub(crate) use printable::Printable;
pub use printable::is_visible;
pub use question::Question;
pub(crate) use render::{Output, join};
pub(crate) use request::Sources;
pub use request::{ArgumentRecord, RequestRecord};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use tidegate_capability::{Data, Labelled, Provenance, Source};
pub use untrusted_text::UntrustedText;

use crate::Error;
use crate::store::run_key::RunKey;
use crate::tools::convert::{ExactJson, check_json, from_data};

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It ran to its end, or called `sys.exit(0)`.
    #[default]
    Completed,
    /// It had a syntax error, raised an exception, or exited with another code.
    Failed,
    /// It did not catch a denial.
    Denied,
    /// It exceeded a limit, or was cancelled.
    Limit,
    /// It waits for an answer.
    Suspended,
}

impl Status {
    /// The word for it in JSON, such as `completed`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Denied => "denied",
            Self::Limit => "limit",
            Self::Suspended => "suspended",
        }
    }

    /// The exit status that the command line gives for it.
    pub const fn exit_code(self) -> u8 {
        match self {
            Self::Completed => 0,
            Self::Failed => 1,
            Self::Denied => 3,
            Self::Limit => 4,
            Self::Suspended => 5,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What became of a run's staged writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Staged {
    pub(crate) paths: Vec<String>,
    pub(crate) applied: bool,
    pub(crate) reason: Option<String>,
}

impl Staged {
    /// The paths that the run changed.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// Whether the changes reached the real files.
    pub fn applied(&self) -> bool {
        self.applied
    }

    /// Why they did not.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}

/// The part of a report that a journal keeps as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ending {
    pub(crate) status: Status,
    pub(crate) value: Labelled,
    pub(crate) repr: Option<String>,
    pub(crate) error: Option<Failure>,
    /// The sources of the value, or of the error.
    pub(crate) sources: Provenance,
    /// What a model reads in place of the value, or of the error, where that is not the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) value_for_model: Option<Labelled>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) error_for_model: Option<Labelled>,
    pub(crate) output: Output,
    pub(crate) stderr: Output,
    pub(crate) question: Option<Question>,
    pub(crate) staged: Option<Staged>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) notice: Option<String>,
}

impl Ending {
    pub(crate) fn failed(error: Failure) -> Self {
        let status = if error.limit.is_some() { Status::Limit } else { Status::Failed };
        Self { status, error: Some(error), ..Self::default() }
    }
}

/// The rest of a report. A journal keeps it for a run whose report may be asked for again: one with a
/// key, or in a named session. That report can then be given even if the run can't be replayed.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ReportParts {
    pub(crate) requests: Vec<RequestRecord>,
    /// The sources of the output, and of the requests' targets.
    pub(crate) shown: Provenance,
}

/// The result of a run. Nothing in it is secret. Through serde it is the JSON of `tidegate run --json`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    pub(crate) run: Arc<RunKey>,
    pub(crate) ending: Ending,
    pub(crate) requests: Vec<RequestRecord>,
    /// The sources of all that the report shows.
    pub(crate) shown: Provenance,
    pub(crate) unprotected: Vec<String>,
}

impl Report {
    /// What [`shown`](Self::shown) cuts each part to.
    const SHOWN_BYTES: usize = 16_000;

    pub(crate) fn new(
        run: Arc<RunKey>,
        ending: Ending,
        parts: ReportParts,
        unprotected: Vec<String>,
    ) -> Self {
        let ReportParts { requests, mut shown } = parts;
        shown.join(&ending.sources);
        let arguments = ending.question.iter().flat_map(|question| &question.arguments);
        arguments.for_each(|argument| shown.join(&argument.sources));
        Self { run, ending, requests, shown, unprotected }
    }

    /// The named session that the run is an entry of.
    pub fn session(&self) -> Option<&str> {
        self.run.session.as_deref()
    }

    /// The text for the model: what [`render`](Self::render) gives, with each part cut to 16,000 bytes.
    pub fn shown(&self) -> String {
        self.render(Self::SHOWN_BYTES)
    }

    /// What the author should know about the session's variables, such as that they were lost.
    /// [`render`](Self::render) begins with it.
    pub fn notice(&self) -> Option<&str> {
        self.ending.notice.as_deref()
    }

    /// How the run ended.
    pub fn status(&self) -> Status {
        self.ending.status
    }

    /// The id to resume, replay or look up the run by.
    pub fn run_id(&self) -> &str {
        &self.run.id
    }

    /// The value of the script's last expression.
    pub fn value(&self) -> &Data {
        self.ending.value.data()
    }

    /// That value, as one of the host's types.
    pub fn value_as<T: serde::de::DeserializeOwned>(&self) -> Result<T, Error> {
        from_data(self.value()).map_err(|error| Error::Conversion(error.to_string()))
    }

    /// That value as Python's `repr` shows it, unless it is `None`. Only a
    /// [person's session](crate::Session::for_person) has it.
    pub fn repr(&self) -> Option<&str> {
        self.ending.repr.as_deref()
    }

    /// All that the script printed.
    pub fn output(&self) -> &str {
        self.ending.output.text()
    }

    /// All that the script printed to `sys.stderr`, or logged.
    pub fn stderr(&self) -> &str {
        self.ending.stderr.text()
    }

    /// The labels on all that the report shows, sorted.
    pub fn labels(&self) -> Vec<&str> {
        self.shown.labels()
    }

    /// Where the data in the value, or in the error, came from.
    pub fn sources(&self) -> &[Source] {
        self.ending.sources.sources()
    }

    /// Why the run failed, was denied or hit a limit.
    pub fn error(&self) -> Option<&Failure> {
        self.ending.error.as_ref()
    }

    /// Every request, in order, the refused ones included.
    pub fn requests(&self) -> &[RequestRecord] {
        &self.requests
    }

    /// What a suspended run waits on.
    pub fn question(&self) -> Option<&Question> {
        self.ending.question.as_ref()
    }

    /// What became of its staged writes, if it made any.
    pub fn staged(&self) -> Option<&Staged> {
        self.ending.staged.as_ref()
    }

    /// The protections that were switched off for this run.
    pub fn unprotected(&self) -> &[String] {
        &self.unprotected
    }

    /// The status that its JSON has. That is `Failed` if JSON can't hold the value.
    #[doc(hidden)]
    pub fn status_in_json(&self) -> Status {
        if self.unwritable_value().is_some() { Status::Failed } else { self.status() }
    }

    fn unwritable_value(&self) -> Option<Failure> {
        let misfit = check_json(self.value()).err()?.under("value");
        Some(Failure::new("ValueError", format!("the script ran to its end, but {misfit}")))
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let unwritable = self.unwritable_value();
        map.serialize_entry("status", &if unwritable.is_some() { Status::Failed } else { self.status() })?;
        map.serialize_entry("run_id", self.run_id())?;
        map.serialize_entry("value", &unwritable.is_none().then(|| ExactJson(self.value())))?;
        map.serialize_entry("output", self.output())?;
        map.serialize_entry("stderr", self.stderr())?;
        map.serialize_entry("labels", &self.labels())?;
        map.serialize_entry("error", &self.error().or(unwritable.as_ref()))?;
        map.serialize_entry("requests", self.requests())?;
        map.serialize_entry("question", &self.question())?;
        map.serialize_entry("staged", &self.staged())?;
        map.serialize_entry("unprotected", self.unprotected())?;
        map.serialize_entry("session", &self.session())?;
        map.serialize_entry("notice", &self.notice())?;
        map.serialize_entry("shown", &self.shown())?;
        map.end()
    }
}
