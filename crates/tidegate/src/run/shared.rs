//! All that is fixed when a runtime is built, and that its runs share.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tidegate_capability::{Limits, Source};

use crate::Failure;
use crate::Policy;
use crate::StoreError;
use crate::boundary::effects::Boundary;
use crate::boundary::environment::Environment;
use crate::journal::policies::KeptFor;
use crate::journal::{Archive, Subscriber};
use crate::policy::sets::Sets;
use crate::report::approval::AnyApprover;
use crate::run::judges::Judges;
use crate::run::tracer::Tracer;
use crate::run::workspace_name::NamedWorkspace;
use crate::threads::{Pool, Tasks};
use crate::tools::Toolbox;

/// The origin of the labels that a host says an author has read.
pub(crate) const STATED_AUTHOR: &str = "the script's author";

pub(crate) struct Shared {
    pub(crate) judges: Judges,
    pub(crate) policy_file: Option<Policy>,
    /// Whether the host has added a policy or a floor in code, which may answer differently each time.
    pub(crate) judges_in_code: bool,
    pub(crate) policy_digest: Option<String>,
    pub(crate) policy_kept_for: KeptFor,
    pub(crate) unprotected: Vec<String>,
    /// Whether untrusted text is withheld from models.
    pub(crate) withholds: bool,
    /// Whether there may be a request in which the policy would accept a secret.
    pub(crate) accepts_secrets: bool,
    pub(crate) limits: Limits,
    pub(crate) toolbox: Toolbox,
    /// The declared servers whose tools are not known yet.
    pub(crate) unlisted_servers: Vec<String>,
    pub(crate) boundary: Boundary,
    /// What journals call the workspace: its name, or else its path.
    pub(crate) workspace: Option<String>,
    pub(crate) named_workspace: Option<NamedWorkspace>,
    /// What scripts call each mount.
    pub(crate) mounts: Vec<String>,

    pub(crate) environment: Environment,
    /// Without a store of the host's, this one is in memory, and holds no journals.
    pub(crate) archive: Archive,
    pub(crate) keeps_journals: bool,
    /// Whether one path means one file to all who share the store. Only a database is taken to span machines.
    pub(crate) has_one_machine: bool,
    pub(crate) memory_quota: u64,
    pub(crate) asker: Option<AnyApprover>,
    pub(crate) approval_ttl: Duration,
    pub(crate) subscribers: Vec<Subscriber>,
    pub(crate) tracer: Option<Arc<dyn Tracer>>,
    pub(crate) pool: Arc<Pool>,
    pub(crate) tasks: Tasks,
    pub(crate) randomness: Randomness,
}

impl Shared {
    /// Fails if `label` is nearly one that something acts on, and so would guard nothing.
    pub(crate) fn check_spelling(&self, label: &str) -> Result<(), String> {
        self.policy_file.clone().unwrap_or_default().check_spelling(label)
    }

    /// What a host says that an author has read. A misspelt label fails its own run, and is left
    /// out here so that it doesn't stay with a session.
    pub(crate) fn stated_author(&self, labels: &[String]) -> Source {
        Source::new(STATED_AUTHOR, labels.iter().filter(|label| self.check_spelling(label).is_ok()))
    }

    /// Fails if only a policy file could look in one of these sets, and it has none of that name.
    pub(crate) fn check_sets(&self, sets: &Sets) -> Result<(), Failure> {
        let file = self.policy_file.as_ref().filter(|_| self.judges.has_one_policy());
        match sets.names().find(|name| file.is_some_and(|file| !file.has_set(name))) {
            Some(name) => Err(Failure::new(
                "InputError",
                format!("the policy has no set {name:?}: declare it under [sets]"),
            )),
            None => Ok(()),
        }
    }

    /// Stores the policy's text, before a journal names it by its digest.
    pub(crate) fn keep_policy(&self, tenant: &str) -> Result<(), StoreError> {
        let mut policy = self.policy_file.iter().filter(|_| self.keeps_journals);
        policy.try_for_each(|policy| self.policy_kept_for.keep(&*self.archive.store, tenant, policy.text()))
    }

    /// Whether a record means this workspace. One from before it had a name has its path.
    pub(crate) fn is_workspace(&self, recorded: Option<&str>) -> bool {
        let is_path = |named: &NamedWorkspace| named.path.to_str().is_some_and(|path| recorded == Some(path));
        recorded == self.workspace.as_deref() || self.named_workspace.as_ref().is_some_and(is_path)
    }

    pub(crate) fn offered(&self) -> crate::policy::Offered<'_> {
        let (registry, workspace) = (&*self.toolbox.registry, self.workspace.as_deref());
        crate::policy::Offered {
            registry,
            unlisted_servers: &self.unlisted_servers,
            mounts: &self.mounts,
            workspace,
        }
    }

    pub(crate) fn approval_ttl_ms(&self) -> u64 {
        u64::try_from(self.approval_ttl.as_millis()).unwrap_or(u64::MAX)
    }
}

/// Unpredictable numbers that cost no system call: a counter under a keyed hash.
#[derive(Default)]
pub(crate) struct Randomness {
    keys: RandomState,
    drawn: AtomicU64,
}

impl Randomness {
    pub(crate) fn draw(&self) -> u64 {
        self.keys.hash_one(self.drawn.fetch_add(1, Ordering::Relaxed))
    }
}
