//! How two policies differ, apart from their rules.

use super::Policy;

impl Policy {
    pub(crate) fn has_the_floor_and_scan_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.boundary(), other.boundary());
        ours.floor == theirs.floor && ours.scan == theirs.scan
    }

    /// The sections that differ, of those that govern how a run goes and not what is decided.
    pub(crate) fn other_settings_unlike(&self, other: &Self) -> impl Iterator<Item = &'static str> + use<> {
        let (ours, theirs) = (self.boundary(), other.boundary());
        let mounts = |policy: &Self| -> Vec<_> {
            policy.boundary().mounts.iter().map(|mount| (mount.at.clone(), mount.writable)).collect()
        };
        let sections = [
            ("[limits]", self.limits() == other.limits()),
            ("[session]", self.untrusted() == other.untrusted()),
            ("[fs]", ours.fs == theirs.fs),
            ("[[mount]]", mounts(self) == mounts(other)),
            ("[sandbox]", ours.sandbox == theirs.sandbox),
            ("[network]", ours.network == theirs.network),
            ("[credentials]", ours.credentials == theirs.credentials),
        ];
        sections.into_iter().filter(|(_, is_same)| !is_same).map(|(name, _)| name)
    }
}
