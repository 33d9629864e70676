//! What an effect may know about the run that it belongs to.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tidegate_capability::{
    Capability, CapabilityRequest, Data, Extent, Flow, LabelTable, Limits, NormalPath, Operation, Provenance,
    SECRET, Verdict, WriteMode,
};
use tidegate_vm::machine::Permit;

use super::Halt;
use super::file_labels::{RunningChild, holds_secret, label_staged, secrets_on_disk, secrets_version};
use crate::boundary::effects::{Context, Effects, Outcome, PathTest, Reach, StagingBounds, Written};
use crate::run::judges::JudgingContext;
use crate::run::shared::Shared;
use crate::store::run_key::RunKey;
use crate::store::{Fence, wait_for_claim};
use crate::threads::lock;
use crate::tools::json_size::largest_record;
use crate::{Cancellation, Claim, Store, StoreError};

/// How long to wait for a lock, if the run's own time allows that much.
const PATIENCE: Duration = Duration::from_secs(60);

/// It owns all that it holds, so that it can go with the effect to another thread.
pub(crate) struct Surroundings {
    pub(super) shared: Arc<Shared>,
    pub(super) run: Arc<RunKey>,
    /// The sources of the request's target.
    pub(super) target: Provenance,
    /// The sources of its target and all its arguments.
    pub(super) arguments: Provenance,
    /// What the run has seen, in the terms of `table`, for rules that depend on it.
    flow: Flow,
    table: LabelTable,
    context: JudgingContext,
    pub(super) cancellation: Cancellation,
    /// The leases that give the right to perform it.
    pub(super) fence: Fence,
    pub(super) stages_writes: bool,
    /// The id under which the labels of its staged writes are kept: their review's, or else the run's.
    pub(super) staged_id: String,
    max_bytes: usize,
    max_written: usize,
    max_staged: usize,
    /// The bytes of JSON that may go to the store at once.
    pub(super) max_record: usize,
    child: Mutex<Option<RunningChild>>,
}

impl Surroundings {
    /// For looking at a run's files while it is not going on.
    pub(crate) fn at_rest(
        shared: &Arc<Shared>,
        run: &Arc<RunKey>,
        effects: &Effects,
        limits: &Limits,
    ) -> Self {
        Self {
            shared: Arc::clone(shared),
            run: Arc::clone(run),
            target: Provenance::new(),
            arguments: Provenance::new(),
            flow: Flow::default(),
            table: LabelTable::new(),
            context: JudgingContext::supposed(shared, &run.tenant, &Default::default()).without_budgets(),
            cancellation: Cancellation::default(),
            fence: Fence::default(),
            stages_writes: effects.stages_writes(),
            staged_id: effects.review().unwrap_or(&run.id).to_owned(),
            max_bytes: limits.value_size.min(limits.memory),
            max_written: limits.written,
            max_staged: limits.memory / 2,
            max_record: largest_record(limits),
            child: Mutex::new(None),
        }
    }

    /// For work that must stop when `cancellation` is raised.
    pub(crate) fn until(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }

    /// For work that must not begin once one of these leases is lost.
    pub(crate) fn resting_on(self, fence: Fence) -> Self {
        Self { fence, ..self }
    }

    pub(super) fn check_time(&self) -> Result<(), Halt> {
        self.cancellation.limit().map_or(Ok(()), |limit| Err(Halt::Limit(limit)))
    }

    /// Takes the lock on one of a tenant's tables, among all the threads and processes that share the store.
    pub(super) fn lock(&self, tenant: &str, table: &str) -> Result<Claim, Halt> {
        let began = Instant::now();
        let mut give_up = || self.cancellation.is_cancelled() || began.elapsed() > PATIENCE;
        match wait_for_claim(&*self.shared.archive.store, tenant, &["table", table], &mut give_up)? {
            Some(claim) => Ok(claim),
            None => self.check_time().and(Err(Halt::Store(held_too_long(table)))),
        }
    }

    /// With the run's sets, for the rules that name them.
    pub(crate) fn within(self, context: &JudgingContext) -> Self {
        Self { context: context.clone().without_budgets(), ..self }
    }

    /// For performing `permit`, whose labels `table` explains.
    pub(crate) fn around(self, permit: &Permit, table: &LabelTable, cancellation: Cancellation) -> Self {
        let request = permit.request(table);
        let probes = matches!(
            permit.operation(),
            Operation::ListDir { .. }
                | Operation::Subprocess(_)
                | Operation::MemoryKeys
                | Operation::EnvNames
        );
        let (flow, table) = match probes {
            true => (Flow { seen: request.seen().bits(), ..Flow::default() }, table.clone()),
            false => Default::default(),
        };
        let (target, arguments) =
            (request.target_labels().to_provenance(), request.carries().to_provenance());
        Self { target, arguments, flow, table, cancellation, ..self }
    }

