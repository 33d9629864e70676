//! What a governed builtin wants done: the one parse of its arguments, for policy and effect alike.

use alloc::{borrow::Cow, boxed::Box, string::String, vec::Vec};
use core::time::Duration;

use crate::{Capability, Data, HttpUrl, NormalPath};

/// An effect, ready to be performed. Each variant says what data answers it.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Operation {
    /// Answer: the content, as text or bytes, or what `extent` says. The gate decodes it for `read_file`.
    ReadFile { path: NormalPath, extent: Extent },
    /// Answer: the sorted names; with `kinds`, a `[name, "file" | "dir" | "symlink" | "other"]` for each.
    ListDir { path: NormalPath, kinds: bool },
    /// Answer: a bool.
    PathExists { path: NormalPath },
    /// Answer: a map of `kind`, `size`, `mode`, `mtime`, `atime` and `ctime`, or null if nothing is there.
    Stat { path: NormalPath, follow_symlinks: bool },
    /// Answer: the SHA-256 of the content, in hexadecimal.
    HashFile { path: NormalPath },
    /// Changes nothing, but fails as a write in this mode would. Answer: null.
    OpenForWrite { path: NormalPath, mode: WriteMode },
    /// `content` is text or bytes. Answer: null.
    WriteFile { path: NormalPath, content: Data, mode: WriteMode },
    /// With `parents`, also makes the missing folders above it. Answer: null.
    MakeDir { path: NormalPath, parents: bool, exist_ok: bool },
    /// Removes a file or symlink. Answer: null.
    RemoveFile { path: NormalPath },
    /// Removes an empty folder. Answer: null.
    RemoveDir { path: NormalPath },
    /// `below` lists all that is in the folder `path`, relative to it. It starts empty, and an effect that
    /// finds anything else there retargets, so that the gate checks both ends of each. Answer: null.
    Rename { path: NormalPath, destination: NormalPath, below: Vec<String> },
    /// `arguments` is a map. Answer: the tool's result.
    Tool { name: String, arguments: Data },
    /// Answer: the agent's, which must fit the JSON Schema `schema`.
    Agent { name: String, payload: Data, schema: Option<Data> },
    /// A host's syscall; the built-in ones become memory operations. Answer: the envelope's `data`.
    Syscall { name: String, payload: Data },
    /// Answer: a list of the one value, with its stored labels; an empty list if there is none.
    MemoryGet { key: String },
    /// Answer: a bool.
    MemoryHas { key: String },
    /// Answer: the sorted keys that the policy lets the run read, with the labels stored for them.
    MemoryKeys,
    /// Answer: null.
    MemoryPut { key: String, value: Data },
    /// Answer: whether the key was there.
    MemoryDelete { key: String },
    /// Answer: text, or null if the variable is not set.
    EnvGet { name: String },
    /// Answer: the sorted names of the variables that the policy lets the run read.
    EnvNames,
    /// Answer: nanoseconds, as an integer.
    Clock(ClockKind),
    /// Answer: null, once the time has passed.
    Sleep(Duration),
    /// Answer: that many random bytes.
    Entropy { length: usize },
    /// Answer: a map of `status`, `reason`, `url`, `headers` (a map) and `body` (text if UTF-8, else bytes).
    Http(Box<HttpRequest>),
    /// Answer: a map of `returncode`, `stdout` and `stderr` (each text if UTF-8, else bytes).
    Subprocess(Box<Command>),
}

/// How much of a file a read is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// All of it.
    Whole,
    /// All of it, unless it has more bytes than this. Then the answer is a map of its `size` and, where a
    /// journal is kept, its `sha256`.
    UnlessOver(usize),
    /// The bytes from an offset, up to a length.
    Piece(u64, usize),
}

/// What a write does to a file that is there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WriteMode {
    /// Replaces it.
    Replace,
    /// Adds to its end.
    Append,
    /// Fails.
    CreateNew,
}

/// Which clock to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClockKind {
    /// Since the Unix epoch.
    Wall,
    /// Since some fixed moment; it never goes back.
    Monotonic,
}

/// One HTTP exchange. A redirect is another.
#[derive(Debug, Clone, PartialEq)]
pub struct HttpRequest {
    /// In upper case.
    pub method: String,
    /// Where to.
    pub url: HttpUrl,
    /// Valid names, and values without control characters.
    pub headers: Vec<(String, String)>,
    /// Text, bytes or null.
    pub body: Data,
    /// The script's own bound on the time.
    pub timeout: Option<Duration>,
    /// Whether a redirect is retargeted, or is the answer.
    pub follow_redirects: bool,
}

/// A program to run.
#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    /// Never empty, and without NULs.
    pub argv: Vec<String>,
    /// Standard input: text, bytes or null.
    pub input: Data,
    /// The working folder.
    pub cwd: NormalPath,
    /// The variables that the script wants set.
    pub env: Vec<(String, String)>,
    /// The script's own bound on the time.
    pub timeout: Option<Duration>,
    /// Whether standard error goes to standard output.
    pub merge_stderr: bool,
}

