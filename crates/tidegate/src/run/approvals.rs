//! What a question flags, and what is kept when a person says to remember the answer.

use std::collections::HashMap;

use tidegate_capability::{Approval, Capability, CapabilityRequest};
use tidegate_vm::machine::{Judgement, Nearest, Ticket};

use super::Run;
use crate::StoreError;

/// A session remembers no more approved values than this, and asks about the rest each time.
const MOST_REMEMBERED: usize = 10_000;
const MOST_ITEMS: usize = 256;

/// Why the requests of the latest call were asked about. One question covers them all.
#[derive(Default)]
pub(super) struct Flagged {
    ticket: Option<Ticket>,
    /// For each capability and target, the allow that came nearest.
    asked: HashMap<(Capability, String), Option<Nearest>>,
    /// The first such rule that has a name.
    pub(super) nearest: Option<String>,
    pub(super) asks_each_time: bool,
}

impl Flagged {
    pub(super) fn note(&mut self, ticket: Ticket, request: &CapabilityRequest<'_>, judgement: &Judgement) {
        if self.ticket != Some(ticket) {
            *self = Self { ticket: Some(ticket), ..Self::default() };
        }
        let nearest = judgement.nearest.as_deref();
        self.nearest = self.nearest.take().or_else(|| nearest?.rule.clone());
        self.asks_each_time |= judgement.asks_each_time;
        self.asked.insert((request.capability(), request.target().to_owned()), nearest.cloned());
    }

    /// The arguments that the nearest rules don't cover. Where a request has no such rule, that is all of them.
    pub(super) fn flagged(&self, request: &CapabilityRequest<'_>) -> Vec<String> {
        let Some(nearest) = self.asked.values().map(Option::as_ref).collect::<Option<Vec<_>>>() else {
            return request.arguments().map(|argument| argument.shown_name().to_owned()).collect();
        };
        let mut names: Vec<_> =
            nearest.iter().flat_map(|each| &each.flagged).map(|each| each.argument.clone()).collect();
        names.sort_unstable();
        names.dedup();
        // An argument can be flagged for being left out, and then comes last.
        names.sort_by_cached_key(|name| {
            request.arguments().position(|given| given.name() == name).unwrap_or(usize::MAX)
        });
        names
    }
}

impl Run {
    /// Digests of the flagged values of the question under `ticket`, or with no nearest rule, the request as a whole.
    pub(super) fn approved_values(&self, ticket: Ticket) -> Vec<String> {
        let (Some(question), host) = (self.machine.question(ticket), &self.host) else {
            return Vec::new();
        };
        let mut digests = Vec::new();
        for request in &question.requests {
            let mut keep = |approval: Approval<'_>| digests.push(host.context.digest(request, approval));
            let Some(nearest) =
                host.flagged_now.asked.get(&(request.capability(), request.target().to_owned()))
            else {
                continue;
            };
            let Some(nearest) = nearest else {
                keep(Approval::Request);
                continue;
            };
            for flagged in &nearest.flagged {
                let (rule, argument, given) =
                    (&*flagged.under, &*flagged.argument, request.argument(&flagged.argument));
                let value = given.as_ref().map(|given| given.value());
                keep(Approval::Value { rule, argument, value });
                let items =
                    value.map_or(&[][..], |value| value.as_list().unwrap_or(std::slice::from_ref(value)));
                items.iter().take(MOST_ITEMS).for_each(|item| keep(Approval::Item { rule, argument, item }));
            }
        }
        digests
    }

    pub(super) fn remember(&self, digests: &[String]) -> Result<(), StoreError> {
        self.host.protections.change(|kept| {
            let room = MOST_REMEMBERED.saturating_sub(kept.approved.len());
            kept.approved.extend(digests.iter().take(room).cloned());
        })
    }
}
