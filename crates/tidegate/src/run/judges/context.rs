//! The run behind a request: its names, its sets, its remembered approvals and its deadline.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::journal::Secret;
use crate::journal::budgets::{Accounts, Spending};
use tidegate_capability::exact::Exact;
use tidegate_capability::{Approval, Budget, CapabilityRequest, Data, Limit, RunContext, Verdict};
use tidegate_vm::machine::{Interrupt, Layers};

use crate::journal::protections::SharedProtections;
use crate::policy::sets::member;
use crate::run::shared::Shared;
use crate::store::run_key::RunKey;

/// Cloning is cheap.
#[derive(Clone)]
pub(crate) struct JudgingContext {
    shared: Arc<Shared>,
    protections: SharedProtections,
    run: Option<Arc<RunKey>>,
    deadline: Option<Arc<dyn Interrupt>>,
    /// The limit that cut some judging short.
    overran: Arc<OnceLock<Limit>>,
    tenant: Arc<str>,
    pub(crate) spending: Spending,
    /// Whether a request may have more arguments than it shows.
    is_partial: bool,
    ignores_budgets: bool,
}

impl JudgingContext {
    /// For previews, which belong to no run.
    pub(crate) fn supposed(shared: &Arc<Shared>, tenant: &Arc<str>, protections: &SharedProtections) -> Self {
        Self {
            shared: Arc::clone(shared),
            protections: protections.clone(),
            run: None,
            deadline: None,
            overran: Arc::default(),
            tenant: Arc::clone(tenant),
            spending: Spending::default(),
            is_partial: false,
            ignores_budgets: false,
        }
    }

    pub(crate) fn in_run(self, run: &Arc<RunKey>) -> Self {
        Self { run: Some(Arc::clone(run)), ..self }
    }

    /// For the next invocation of a run that has spent this much.
    pub(crate) fn having_spent(self, spending: &Spending) -> Self {
        Self { spending: spending.clone(), ..self }
    }

    /// For a preview of a request of which only some arguments are known.
    pub(crate) fn partial(self, is_partial: bool) -> Self {
        Self { is_partial, ..self }
    }

    /// For what an effect asks about the paths that it meets. Those are not calls, and cost nothing.
    pub(crate) fn without_budgets(self) -> Self {
        Self { ignores_budgets: true, ..self }
    }

    pub(crate) fn accounts(&self) -> Accounts<'_> {
        let (store, run_id) = (&*self.shared.archive.store, self.run_id().unwrap_or_default());
        Accounts { store, tenant: &self.tenant, protections: &self.protections, run_id }
    }

    pub(crate) fn until(self, deadline: Arc<dyn Interrupt>) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// For previews, which may take `time` between them.
    pub(crate) fn for_at_most(self, time: Duration) -> Self {
        self.until(Arc::new(Deadline(Instant::now().checked_add(time))))
    }

    /// The runtime's judges, for requests made in these circumstances.
    pub(crate) fn layers(&self) -> Layers<'_> {
        Layers { context: Some(self), ..self.shared.judges.layers() }
    }

    pub(crate) fn overran(&self) -> Option<Limit> {
        self.overran.get().copied()
    }

    /// Stands for all the approvals that are remembered.
    pub(crate) fn approvals(&self) -> String {
        self.protections.read(|kept| format!("{:?}", kept.approved))
    }

    /// What is kept of an approval. It is keyed, since the values may be secret.
    pub(crate) fn digest(&self, request: &CapabilityRequest<'_>, approval: Approval<'_>) -> String {
        Self::digest_under(self.shared.archive.key.current(), request, approval)
    }

    fn digest_under(key: &Secret, request: &CapabilityRequest<'_>, approval: Approval<'_>) -> String {
        let about = |kind, rule, argument| {
            ["approval", kind, request.capability().name(), request.target(), rule, argument]
        };
        let sign = |parts: [&str; 6], value: Option<&Data>| match value
            .filter(|value| value.as_str().is_some())
            .and_then(member)
        {
            Some(text) => key.sign_value(&parts, &[Exact(&Data::Text(text.into_owned()))]),
            None => key.sign_value(&parts, &Vec::from_iter(value.map(Exact))),
        };
        match approval {
            Approval::Value { rule, argument, value } => sign(about("value", rule, argument), value),
            Approval::Item { rule, argument, item } => sign(about("item", rule, argument), Some(item)),
            Approval::Request => {
                let mut arguments: Vec<_> = request.arguments().collect();
                arguments.sort_by_key(|argument| argument.name());
                let exact: Vec<_> = arguments.iter().map(|each| (each.name(), Exact(each.value()))).collect();
                key.sign_value(&about("request", request.builtin(), ""), &exact)
            }
        }
    }
}

impl RunContext for JudgingContext {
    fn run_id(&self) -> Option<&str> {
        Some(&self.run.as_ref()?.id)
    }

    fn session(&self) -> Option<&str> {
        self.run.as_ref()?.session.as_deref()
    }

    fn is_in_set(&self, set: &str, value: &Data) -> bool {
        match &self.shared.policy_file {
            Some(policy) if policy.has_set(set) => policy.is_in_set(set, value, self),
            _ => self.was_added(set, value, false),
        }
    }

    fn was_added(&self, set: &str, value: &Data, loosely: bool) -> bool {
        self.protections.read(|kept| kept.sets.holds(set, value, loosely))
    }

    fn was_approved(&self, request: &CapabilityRequest<'_>, approval: Approval<'_>) -> bool {
        if self.protections.read(|kept| kept.approved.is_empty()) {
            return false;
        }
        let keys = self.shared.archive.key.all();
        let mut digests = keys.iter().map(|key| Self::digest_under(key, request, approval));
        digests.any(|digest| self.protections.read(|kept| kept.approved.contains(&digest)))
    }

    fn objection_of(&self, budget: &Budget, request: &CapabilityRequest<'_>) -> Option<(Verdict, String)> {
        (!self.ignores_budgets)
            .then(|| self.spending.weigh(budget, request, self.is_partial, &self.accounts()))?
    }

    fn is_out_of_time(&self) -> bool {
        let limit = self.deadline.as_ref().and_then(|deadline| deadline.poll());
        limit.map(|limit| self.overran.get_or_init(|| limit)).is_some()
    }

    fn to_shared(&self) -> Arc<dyn RunContext> {
        Arc::new(self.clone())
    }
}

impl fmt::Debug for JudgingContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JudgingContext").field("run", &self.run).finish_non_exhaustive()
    }
}

struct Deadline(Option<Instant>);

impl Interrupt for Deadline {
    fn poll(&self) -> Option<Limit> {
        self.0.filter(|deadline| Instant::now() >= *deadline).map(|_| Limit::Time)
    }
}