    /// Whether a listing may show what `operation` would read.
    pub(super) fn allows(&self, builtin: &str, operation: &Operation) -> bool {
        self.probe(builtin, operation) != Verdict::Deny
    }

    /// What the floor and the policy would say. Nothing is recorded, and nobody is asked.
    fn probe(&self, builtin: &str, operation: &Operation) -> Verdict {
        let request = CapabilityRequest::new(builtin, operation).with_flow(&self.flow, &self.table);
        let layers = self.context.layers();
        if layers.floor.refuses(&request).is_some() {
            Verdict::Deny
        } else {
            layers.decide(&request).verdict()
        }
    }

    fn is_secret_by_rule(&self, path: &NormalPath) -> bool {
        let read = Operation::ReadFile { path: path.clone(), extent: Extent::Whole };
        let request = CapabilityRequest::new("read_file", &read).with_flow(&self.flow, &self.table);
        let decision = self.context.layers().decide(&request);
        decision.result_labels().labels.iter().any(|label| label == SECRET)
    }

    fn probe_path(&self, capability: Capability, path: &NormalPath) -> Verdict {
        let path = path.clone();
        if capability == Capability::FsWrite {
            let write = Operation::WriteFile { path, content: Data::from(""), mode: WriteMode::Replace };
            self.probe("write_file", &write)
        } else {
            self.probe("read_file", &Operation::ReadFile { path, extent: Extent::Whole })
        }
    }
}

/// The same lock, for work that must be done even if the run's time is up.
pub(super) fn lock_regardless(store: &dyn Store, tenant: &str, table: &str) -> Result<Claim, StoreError> {
    let began = Instant::now();
    wait_for_claim(store, tenant, &["table", table], &mut || began.elapsed() > PATIENCE)?
        .ok_or_else(|| held_too_long(table))
}

fn held_too_long(table: &str) -> StoreError {
    StoreError::Unavailable(format!("another run has held the lock on {table} for too long"))
}

impl Context for Surroundings {
    fn permits(&self, capability: Capability, path: &NormalPath) -> bool {
        self.probe_path(capability, path) == Verdict::Allow
    }

    fn denies(&self, capability: Capability, path: &NormalPath) -> bool {
        self.probe_path(capability, path) == Verdict::Deny
    }

    fn holds_secret(&self, path: &NormalPath) -> bool {
        self.is_secret_by_rule(path) || holds_secret(path, self).unwrap_or(true)
    }

    fn secrets_on_disk(&self, root: &NormalPath) -> PathTest<'_> {
        let was_written = secrets_on_disk(root, self);
        Box::new(move |path| self.is_secret_by_rule(path) || was_written(path))
    }

    fn rules_version(&self) -> Option<String> {
        let policy = self.shared.policy_file.as_ref().filter(|_| !self.shared.judges_in_code)?;
        let seen = policy.state_of_file_rules(|label| self.table.set(self.flow.seen).has(label))?;
        Some(format!("{} {seen:?} {}", secrets_version(self)?, self.context.approvals()))
    }

    fn carries_secret(&self) -> bool {
        self.arguments.has(SECRET)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.shared.environment.get(name)
    }

    fn remaining(&self) -> Duration {
        self.cancellation.remaining().unwrap_or(Duration::MAX)
    }

    fn cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    fn max_written(&self) -> usize {
        self.max_written
    }

    fn staging_bounds(&self) -> StagingBounds {
        StagingBounds {
            copied: self.max_written,
            held: self.max_staged,
            recorded: self.shared.keeps_journals.then_some(self.max_record),
            signal: self.cancellation.clone(),
        }
    }

    fn child_starts(&self, reach: Reach) -> Result<(), Outcome> {
        *lock(&self.child) = Some(RunningChild::announce(reach, self)?);
        Ok(())
    }

    fn child_staged(&self, written: &Written) -> Result<(), Outcome> {
        Ok(label_staged(written, self)?)
    }

    fn child_ended(&self, written: Option<Written>) {
        let child = lock(&self.child).take();
        // If this fails, its labels go on counting for all that has changed, and a later run finishes the work.
        let _ = child.map(|child| child.label_files(written, self));
    }
}
