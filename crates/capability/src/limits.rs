//! How much a run may use.

use alloc::{format, string::String};
use core::time::Duration;

const MIB: usize = 1 << 20;

/// The limits on one run. Start from [`Limits::default`] and change fields.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Limits {
    /// Wall time, waiting for tools included. Default: 30 s.
    pub time: Duration,
    /// Bytes of heap. Default: 256 MiB.
    pub memory: usize,
    /// Units of work, about one for each loop turn or call. Default: no limit.
    pub fuel: Option<u64>,
    /// Governed calls, refused ones included. Default: 10,000.
    pub calls: u64,
    /// Bytes printed. Default: 1 MiB.
    pub output: usize,
    /// Nested calls, beyond which a script gets a `RecursionError`. As in Python, it gets one after 1,000
    /// unless it calls `sys.setrecursionlimit`. Default: 100,000.
    pub call_depth: usize,
    /// Bytes of source. Default: 4 MiB.
    pub source_size: usize,
    /// Nesting of the source's expressions and blocks. Default: 100.
    pub source_nesting: usize,
    /// Bits in one integer. Default: 2,097,152, about 630,000 digits.
    pub integer_bits: u64,
    /// Bytes in one value that passes between script and host. Default: 32 MiB.
    pub value_size: usize,
    /// Nesting of a value that passes between script and host. Default: 100.
    pub data_nesting: usize,
    /// Tool and agent calls in flight at once. Default: 32.
    pub concurrency: usize,
    /// Wall time for one tool or agent call, after which it raises `ToolError`. Default: only the run's.
    pub tool_time: Option<Duration>,
    /// Bytes written to files. Default: 256 MiB.
    pub written: usize,
    /// How long a person has to answer a question, while the run's clock stands still. Default: an
    /// approver has what is left of `time`, and a suspended run the runtime's `approval_ttl`.
    pub approval_time: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(30),
            memory: 256 * MIB,
            fuel: None,
            calls: 10_000,
            output: MIB,
            call_depth: 100_000,
            source_size: 4 * MIB,
            source_nesting: 100,
            integer_bits: 1 << 21,
            value_size: 32 * MIB,
            data_nesting: 100,
            concurrency: 32,
            tool_time: None,
            written: 256 * MIB,
            approval_time: None,
        }
    }
}

/// Why a run was stopped. A script cannot catch any of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::time`].
    Time,
    /// [`Limits::memory`].
    Memory,
    /// [`Limits::fuel`].
    Fuel,
    /// [`Limits::calls`].
    Calls,
    /// [`Limits::output`].
    Output,
    /// [`Limits::source_size`].
    SourceSize,
    /// [`Limits::source_nesting`].
    SourceNesting,
    /// [`Limits::integer_bits`].
    IntegerBits,
    /// [`Limits::value_size`].
    ValueSize,
    /// [`Limits::data_nesting`].
    DataNesting,
    /// [`Limits::written`].
    Written,
    /// The host cancelled the run.
    Cancelled,
}

impl Limit {
    /// The name of the field of [`Limits`], which is also the key under `[limits]` in a policy file.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Fuel => "fuel",
            Self::Calls => "calls",
            Self::Output => "output",
            Self::SourceSize => "source_size",
            Self::SourceNesting => "source_nesting",
            Self::IntegerBits => "integer_bits",
            Self::ValueSize => "value_size",
            Self::DataNesting => "data_nesting",
            Self::Written => "written",
            Self::Cancelled => "cancelled",
        }
    }
}

impl Limits {
    /// A sentence that names `limit`, gives its setting, and says how a script can stay below it.
    pub fn explain(&self, limit: Limit) -> String {
        let (setting, advice) = match limit {
            Limit::Cancelled => return "the host cancelled the run".into(),
            Limit::Time => (format!("{:?}", self.time), "do less in one run"),
            Limit::Memory => (show_size(self.memory), "hold less data at once"),
            Limit::Fuel => (format!("{}", self.fuel.unwrap_or(u64::MAX)), "do less in one run"),
            Limit::Calls => (format!("{} governed calls", self.calls), "make fewer; refused ones count too"),
            Limit::Output => (show_size(self.output), "print a summary"),
            Limit::SourceSize => (show_size(self.source_size), "pass data as an input or a file"),
            Limit::SourceNesting => (format!("{} levels", self.source_nesting), "name the inner parts"),
            Limit::IntegerBits => {
                (format!("{} bits", self.integer_bits), "use floats, or pow(a, b, modulus)")
            }
            Limit::ValueSize => (
                show_size(self.value_size),
                "pass the data in smaller pieces; open() reads and writes files of any size",
            ),
            Limit::DataNesting => (format!("{} levels", self.data_nesting), "flatten the data"),
            Limit::Written => (show_size(self.written), "write less in one run"),
        };
        format!("the {} limit of {setting} was exceeded: {advice}", limit.name())
    }
}

/// A size in the largest binary unit that divides it, as a policy file would spell it.
pub fn show_size(bytes: usize) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| bytes > 0 && bytes.trailing_zeros() >= *shift) {
        Some((shift, unit)) => format!("{}{unit}", bytes >> shift),
        None => format!("{bytes} bytes"),
    }
}
