//! The order in which governed calls are judged, performed and collected. Nothing here decides on one.

use alloc::{
    boxed::Box,
    collections::{BTreeMap, VecDeque},
    string::String,
    sync::Arc,
};

use tidegate_capability::{LabelTable, Labels, Limit, Limits, Operation};

use super::{
    Admitted, Host, Need, Outcome, Prepared, Question, Registry, ResultForm, Ticket,
    judge::{self, Allowed, Ruling, Unanswered},
    open_call::{Collector, Expected, OpenCall, Settled, denial, retarget},
};
use crate::boundary;

/// A machine's labels, and the calls that it has open.
#[derive(Default)]
pub(crate) struct Checkpoint {
    pub table: LabelTable,
    /// All that the machine has received. It outlives a run, as the variables do.
    pub seen: Labels,
    /// All that the scripts' author has read.
    pub author: Labels,
    registry: Arc<Registry>,
    calls: u64,
    last_ticket: u64,
    open: BTreeMap<Ticket, Box<OpenCall>>,
    /// The calls that need the host's attention, in order.
    agenda: VecDeque<(Ticket, Chore)>,
    asking: Option<(Ticket, Unanswered)>,
    /// The begun calls that have ended, in order.
    arrivals: VecDeque<Ticket>,
    /// The bytes that open calls hold outside the heap.
    held: usize,
}

#[expect(clippy::large_enum_variant, reason = "few are queued at once, and a box would cost every call")]
enum Chore {
    Judge(Operation),
    Permit(Allowed),
    /// Record that the effect itself refused.
    Refuse(Operation, String),
    Abandon,
}

impl Checkpoint {
    /// Forgets the last run's calls. Its labels stay.
    pub fn restart(&mut self, registry: Arc<Registry>) {
        let (table, seen, author) = (core::mem::take(&mut self.table), self.seen, self.author);
        *self = Self { table, seen, author, registry, ..Self::default() };
    }

    /// What all output carries: an author who may have been steered can copy anything out through branches.
    pub fn on_all_output(&self) -> Labels {
        if self.table.set(self.author).is_untrusted() { self.seen } else { Labels::NONE }
    }

    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// How many calls have reached the gate in this run.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// Takes a call in. [`attend`](Self::attend) judges it.
    pub fn submit(&mut self, call: Admitted, collector: Collector, limits: &Limits) -> Result<Ticket, Limit> {
        self.calls += 1;
        self.held += call.size;
        self.check(limits)?;
        self.last_ticket += 1;
        let ticket = Ticket(self.last_ticket);
        let Prepared { builtin, operation, flow, form, size, line, .. } = call.into_prepared();
        let open = Box::new(OpenCall {
            builtin,
            flow,
            line,
            form,
            size,
            collector,
            mutating: false,
            in_flight: false,
            retained: None,
            retargets: 0,
            redirects: Default::default(),
            expected: Expected::default(),
            admitted: None,
            settled: None,
        });
        self.open.insert(ticket, open);
        self.agenda.push_back((ticket, Chore::Judge(operation)));
        Ok(ticket)
    }

