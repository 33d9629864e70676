//! The object that a host builds once and runs scripts in.

mod builder;
mod judges;
mod resume;
mod stored;

use std::collections::VecDeque;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use builder::RuntimeBuilder;
pub(crate) use resume::Parked;
use tidegate_capability::{Limits, SyscallSpec, ToolSpec};
use tidegate_vm::machine::Machine;

use self::judges::Judges;
use crate::approval::Asker;
use crate::effects::Boundary;
use crate::journal::{Archive, Subscriber, hex};
use crate::report::Ending;
use crate::run::{Audience, Leg, Run, RunKey, Start};
use crate::services::Environment;
use crate::threads::{Pool, offload};
use crate::tools::Toolbox;
use crate::{Error, Policy, Report, RunError, RunOptions, Script, Session, Status};

/// Runs scripts under one policy, with one set of tools.
///
/// It is `Send + Sync`, and a clone is the same runtime. Runs share its memory keys and its files,
/// and nothing else.
#[derive(Clone)]
pub struct Runtime {
    pub(crate) shared: Arc<Shared>,
    tenant: Arc<str>,
    /// Suspended runs, oldest first, where there is no store to resume them from.
    parked: Arc<Mutex<VecDeque<Parked>>>,
}

/// All that is fixed when a runtime is built.
pub(crate) struct Shared {
    pub(crate) judges: Judges,
    pub(crate) policy_file: Option<Policy>,
    pub(crate) policy_digest: Option<String>,
    pub(crate) unprotected: Vec<String>,
    pub(crate) limits: Limits,
    pub(crate) toolbox: Toolbox,
    pub(crate) boundary: Boundary,
    pub(crate) workspace: Option<String>,
    pub(crate) stages_writes: bool,
    pub(crate) environment: Environment,
    /// Without a store of the host's, this one is in memory, and holds no journals.
    pub(crate) archive: Archive,
    pub(crate) keeps_journals: bool,
    pub(crate) memory_quota: u64,
    pub(crate) asker: Option<Asker>,
    pub(crate) approval_ttl: Duration,
    pub(crate) subscribers: Vec<Subscriber>,
    pub(crate) pool: Pool,
    randomness: Randomness,
    /// The settings that it was built from.
    recipe: Box<RuntimeBuilder>,
}

/// Unpredictable numbers that cost no system call: a counter under a keyed hash.
#[derive(Default)]
struct Randomness {
    keys: RandomState,
    drawn: AtomicU64,
}

impl Randomness {
    fn draw(&self) -> u64 {
        self.keys.hash_one(self.drawn.fetch_add(1, Ordering::Relaxed))
    }
}

impl Runtime {
    /// Starts with no tools, no files, the default limits, and a policy that grants only the clock
    /// and entropy.
    pub fn builder() -> RuntimeBuilder {
        RuntimeBuilder::default()
    }

    /// Compiles a script once, to run it many times and from many threads.
    pub fn compile(&self, source: &str) -> Result<Script, RunError> {
        Script::from(source).compiled(&self.shared.limits)
    }

    /// Runs source text or a compiled [`Script`]. Whatever the script does, this returns a report.
    pub fn run(&self, script: impl Into<Script>) -> Report {
        self.run_with(script, RunOptions::new())
    }

    /// Runs a script with inputs, or other settings of its own.
    pub fn run_with(&self, script: impl Into<Script>, options: RunOptions) -> Report {
        self.run_leg(script.into(), Leg { options, bridge: None })
    }

    /// Runs a script without blocking the caller's executor, which may be any. Dropping the future
    /// cancels the run.
    ///
    /// The script computes on a pooled thread; async tools and approvers are polled by this future.
    pub fn run_async<S: Into<Script>>(
        &self,
        script: S,
        options: RunOptions,
    ) -> impl Future<Output = Report> + Send + use<S> {
        let (runtime, script) = (self.clone(), script.into());
        async move {
            let worker = runtime.clone();
            let work = move |bridge| worker.run_leg(script, Leg { options, bridge: Some(bridge) });
            offload(&runtime.shared.pool, work).await.unwrap_or_else(|problem| runtime.stillborn(&problem))
        }
    }

    /// A session for a model: variables last from one run to the next, and what the model has been
    /// shown labels the scripts that it writes afterwards.
    pub fn session(&self) -> Session {
        Session::new(self.clone())
    }

    /// The same runtime, with another tenant's memory and runs.
    #[must_use]
    pub fn for_tenant(&self, tenant: &str) -> Self {
        Self { tenant: tenant.into(), ..self.clone() }
    }

    /// A runtime like this one, with the same memory and store, under another [`Policy`]. Other
    /// layers stay.
    pub fn with_policy(&self, policy: Policy) -> Result<Self, Error> {
        let mut recipe = RuntimeBuilder::clone(&self.shared.recipe);
        recipe.policy_file = Some(policy);
        Ok(recipe.build()?.for_tenant(&self.tenant))
    }

    /// The limits of a run that is given none of its own.
    pub fn limits(&self) -> &Limits {
        &self.shared.limits
    }

    /// The tools, sorted by name.
    pub fn tools(&self) -> &[ToolSpec] {
        self.shared.toolbox.registry.tools()
    }

    /// The agents, sorted by name.
    pub fn agents(&self) -> &[ToolSpec] {
        self.shared.toolbox.registry.agents()
    }

    /// The host's syscalls, sorted by name.
    pub fn syscalls(&self) -> &[SyscallSpec] {
        self.shared.toolbox.registry.syscalls()
    }

    /// The protections that the policy switches off. Every report is stamped with them.
    pub fn unprotected(&self) -> &[String] {
        &self.shared.unprotected
    }

    fn run_leg(&self, script: Script, leg: Leg) -> Report {
        let mut run = Run::new(&self.shared, self.new_key(), self.new_machine());
        let report = run.start(Start { script, audience: Audience::Host, follows: None }, leg);
        self.park_if_needed(run, &report);
        report
    }

    fn park_if_needed(&self, run: Run, report: &Report) {
        if report.status() == Status::Suspended && !self.shared.keeps_journals {
            self.park(run, report);
        }
    }

    pub(crate) fn new_machine(&self) -> Machine {
        let mut machine = Machine::new([self.shared.randomness.draw(), self.shared.randomness.draw()]);
        if self.shared.recipe.stress_collector {
            machine.stress_collector();
        }
        machine
    }

    pub(crate) fn new_key(&self) -> RunKey {
        let mut id = self.shared.randomness.draw();
        // A forked process repeats its parent's draws, and may share its store.
        if self.shared.keeps_journals {
            id ^= getrandom::u64().unwrap_or_default();
        }
        self.key_of(hex(&id.to_be_bytes()))
    }

    fn key_of(&self, id: String) -> RunKey {
        RunKey { id, tenant: Arc::clone(&self.tenant) }
    }

    /// The report of a run that could not be given a thread.
    pub(crate) fn stillborn(&self, problem: &str) -> Report {
        Report {
            run: Arc::new(self.new_key()),
            ending: Ending::failed(RunError::internal(problem)),
            requests: Vec::new(),
            shown: Default::default(),
            unprotected: self.shared.unprotected.clone(),
        }
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime")
            .field("tenant", &self.tenant)
            .field("limits", self.limits())
            .finish_non_exhaustive()
    }
}
