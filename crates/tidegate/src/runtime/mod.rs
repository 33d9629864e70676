//! The object that a host builds once and runs scripts in.

mod answers;
mod builder;
pub(crate) mod catalogue;
pub(crate) mod check;
#[cfg(feature = "postgres")]
pub(crate) mod database;
mod keyed;
#[cfg(feature = "postgres")]
pub(crate) mod moving;
pub(crate) mod policy_test;
mod polled;
pub(crate) mod prompt;
mod replay;
mod resume;
pub(crate) mod search;
pub(crate) mod session;
mod staged;
mod stored;
pub(crate) mod view;

use std::collections::VecDeque;
use std::fmt;

use std::sync::{Arc, Mutex};

pub use builder::RuntimeBuilder;
pub(crate) use keyed::Keyed;
pub use polled::{PolledRun, Progress};
pub(crate) use resume::{Parked, Resumable};
pub(crate) use staged::Disposal;
use tidegate_capability::{Limits, SyscallSpec, ToolSpec, hex};
use tidegate_vm::machine::Machine;

use crate::journal::Head;
use crate::report::{Ending, ReportParts};
use crate::run::bridge::offload;
use crate::run::shared::Shared;
use crate::run::{Audience, Invocation, Run, Start, Variables};
use crate::store::run_key::RunKey;
use crate::threads::block_on;
use crate::{Error, Failure, Policy, Report, RunOptions, Script, Status};

/// Runs scripts under one policy, with one set of tools.
///
/// It is `Send + Sync`, and a clone is the same runtime. Runs share its memory keys and its files,
/// and nothing else.
#[derive(Clone)]
pub struct Runtime {
    pub(crate) shared: Arc<Shared>,
    /// The settings that it was built from.
    recipe: Arc<RuntimeBuilder>,
    pub(crate) tenant: Arc<str>,
    /// Suspended runs, oldest first, where there is no store to resume them from.
    parked: Arc<Mutex<VecDeque<Parked>>>,
}

impl Runtime {
    /// Starts with no tools, no files, the default limits, and a policy that grants only the clock
    /// and entropy.
    pub fn builder() -> RuntimeBuilder {
        RuntimeBuilder::default()
    }

    /// Compiles a script once, to run it many times and from many threads.
    pub fn compile(&self, source: &str) -> Result<Script, Failure> {
        Script::from(source).compiled(&self.shared.limits)
    }

    /// Runs source text or a compiled [`Script`]. Whatever the script does, this returns a report.
    pub fn run(&self, script: impl Into<Script>) -> Report {
        self.run_with(script, RunOptions::new())
    }

    /// Runs a script with inputs, or other settings of its own.
    pub fn run_with(&self, script: impl Into<Script>, options: RunOptions) -> Report {
        block_on(self.run_as(script.into(), Invocation::blocking(options)))
    }

    /// Runs a script without blocking the caller's executor, which may be any. Dropping the future
    /// cancels the run.
    ///
    /// The script computes on a pooled thread, and holds none while it waits. Async tools and approvers
    /// are polled by this future.
    pub fn run_async<S: Into<Script>>(
        &self,
        script: S,
        options: RunOptions,
    ) -> impl Future<Output = Report> + Send + use<S> {
        let (runtime, script) = (self.clone(), script.into());
        async move {
            let worker = runtime.clone();
            let work = move |invocation| async move { worker.run_as(script, invocation).await };
            offload(&runtime.shared.tasks, options, work)
                .await
                .unwrap_or_else(|problem| runtime.stillborn(&problem))
        }
    }

    /// Polls `future` on this runtime's pool. It is for the wheel, which has no executor of its own.
    #[doc(hidden)]
    pub fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) -> Result<(), Error> {
        self.shared.tasks.spawn(Box::pin(future)).map_err(Error::Internal)
    }

    /// The same runtime, with another tenant's memory and runs.
    #[must_use]
    pub fn for_tenant(&self, tenant: &str) -> Self {
        Self { tenant: tenant.into(), ..self.clone() }
    }

    /// A runtime like this one, with the same memory and store, under another [`Policy`]. Other
    /// layers stay.
    pub fn with_policy(&self, policy: Policy) -> Result<Self, Error> {
        let mut recipe = RuntimeBuilder::clone(&self.recipe);
        recipe.policy_file = Some(policy);
        Ok(recipe.build()?.for_tenant(&self.tenant))
    }

    /// A runtime like this one, with the same memory and store, and with changed settings.
    #[doc(hidden)]
    pub fn rebuilt(&self, change: impl FnOnce(RuntimeBuilder) -> RuntimeBuilder) -> Result<Self, Error> {
        Ok(change(RuntimeBuilder::clone(&self.recipe)).build()?.for_tenant(&self.tenant))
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

    /// What [`Policy::lint`] finds in this runtime's policy file, and the rules that name none of its tools.
    pub fn lint(&self) -> Vec<crate::Finding> {
        self.shared
            .policy_file
            .iter()
            .flat_map(|policy| policy.lint_for(Some(&self.shared.offered())))
            .collect()
    }

    /// What an operator should hear before anything runs: the protections that are off, grants that add
    /// up to more than they seem to, and denies and asks that can match nothing. Building a runtime logs
    /// each through `tracing`.
    pub fn warnings(&self) -> Vec<String> {
        let of_file =
            self.shared.policy_file.iter().flat_map(|policy| policy.warnings(&self.shared.offered()));
        self.unprotected().iter().cloned().chain(of_file).chain(self.shared.toolbox.warnings()).collect()
    }

    async fn run_as(&self, script: Script, invocation: Invocation) -> Report {
        if invocation.options.key.is_some() {
            return Box::pin(self.run_once(script, invocation)).await;
        }
        let mut run = Run::new(&self.shared, self.new_key(), self.new_variables());
        let report = run.start(Start { script, audience: Audience::Host, claim: None }, invocation).await;
        self.park_if_needed(run, &report);
        report
    }

    fn park_if_needed(&self, run: Run, report: &Report) {
        if report.status() == Status::Suspended && !self.shared.keeps_journals {
            self.park(run, report);
        }
    }

    pub(crate) fn new_variables(&self) -> Variables {
        let mut machine = Machine::new([self.shared.randomness.draw(), self.shared.randomness.draw()]);
        if self.recipe.stress_collector {
            machine.stress_collector();
        }
        if self.recipe.avoid_fast_paths {
            machine.avoid_fast_paths();
        }
        Variables::new(machine)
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
        RunKey { id, tenant: Arc::clone(&self.tenant), session: None, key: None, digest_key: None }
    }

    pub(crate) fn key_in(&self, Head { summary, digest_key, .. }: &Head) -> RunKey {
        let (session, key) = (summary.session.as_deref().map(Arc::from), summary.key.clone());
        RunKey { session, key, digest_key: digest_key.clone(), ..self.key_of(summary.run_id.clone()) }
    }

    /// The report of a run that could not be given a thread.
    pub(crate) fn stillborn(&self, problem: &str) -> Report {
        self.never_begun(self.new_key(), Failure::internal(problem))
    }

    /// The report of a run that has no journal, since it could not begin.
    pub(crate) fn never_begun(&self, run: RunKey, why: Failure) -> Report {
        Report::new(
            Arc::new(run),
            Ending::failed(why),
            ReportParts::default(),
            self.shared.unprotected.clone(),
        )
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