/// What a request is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target<'a> {
    /// Nothing in particular: the clock, entropy, or a listing of keys or variables.
    None,
    /// A tool, agent, syscall, key, variable or program.
    Name(&'a str),
    /// A file or folder.
    Path(&'a NormalPath),
    /// A URL.
    Url(&'a HttpUrl),
}

impl<'a> Target<'a> {
    /// The target as text; empty if there is none.
    pub fn as_str(self) -> &'a str {
        match self {
            Self::None => "",
            Self::Name(name) => name,
            Self::Path(path) => path.as_str(),
            Self::Url(url) => url.as_str(),
        }
    }
}

impl Operation {
    /// The capability and target of the first request that this operation makes.
    pub fn subject(&self) -> (Capability, Target<'_>) {
        match self {
            Self::ReadFile { path, .. }
            | Self::ListDir { path, .. }
            | Self::PathExists { path }
            | Self::Stat { path, .. }
            | Self::HashFile { path } => (Capability::FsRead, Target::Path(path)),
            Self::OpenForWrite { path, .. }
            | Self::WriteFile { path, .. }
            | Self::MakeDir { path, .. }
            | Self::RemoveFile { path }
            | Self::RemoveDir { path }
            | Self::Rename { path, .. } => (Capability::FsWrite, Target::Path(path)),
            Self::Tool { name, .. } => (Capability::ToolInvoke, Target::Name(name)),
            Self::Agent { name, .. } => (Capability::AgentCall, Target::Name(name)),
            Self::Syscall { name, .. } => (Capability::Syscall, Target::Name(name)),
            Self::MemoryGet { key } | Self::MemoryHas { key } => (Capability::MemoryRead, Target::Name(key)),
            Self::MemoryKeys => (Capability::MemoryRead, Target::None),
            Self::MemoryPut { key, .. } | Self::MemoryDelete { key } => {
                (Capability::MemoryWrite, Target::Name(key))
            }
            Self::EnvGet { name } => (Capability::Env, Target::Name(name)),
            Self::EnvNames => (Capability::Env, Target::None),
            Self::Clock(_) | Self::Sleep(_) => (Capability::Clock, Target::None),
            Self::Entropy { .. } => (Capability::Random, Target::None),
            Self::Http(request) => (Capability::Network, Target::Url(&request.url)),
            Self::Subprocess(command) => {
                (Capability::Subprocess, command.argv.first().map_or(Target::None, |name| Target::Name(name)))
            }
        }
    }

    /// The argument at `index`, under the name that policies know it by.
    ///
    /// An optional argument that the script left out is not listed, since a rule with `args` must name
    /// every one that is.
    pub fn argument(&self, index: usize) -> Option<(&str, Cow<'_, Data>)> {
        let text = |name, text: &str| Some((name, Cow::Owned(Data::from(text))));
        match (self, index) {
            (Self::Tool { arguments: payload, .. } | Self::Syscall { payload, .. }, _) => {
                field(payload, index)
            }
            (Self::Agent { payload, schema, .. }, _) => field(payload, index).or_else(|| {
                let fields = payload.as_map().map_or(1, <[_]>::len);
                schema
                    .as_ref()
                    .filter(|_| index == fields)
                    .map(|schema| ("answer_schema", Cow::Borrowed(schema)))
            }),
            (Self::Http(request), _) => request.argument(index),
            (Self::Subprocess(command), _) => command.argument(index),
            (Self::WriteFile { content, .. }, 1) => Some(("content", Cow::Borrowed(content))),
            (Self::Rename { destination, .. }, 1) => text("destination", destination.as_str()),
            (Self::MemoryPut { value, .. }, 1) => Some(("value", Cow::Borrowed(value))),
            (Self::Sleep(time), 0) => Some(("seconds", Cow::Owned(Data::Float(time.as_secs_f64())))),
            (Self::Entropy { length }, 0) => Some(("length", Cow::Owned(Data::from(*length as u64)))),
            (_, 0) => match self.subject() {
                (_, Target::Path(path)) => text("path", path.as_str()),
                (Capability::Env, Target::Name(name)) => text("name", name),
                (_, Target::Name(key)) => text("key", key),
                _ => None,
            },
            _ => None,
        }
    }
}

/// The fields of a map are its arguments. Any other payload is one argument.
fn field(payload: &Data, index: usize) -> Option<(&str, Cow<'_, Data>)> {
    match payload {
        Data::Map(fields) => fields.get(index).map(|(name, value)| (name.as_str(), Cow::Borrowed(value))),
        _ => (index == 0).then_some(("payload", Cow::Borrowed(payload))),
    }
}

fn pairs(pairs: &[(String, String)]) -> Cow<'static, Data> {
    Cow::Owned(Data::map(pairs.iter().map(|(name, value)| (name.as_str(), value.as_str().into()))))
}

impl HttpRequest {
    fn argument(&self, index: usize) -> Option<(&'static str, Cow<'_, Data>)> {
        let given = [true, true, !self.headers.is_empty(), !self.body.is_null()];
        Some(match (0..given.len()).filter(|at| given[*at]).nth(index)? {
            0 => ("url", Cow::Owned(self.url.as_str().into())),
            1 => ("method", Cow::Owned(self.method.as_str().into())),
            2 => ("headers", pairs(&self.headers)),
            _ => ("body", Cow::Borrowed(&self.body)),
        })
    }
}

impl Command {
    fn argument(&self, index: usize) -> Option<(&'static str, Cow<'_, Data>)> {
        let given = [true, !self.input.is_null(), self.cwd.as_str() != ".", !self.env.is_empty()];
        Some(match (0..given.len()).filter(|at| given[*at]).nth(index)? {
            0 => ("argv", Cow::Owned(Data::list(self.argv.iter().map(String::as_str)))),
            1 => ("input", Cow::Borrowed(&self.input)),
            2 => ("cwd", Cow::Owned(self.cwd.as_str().into())),
            _ => ("env", pairs(&self.env)),
        })
    }
}
