//! Which labels a request will carry, and which it may.
//!
//! This part knows where data can go, and the host knows which labels arise where. "May" errs on the long side:
//! order is ignored, and an unknown call may store any of its arguments in any other. "Will" errs on the short
//! side: it follows only variables that are assigned in one place, and operations that are sure to keep a label.

mod calls;
mod expressions;
mod graph;
mod statements;

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::ops::Range;

use tidegate_capability::{Capability, Labels, NormalPath};
use tidegate_grammar::Span;

use self::{
    calls::NamedCall,
    graph::{Graph, Node},
};
use super::{Request, allowance::Allowance, value::Direct};
use crate::{
    compiler::{
        Tree, names,
        scope::{Binding, MODULE, ScopeId, VariableId},
    },
    gate::Registry,
};

/// Labels that are sure to be there, and all that may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Carried {
    pub sure: Labels,
    pub possible: Labels,
}

/// Where labels arise.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// The input at this position.
    Input(usize),
    Result(&'a Request),
}

/// A request's place in the [`Flows`].
#[derive(Clone, Debug, Default)]
pub struct RequestFlow {
    arguments: Vec<(String, Node)>,
    /// What may reach any argument that is not constant.
    others: Node,
    result: Node,
    /// Whether the result is the value of the call, and not something that the library makes from it.
    is_direct: bool,
    /// The first and last moments at which it may be made. The walk counts one for each place that makes requests.
    earliest: u32,
    latest: u32,
    /// Whether a run that gets past this place has made it.
    is_unconditional: bool,
}

/// The labels on one request.
#[derive(Debug, Default)]
pub struct Reached {
    /// By the names that policies use.
    pub arguments: Vec<(String, Carried)>,
    /// What may be on any argument that is not constant, besides.
    pub others: Labels,
    /// What the run has received by then.
    pub seen: Carried,
}

/// The ways that data can take through a script.
#[derive(Debug)]
pub struct Flows {
    graph: Graph,
    inputs: Vec<Node>,
}