    fn check(&self, limits: &Limits) -> Result<(), Limit> {
        if self.calls > limits.calls {
            return Err(Limit::Calls);
        }
        if self.held > limits.memory { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Works through the agenda, up to the first thing that the host must do.
    pub fn attend(&mut self, host: &mut dyn Host) -> Option<Need> {
        while self.asking.is_none() {
            let (ticket, chore) = self.agenda.pop_front()?;
            let need = match chore {
                Chore::Judge(operation) => self.judge(host, ticket, operation),
                Chore::Permit(allowed) => self.follow(ticket, Ruling::Allowed(allowed)),
                Chore::Refuse(operation, reason) => {
                    let refuse = |open: &OpenCall| {
                        judge::record_refusal(host, ticket, open, &operation, reason, &self.table)
                    };
                    let denial = self.open.get(&ticket).map(Box::as_ref).map(refuse);
                    denial.and_then(|denial| self.follow(ticket, Ruling::Ended(denial)))
                }
                Chore::Abandon => Some(Need::Abandon(ticket)),
            };
            if need.is_some() {
                return need;
            }
        }
        Some(Need::Patience)
    }

    fn judge(&mut self, host: &mut dyn Host, ticket: Ticket, operation: Operation) -> Option<Need> {
        let ambient = self.author | self.on_all_output();
        let open = self.open.get_mut(&ticket)?;
        (open.flow.seen, open.flow.ambient, open.flow.author) = (self.seen, ambient, self.author);
        let ruling = judge::rule_on(host, ticket, open, operation, &mut self.table, &self.registry);
        self.follow(ticket, ruling)
    }

    fn follow(&mut self, ticket: Ticket, ruling: Ruling) -> Option<Need> {
        let open = self.open.get_mut(&ticket)?;
        let ended = match ruling {
            Ruling::Allowed(allowed) => match allowed.permit(ticket, open, &self.table, &self.registry) {
                Ok(permit) => {
                    (open.in_flight, open.mutating) = (true, permit.is_mutating());
                    open.retained =
                        retarget::is_possible(permit.operation()).then(|| permit.operation().clone());
                    return Some(Need::Effect(permit));
                }
                Err(ended) => ended,
            },
            Ruling::Ask(unanswered) => {
                self.asking = Some((ticket, unanswered));
                return Some(Need::Answer(ticket));
            }
            Ruling::Ended(ended) => ended,
        };
        self.settle(ticket, ended);
        None
    }

    pub fn question(&self, ticket: Ticket) -> Option<Question<'_>> {
        let (_, unanswered) = self.asking.as_ref().filter(|(asked, _)| *asked == ticket)?;
        Some(unanswered.question(ticket, self.open.get(&ticket)?, &self.table))
    }

    pub fn answer(&mut self, ticket: Ticket, answer: Result<(), String>) {
        let Some((_, unanswered)) = self.asking.take_if(|(asked, _)| *asked == ticket) else { return };
        match self.open.get(&ticket).map(|open| unanswered.answer(answer, open, &self.table)) {
            Some(Ok(allowed)) => self.agenda.push_front((ticket, Chore::Permit(allowed))),
            Some(Err(denial)) => _ = self.settle(ticket, denial),
            None => {}
        }
    }

    /// Takes an effect's outcome, and gives all the labels that the script will see on it.
    pub fn complete(&mut self, ticket: Ticket, outcome: Outcome, limits: &Limits) -> Result<Labels, Limit> {
        let Some(open) = self.open.get_mut(&ticket).filter(|open| open.in_flight) else {
            return Ok(Labels::NONE);
        };
        open.in_flight = false;
        let settled = match (outcome, open.retained.take()) {
            (Outcome::Limit(limit), _) => return Err(limit),
            (Outcome::Done(result), retained) => {
                let result = retarget::with_redirects(result, open);
                let size = boundary::measure(result.data(), limits)?;
                (open.size, self.held) = (open.size + size, self.held + size);
                open.settle_with(result, retained.as_ref(), &mut self.table)
            }
            (Outcome::Failed(error), _) => open.settle_with_error(error),
            (Outcome::Refused(reason), Some(operation)) => {
                // A command can be refused for what it wrote, and the reason then quotes a name that it chose.
                if matches!(operation, Operation::Subprocess(_)) {
                    open.flow.ambient |= open.expected.on_error();
                    self.seen |= open.flow.ambient;
                }
                self.agenda.push_back((ticket, Chore::Refuse(operation, reason)));
                return Ok(open.flow.all());
            }
            (Outcome::Refused(reason), None) => denial::refuse(reason, &open.flow, &self.table),
            (Outcome::Retarget(to), retained) => {
                open.retargets += 1;
                match retarget::apply(retained, to, open) {
                    Ok(operation) => {
                        let labels = open.flow.all();
                        // The new target may be a stranger's words, and a denial would quote them.
                        self.seen |= labels;
                        self.agenda.push_back((ticket, Chore::Judge(operation)));
                        return self.check(limits).map(|()| labels);
                    }
                    Err(error) => open.settle_with_error(error),
                }
            }
        };
        let labels = self.settle(ticket, settled);
        self.check(limits).map(|()| labels)
    }

    /// All the labels that the script would see on `outcome`.
    pub fn labels_of(&mut self, ticket: Ticket, outcome: &Outcome) -> Labels {
        // With nothing to go by, as for an abandoned call, the safe answer is all there are.
        self.open.get(&ticket).map_or(self.table.all(), |open| open.labels_of(outcome, &mut self.table))
    }

    fn settle(&mut self, ticket: Ticket, settled: Settled) -> Labels {
        let labels = settled.all_labels();
        let Some(open) = self.open.get_mut(&ticket) else { return labels };
        open.settled = Some(settled);
        self.seen |= labels;
        match open.collector {
            Collector::Instruction => {}
            Collector::EventLoop => self.arrivals.push_back(ticket),
            Collector::Nobody => drop(self.close(ticket)),
        }
        labels
    }

    fn close(&mut self, ticket: Ticket) -> Option<Box<OpenCall>> {
        let open = self.open.remove(&ticket)?;
        self.held -= open.size;
        Some(open)
    }

    /// The result of a call, if it has ended. It is given once.
    pub fn collect(&mut self, ticket: Ticket) -> Option<(Settled, ResultForm)> {
        self.open.get(&ticket)?.settled.as_ref()?;
        let open = self.close(ticket)?;
        Some((open.settled?, open.form))
    }

    /// The next begun call that has ended.
    pub fn next_arrival(&mut self) -> Option<Ticket> {
        core::iter::from_fn(|| self.arrivals.pop_front()).find(|ticket| self.open.contains_key(ticket))
    }

    /// Whether any call has yet to end.
    pub fn is_busy(&self) -> bool {
        self.open.values().any(|open| open.settled.is_none())
    }

    pub fn abandon(&mut self, ticket: Ticket, let_finish: bool) {
        match self.open.get_mut(&ticket) {
            Some(open) if let_finish && open.mutating && open.settled.is_none() => {
                open.collector = Collector::Nobody
            }
            Some(open) => {
                if open.in_flight {
                    self.agenda.push_back((ticket, Chore::Abandon));
                }
                self.close(ticket);
            }
            None => {}
        }
    }

    /// Abandons every call at the end of a run, and lets those that change something finish.
    pub fn wind_down(&mut self) {
        for ticket in self.open.keys().copied().collect::<alloc::vec::Vec<_>>() {
            self.abandon(ticket, true);
        }
    }
}
