//! The language's whole authority: every builtin, with its capability or its reason to have none.
//!
//! The natives are registered elsewhere. [`audit()`] holds the two together.

mod audit;
mod containers;
mod numbers;
mod objects;
mod text;

use tidegate_capability::Capability::{
    self, AgentCall, Clock, Env, FsRead, FsWrite, MemoryRead, MemoryWrite, Network, Random, Subprocess,
    Syscall, ToolInvoke,
};

use crate::engine::Native;

/// Each governed builtin, and the capability that it asks for. Those in `_host` are private to the prelude.
pub const BUILTIN_CAPABILITIES: &[(&str, Capability)] = &[
    ("read_file", FsRead),
    ("read_bytes", FsRead),
    ("list_dir", FsRead),
    ("path_exists", FsRead),
    ("stat_file", FsRead),
    ("hash_file", FsRead),
    ("_host.scan_dir", FsRead),
    ("write_file", FsWrite),
    ("append_file", FsWrite),
    ("make_dir", FsWrite),
    ("remove_file", FsWrite),
    ("remove_dir", FsWrite),
    ("rename_file", FsWrite),
    ("_host.open_write", FsWrite),
    ("tool_call", ToolInvoke),
    ("agent_call", AgentCall),
    ("syscall", Syscall),
    ("memory_get", MemoryRead),
    ("memory_has", MemoryRead),
    ("memory_keys", MemoryRead),
    ("memory_put", MemoryWrite),
    ("memory_delete", MemoryWrite),
    ("http_request", Network),
    ("http_get", Network),
    ("http_post", Network),
    ("subprocess_run", Subprocess),
    ("env_get", Env),
    ("_host.env_names", Env),
    ("_host.time_ns", Clock),
    ("_host.monotonic_ns", Clock),
    ("_host.sleep", Clock),
    ("_host.start_timer", Clock),
    ("_host.entropy", Random),
];

/// Builtins that have no authority for the same reason.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub reason: &'static str,
    pub names: &'static [&'static str],
}

/// Every other native, methods and module functions included.
pub const NO_AUTHORITY_BUILTINS: &[Group] = &[
    Group {
        reason: "reads the host's list of what it offers, which grants nothing",
        names: &["agent_describe", "agent_list", "syscall_list", "tool_describe", "tool_list"],
    },
    Group {
        reason: "only spells a name; the call itself is tool_call or agent_call",
        names: &["tool.__call__", "tool.__contains__", "tool.__getattr__", "tool.__getitem__"],
    },
    Group {
        reason: "schedules calls that a governed builtin has prepared, and cannot make one",
        names: &[
            "_host.abandon",
            "_host.begin",
            "_host.discard",
            "_host.entry_number",
            "_host.finish",
            "_host.set_unflushed",
            "_host.unlabelled",
            "_host.switch",
            "_host.wait",
        ],
    },
    Group { reason: "rewrites text, and keeps its labels", names: &["fence", "sanitize"] },
    objects::OUTPUT,
    objects::CLASSES,
    objects::PROTOCOLS,
    objects::ITERATION,
    containers::CONTAINERS,
    numbers::ARITHMETIC,
    numbers::GENERATOR,
    numbers::CALENDAR,
    text::STRINGS,
    text::PATTERNS,
    text::FORMATS,
];

/// The capability that the builtin with this name may ask for.
pub(super) fn capability_of(builtin: &str) -> Option<Capability> {
    BUILTIN_CAPABILITIES.iter().find(|(name, _)| *name == builtin).map(|(_, capability)| *capability)
}

/// Fails, in the compiler, unless the catalogue and these natives agree.
pub(crate) const fn audit<const COUNT: usize>(natives: &[Native; COUNT]) {
    let mut implemented = [""; COUNT];
    let mut index = 0;
    while index < COUNT {
        implemented[index] = natives[index].name;
        index += 1;
    }
    let mut listed = [""; classified(&mut [])];
    classified(&mut listed);
    audit::enforce(&implemented, &listed);

    let mut governed = [""; governed_natives(&mut [])];
    governed_natives(&mut governed);
    audit::enforce_kinds(&governed, listed.split_at(BUILTIN_CAPABILITIES.len()).0);
}

/// Copies as many names of the natives in `gate/governed` as fit, and counts them all.
const fn governed_natives(names: &mut [&str]) -> usize {
    let (mut count, mut tables) = (0, super::GOVERNED_TABLES);
    while let [table, other_tables @ ..] = tables {
        let mut rest = *table;
        while let [native, others @ ..] = rest {
            if count < names.len() {
                names[count] = native.name;
            }
            (count, rest) = (count + 1, others);
        }
        tables = other_tables;
    }
    count
}

/// Copies as many of the catalogue's names as fit, the governed ones first, and counts them all.
const fn classified(names: &mut [&str]) -> usize {
    let mut count = 0;
    while count < BUILTIN_CAPABILITIES.len() {
        if count < names.len() {
            names[count] = BUILTIN_CAPABILITIES[count].0;
        }
        count += 1;
    }
    let mut group = 0;
    while group < NO_AUTHORITY_BUILTINS.len() {
        let mut rest = NO_AUTHORITY_BUILTINS[group].names;
        while let [name, others @ ..] = rest {
            if count < names.len() {
                names[count] = name;
            }
            (count, rest) = (count + 1, others);
        }
        group += 1;
    }
    count
}