impl Flows {
    /// The labels on each of the analysis's `requests`, given those that arise at each origin.
    pub fn label(
        mut self,
        requests: &[Request],
        mut arising: impl FnMut(Origin<'_>) -> Carried,
    ) -> Vec<Reached> {
        let inputs: Vec<Carried> = (0..self.inputs.len()).map(|nth| arising(Origin::Input(nth))).collect();
        let results: Vec<Carried> = requests.iter().map(|request| arising(Origin::Result(request))).collect();
        let flows = || requests.iter().map(|request| &request.flow).zip(&results);
        let given = || self.inputs.iter().copied().zip(&inputs);

        let all = inputs.iter().chain(&results).fold(Labels::NONE, |all, own| all | own.possible);
        let seeds = flows().map(|(flow, own)| (flow.result, own)).chain(given());
        let seeds = seeds.map(|(node, own)| (node, own.possible)).chain([(Node::ANYTHING, all)]);
        let possible = self.graph.spread(false, seeds);
        let seeds = flows().filter(|(flow, _)| flow.is_direct).map(|(flow, own)| (flow.result, own));
        let sure = self.graph.spread(true, seeds.chain(given()).map(|(node, own)| (node, own.sure)));
        // The result of a request that has no place in an expression may turn up anywhere.
        let stray = flows().filter(|(flow, _)| flow.result == Node::CLEAN);
        let stray = stray.fold(Labels::NONE, |all, (_, own)| all | own.possible);
        let may_carry =
            |node: Node| if node == Node::CLEAN { Labels::NONE } else { possible[node.value()] | stray };

        // What may have been received, and what has been, before each moment.
        let mut before = alloc::vec![Carried::default(); requests.len() + 3];
        before[0] = inputs.iter().fold(Carried::default(), |all, own| all.or(*own));
        for (flow, own) in flows() {
            let sure = if flow.is_unconditional && flow.is_direct { own.sure } else { Labels::NONE };
            let next = &mut before[flow.earliest as usize + 1];
            *next = next.or(Carried { sure, ..*own });
        }
        (1..before.len()).for_each(|moment| before[moment] = before[moment].or(before[moment - 1]));
        let at = |moment: u32| before[(moment as usize).min(before.len() - 1)];

        let reached = |flow: &RequestFlow| {
            let seen = Carried { sure: at(flow.earliest).sure, possible: at(flow.latest).possible };
            // No argument has a label before the run has received it.
            let on =
                |node: Node| Carried { sure: sure[node.value()], possible: may_carry(node) & seen.possible };
            let arguments = flow.arguments.iter().map(|(name, node)| (name.clone(), on(*node))).collect();
            Reached { arguments, others: on(flow.others).possible, seen }
        };
        flows().map(|(flow, _)| reached(flow)).collect()
    }
}

impl Carried {
    fn or(self, other: Self) -> Self {
        Self { sure: self.sure | other.sure, possible: self.possible | other.possible }
    }
}

/// What the first walk found out about a script.
#[derive(Clone, Copy)]
pub(super) struct Script<'s, 'a> {
    pub tree: &'s Tree<'a>,
    pub inputs: &'s [&'s str],
    pub registry: &'s Registry,
    pub direct: &'s BTreeMap<Span, Direct>,
    pub allowance: &'s Allowance<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot<'a> {
    Global(&'a str),
    Variable(VariableId),
    /// What a module keeps between calls.
    State(&'a str),
}

#[derive(Default)]
struct Variable {
    node: Node,
    assignments: usize,
    /// What was last assigned, if the variable is sure to get the labels that are on the whole of it.
    whole: Node,
    /// Its index in the functions, if what was last assigned is a plain `def`.
    function: Option<usize>,
    /// Whether all that it is ever given is a module, or a part of one, that keeps nothing.
    is_stateless: bool,
}

struct Tracer<'s, 'a> {
    script: Script<'s, 'a>,
    graph: Graph,
    requests: &'s mut [Request],
    /// The requests of each place that the walk has yet to reach.
    places: BTreeMap<Span, Range<usize>>,
    variables: BTreeMap<Slot<'a>, Variable>,
    functions: Vec<calls::Defined<'a>>,
    named_calls: Vec<NamedCall<'a>>,
    scope: ScopeId,
    /// What the function that is being read returns or yields, and the class whose body this is.
    result: Node,
    class: Node,
    /// Counts the places with requests that the walk has passed.
    clock: u32,
    /// The moment at which the outermost loop or function began, and the requests in it so far.
    repeating: Option<(u32, Vec<usize>)>,
    /// Whether this code may run at any later time.
    is_deferred: bool,
    is_conditional: bool,
    has_star_import: bool,
    habits: calls::Habits,
}

/// Gives each of `requests` its place in the flows. `places` says which of them are made where.
pub(super) fn follow(
    script: Script,
    places: BTreeMap<Span, Range<usize>>,
    requests: &mut [Request],
) -> Flows {
    // Until the walk finds its place, a request may be made at any time and with anything.
    let unplaced = RequestFlow { others: Node::ANYTHING, latest: u32::MAX, ..RequestFlow::default() };
    requests.iter_mut().for_each(|request| request.flow = unplaced.clone());
    let mut tracer = Tracer {
        script,
        graph: Graph::new(),
        requests,
        places,
        variables: BTreeMap::new(),
        functions: Vec::new(),
        named_calls: Vec::new(),
        scope: MODULE,
        result: Node::CLEAN,
        class: Node::CLEAN,
        clock: 0,
        repeating: None,
        is_deferred: false,
        is_conditional: false,
        has_star_import: false,
        habits: calls::Habits::of(script.tree),
    };
    let inputs: Vec<Node> = script.inputs.iter().map(|_| tracer.graph.node()).collect();
    if !tracer.requests.is_empty() {
        for (name, node) in script.inputs.iter().zip(&inputs) {
            let name = script.tree.arena.alloc_str(name);
            tracer.bind(name, *node, true);
        }
        tracer.block(script.tree.body);
        tracer.resolve_named_calls();
        tracer.link_sole_assignments();
        tracer.link_stores();
    }
    Flows { graph: tracer.graph, inputs }
}

impl<'a> Tracer<'_, 'a> {
    fn may_go_on(&self) -> bool {
        self.script.allowance.step(self.graph.size())
    }

    fn slot(&self, name: &'a str) -> Slot<'a> {
        match self.script.tree.scopes.resolve(self.scope, name) {
            Binding::Variable(id) => Slot::Variable(id),
            Binding::Global | Binding::Member => Slot::Global(name),
        }
    }

    fn variable(&mut self, slot: Slot<'a>) -> &mut Variable {
        self.variables
            .entry(slot)
            .or_insert_with(|| Variable { node: self.graph.node(), ..Variable::default() })
    }

    /// Assigns `value`, or a part of it. With `keeps_labels`, it is sure to have the labels of the whole.
    fn bind(&mut self, name: &'a str, value: Node, keeps_labels: bool) -> &mut Variable {
        let slot = self.slot(name);
        let node = self.variable(slot).node;
        self.graph.share(value, node);
        let is_member = self.script.tree.scopes.resolve(self.scope, name) == Binding::Member;
        if is_member {
            self.graph.share(node, self.class);
        }
        let variable = self.variable(slot);
        let whole = if keeps_labels && !is_member { value } else { Node::CLEAN };
        *variable = Variable { node, assignments: variable.assignments + 1, whole, ..Variable::default() };
        variable
    }

    /// The variable, if it can mean nothing but what its one assignment gave it.
    fn sole(&self, slot: Slot<'a>) -> Option<&Variable> {
        let may_be_other = matches!(slot, Slot::Global(name)
            if self.has_star_import || names::is_global(name) || self.script.registry.spelled(false, name).is_some());
        self.variables.get(&slot).filter(|variable| variable.assignments == 1 && !may_be_other)
    }

    fn link_sole_assignments(&mut self) {
        let links =
            self.variables.keys().filter_map(|slot| self.sole(*slot)).map(|own| (own.whole, own.node));
        links.collect::<Vec<_>>().into_iter().for_each(|(value, node)| self.graph.surely(value, node));
    }

    /// A file or a memory key keeps the labels of what this script writes to it.
    fn link_stores(&mut self) {
        // For files and for memory: what is written to a place that is not known, and what is written at all.
        let shared = [(); 2].map(|()| [self.graph.node(), self.graph.node()]);
        let mut known = BTreeMap::new();
        for request in self.requests.iter() {
            let (kind, writes) = match request.capability {
                Capability::FsRead => (0, false),
                Capability::FsWrite | Capability::Subprocess => (0, true),
                Capability::MemoryRead => (1, false),
                Capability::MemoryWrite => (1, true),
                _ => continue,
            };
            let ([unknown, all], flow) = (shared[kind], &request.flow);
            let target = request.target.as_deref().filter(|_| request.capability != Capability::Subprocess);
            let target = target.and_then(|target| NormalPath::from_script(target).ok());
            let place =
                target.map(|target| *known.entry((kind, target)).or_insert_with(|| self.graph.node()));
            if writes {
                let place = place.filter(|_| request.builtin != "rename_file").unwrap_or(unknown);
                self.graph.copy(flow.result, place);
                self.graph.copy(place, all);
            } else {
                self.graph.copy(place.unwrap_or(all), flow.result);
                self.graph.copy(unknown, flow.result);
            }
        }
    }

    /// Reads code that a run may skip.
    fn maybe<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = core::mem::replace(&mut self.is_conditional, true);
        let result = read(self);
        self.is_conditional = outer;
        result
    }

    /// Reads code that may run many times; if it `is_deferred`, at any later time too.
    fn repeatedly<T>(&mut self, is_deferred: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let (is_outermost, was_deferred) = (self.repeating.is_none(), self.is_deferred);
        self.repeating.get_or_insert((self.clock, Vec::new()));
        self.is_deferred |= is_deferred;
        let result = self.maybe(read);
        self.is_deferred = was_deferred;
        for index in self.repeating.take_if(|_| is_outermost).into_iter().flat_map(|(_, inside)| inside) {
            let flow = &mut self.requests[index].flow;
            flow.latest = flow.latest.max(self.clock);
        }
        result
    }

    /// Notes that the requests of a place are made now, or with `is_late`, from now on.
    fn place(&mut self, requests: Range<usize>, flow: &RequestFlow, is_late: bool) {
        let earliest = self.repeating.as_ref().map_or(self.clock, |(start, _)| *start);
        let latest = if is_late || self.is_deferred { u32::MAX } else { self.clock };
        for request in &mut self.requests[requests.clone()] {
            request.flow = RequestFlow {
                earliest,
                latest,
                is_unconditional: !self.is_conditional && !is_late,
                ..flow.clone()
            };
        }
        self.clock += u32::from(!requests.is_empty());
        self.repeating.iter_mut().for_each(|(_, inside)| inside.extend(requests.clone()));
    }
}
