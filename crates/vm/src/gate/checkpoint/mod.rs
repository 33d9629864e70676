//! The life of a governed call: judged, perhaps asked about, permitted, perhaps retargeted, and settled.

mod clearance;
mod denial;
mod permit;
mod result;
mod retarget;

use alloc::{
    boxed::Box,
    collections::{BTreeMap, VecDeque},
    format,
    string::String,
    sync::Arc,
};

use tidegate_capability::{CapabilityRequest, Flow, LabelTable, Labels, Limit, Limits, Operation, Verdict};

use self::clearance::Clearance;
pub use self::permit::{Permit, Ticket};
use self::result::Expected;
pub(crate) use self::result::{Delivery, Settled};
use super::{Admitted, Host, Need, Outcome, Prepared, Question, Registry, Reply, boundary};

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
    open: BTreeMap<Ticket, Box<Open>>,
    /// The calls that need the host's attention, in order.
    agenda: VecDeque<(Ticket, Task)>,
    asking: Option<(Ticket, Operation, Clearance)>,
    /// The begun calls that have ended, in order.
    arrivals: VecDeque<Ticket>,
    /// The bytes that open calls hold outside the heap.
    held: usize,
}

enum Task {
    Judge(Operation),
    Permit(Operation, Clearance),
    /// Record that the effect itself refused.
    Refuse(Operation, String),
    Abandon,
}

/// Who collects a call's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Collector {
    Instruction,
    EventLoop,
    Nobody,
}

struct Open {
    builtin: &'static str,
    flow: Flow,
    line: u32,
    reply: Reply,
    size: usize,
    collector: Collector,
    mutating: bool,
    in_flight: bool,
    /// A copy of the operation in flight, if its effect may retarget it.
    retained: Option<Operation>,
    retargets: u32,
    /// The status, address and destination of each redirect so far.
    redirects: alloc::vec::Vec<tidegate_capability::Data>,
    expected: Expected,
    admitted: super::Attachment,
    settled: Option<Settled>,
}

impl Open {
    fn request<'a>(&'a self, operation: &'a Operation, table: &'a LabelTable) -> CapabilityRequest<'a> {
        CapabilityRequest::new(self.builtin, operation).with_flow(&self.flow, table).at(self.line)
    }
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
        let Prepared { builtin, operation, flow, reply, size, line, .. } = call.into_prepared();
        let open = Box::new(Open {
            builtin,
            flow,
            line,
            reply,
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
        self.agenda.push_back((ticket, Task::Judge(operation)));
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
            let (ticket, task) = self.agenda.pop_front()?;
            let need = match task {
                Task::Judge(operation) => self.judge(host, ticket, operation),
                Task::Permit(operation, clearance) => self.permit(ticket, operation, clearance),
                Task::Refuse(operation, reason) => {
                    self.record_refusal(host, ticket, &operation, reason);
                    None
                }
                Task::Abandon => Some(Need::Abandon(ticket)),
            };
            if need.is_some() {
                return need;
            }
        }
        Some(Need::Patience)
    }

    fn judge(&mut self, host: &mut dyn Host, ticket: Ticket, mut operation: Operation) -> Option<Need> {
        let ambient = self.author | self.on_all_output();
        let open = self.open.get_mut(&ticket)?;
        (open.flow.seen, open.flow.ambient) = (self.seen, ambient);
        let admitted = host.admit(ticket, &mut operation).map(|admitted| open.admitted = admitted);
        let cleared = clearance::clear(host, ticket, open, operation, &mut self.table, &self.registry);
        match cleared
            .and_then(|cleared| admitted.map(|()| cleared).map_err(|error| open.settle_with_error(error)))
        {
            Ok((operation, clearance)) if clearance.verdict == Verdict::Allow => {
                self.permit(ticket, operation, clearance)
            }
            Ok((operation, clearance)) => {
                self.asking = Some((ticket, operation, clearance));
                Some(Need::Answer(ticket))
            }
            Err(settled) => {
                self.settle(ticket, settled);
                None
            }
        }
    }

    /// The only place where a [`Permit`] is made.
    fn permit(&mut self, ticket: Ticket, operation: Operation, clearance: Clearance) -> Option<Need> {
        let open = self.open.get_mut(&ticket)?;
        if let Some(missing) = clearance::unregistered(&operation, open, &self.registry) {
            self.settle(ticket, missing);
            return None;
        }
        let stores = matches!(
            operation,
            Operation::WriteFile { .. } | Operation::MemoryPut { .. } | Operation::Rename { .. }
        );
        let carried = self.table.set(if stores { open.flow.all() } else { Labels::NONE }).to_provenance();
        (open.in_flight, open.mutating) = (true, clearance.mutating);
        open.retained = retarget::is_possible(&operation).then(|| operation.clone());
        Some(Need::Effect(Box::new(Permit {
            ticket,
            builtin: open.builtin,
            operation,
            flow: open.flow.clone(),
            line: open.line,
            mutating: clearance.mutating,
            grounds: clearance.grounds,
            decision: clearance.decision,
            carried,
            moved: clearance.moved,
            admitted: open.admitted.take(),
        })))
    }

    pub fn question(&self, ticket: Ticket) -> Option<Question<'_>> {
        let (_, operation, clearance) = self.asking.as_ref().filter(|(asked, ..)| *asked == ticket)?;
        let request = self
            .open
            .get(&ticket)?
            .request(operation, &self.table)
            .mutating(clearance.mutating)
            .in_call(Some(ticket.0));
        let requests = clearance.grounds.requests(request, &self.table).collect();
        Some(Question { request, reason: &clearance.question, requests })
    }

    pub fn answer(&mut self, ticket: Ticket, answer: Result<(), String>) {
        let Some((_, operation, clearance)) = self.asking.take_if(|(asked, ..)| *asked == ticket) else {
            return;
        };
        match (answer, self.open.get(&ticket)) {
            (Ok(()), _) => self.agenda.push_front((ticket, Task::Permit(operation, clearance))),
            (Err(reason), Some(open)) => {
                let reason = match clearance.question.as_str() {
                    "" => reason,
                    why => format!("{reason} (approval is needed: {why})"),
                };
                let denial = denial::deny(&open.request(&operation, &self.table), &reason, &self.table);
                self.settle(ticket, denial);
            }
            (Err(_), None) => {}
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
                self.agenda.push_back((ticket, Task::Refuse(operation, reason)));
                return Ok(open.flow.all());
            }
            (Outcome::Refused(reason), None) => {
                Settled { delivery: Delivery::Denial(reason), labels: open.flow.all() }
            }
            (Outcome::Retarget(to), retained) => {
                open.retargets += 1;
                match retarget::apply(retained, to, open) {
                    Ok(operation) => {
                        let labels = open.flow.all();
                        // The new target may be a stranger's words, and a denial would quote them.
                        self.seen |= labels;
                        self.agenda.push_back((ticket, Task::Judge(operation)));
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

    fn close(&mut self, ticket: Ticket) -> Option<Box<Open>> {
        let open = self.open.remove(&ticket)?;
        self.held -= open.size;
        Some(open)
    }

    /// The result of a call, if it has ended. It is given once.
    pub fn collect(&mut self, ticket: Ticket) -> Option<(Settled, Reply)> {
        self.open.get(&ticket)?.settled.as_ref()?;
        let open = self.close(ticket)?;
        Some((open.settled?, open.reply))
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
                    self.agenda.push_back((ticket, Task::Abandon));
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
