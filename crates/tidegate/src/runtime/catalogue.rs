//! Every name that scripts are given, with the authority behind it.

use serde::Serialize;
use tidegate_capability::Capability;
use tidegate_vm::check::prelude_capabilities;
use tidegate_vm::gate::{BUILTIN_CAPABILITIES, NO_AUTHORITY_BUILTINS};

const PURE_PRELUDE: &str = "written in the language itself, and reaches no governed builtin";

/// A builtin, method or module member, with its capability or its reason to have none.
///
/// ```
/// use tidegate::{Builtin, Capability};
///
/// let all = Builtin::all();
/// let open = all.iter().find(|builtin| builtin.name() == "open").unwrap();
/// assert_eq!(open.capabilities(), [Capability::FsRead, Capability::FsWrite]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Builtin {
    name: String,
    capability: Option<Capability>,
    reason: Option<&'static str>,
    capabilities: Vec<Capability>,
    native: bool,
}

impl Builtin {
    /// The whole catalogue: the governed natives, the other natives, and then the prelude.
    pub fn all() -> Vec<Self> {
        let entry = |name: &str, capabilities: Vec<Capability>, reason, native| Self {
            name: name.to_owned(),
            capability: capabilities.first().copied(),
            reason: capabilities.is_empty().then_some(reason),
            capabilities,
            native,
        };
        let governed = BUILTIN_CAPABILITIES.iter().map(|(name, needs)| entry(name, vec![*needs], "", true));
        let free = NO_AUTHORITY_BUILTINS
            .iter()
            .flat_map(|group| group.names.iter().map(|name| entry(name, Vec::new(), group.reason, true)));
        let mut all: Vec<Self> = governed.chain(free).collect();
        let natives: std::collections::HashSet<String> =
            all.iter().map(|builtin| builtin.name.clone()).collect();
        let prelude = prelude_capabilities().into_iter().filter(|(name, _)| !natives.contains(name));
        all.extend(prelude.map(|(name, reached)| entry(&name, reached, PURE_PRELUDE, false)));
        all
    }

    /// Such as `len`, `str.split` or `os.remove`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it may ask for: one capability for a governed native, and for a name of the prelude,
    /// all that its call graph reaches.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    /// Why it has no authority, if it asks for nothing.
    pub fn reason(&self) -> Option<&str> {
        self.reason
    }

    /// Whether it is written in Rust. The rest is the prelude, which can do only what a script can.
    pub fn is_native(&self) -> bool {
        self.native
    }
}
