//! Calls: of governed builtins and tools, of a script's own functions, and of anything else.

use alloc::{collections::BTreeSet, string::String, vec::Vec};

use tidegate_capability::Capability;
use tidegate_grammar::{
    Span,
    ast::{Argument, Expr, ExprKind, Function, ParameterKind},
};

use super::{Node, RequestFlow, Slot, Tracer};
use crate::{
    check::{governed, value::Direct},
    compiler::{
        Tree,
        scope::{Scope, ScopeKind},
    },
    gate::Registry,
};

/// Builtins whose result is sure to have the labels of their first argument.
const CONVERSIONS: [&str; 9] = ["fence", "float", "int", "len", "list", "repr", "sanitize", "sorted", "str"];
/// Other builtins that store nothing in their arguments, and call none unless it is given by name.
const READERS: [&str; 16] = [
    "abs",
    "all",
    "any",
    "bool",
    "dict",
    "enumerate",
    "isinstance",
    "max",
    "min",
    "print",
    "range",
    "round",
    "set",
    "sum",
    "tuple",
    "zip",
];
/// Methods of the builtin types that do neither.
const READING_METHODS: [&str; 12] = [
    "count",
    "endswith",
    "find",
    "format",
    "get",
    "index",
    "join",
    "partition",
    "replace",
    "split",
    "startswith",
    "strip",
];
/// Special methods that are given nothing by an operator.
const NO_OPERATORS: [&str; 9] = [
    "__doc__",
    "__enter__",
    "__exit__",
    "__init__",
    "__iter__",
    "__len__",
    "__post_init__",
    "__repr__",
    "__str__",
];

/// What in a script takes away the certainty that reading changes nothing.
pub(super) struct Habits {
    /// Whether an operator or a subscript may store its operand.
    pub has_operators: bool,
    /// Those of [`READING_METHODS`] that its classes define.
    redefined: BTreeSet<&'static str>,
}

impl Habits {
    pub fn of(tree: &Tree) -> Self {
        let is_class = |(_, scope): &(usize, &Scope)| scope.kind == ScopeKind::Class;
        let classes = tree.scopes.scopes.iter().enumerate().filter(is_class);
        let members: BTreeSet<&str> = classes.flat_map(|(id, _)| tree.scopes.names_in(id)).collect();
        Self {
            has_operators: tree.source.contains("defaultdict")
                || members.iter().any(|name| name.starts_with("__") && !NO_OPERATORS.contains(name)),
            redefined: READING_METHODS.into_iter().filter(|name| members.contains(name)).collect(),
        }
    }
}

/// A function of the script.
pub(super) struct Defined<'a> {
    pub function: &'a Function<'a>,
    pub parameters: Vec<Node>,
    pub result: Node,
}

/// A call of a variable. Only at the end is it known whether that can hold anything but one function.
pub(super) struct NamedCall<'a> {
    callee: Slot<'a>,
    arguments: &'a [Argument<'a>],
    values: Vec<Node>,
    result: Node,
}

fn spreads(argument: &Argument) -> bool {
    matches!(argument, Argument::Keywords(_)) || matches!(argument.value().kind, ExprKind::Starred(_))
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a Expr<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
        is_awaited: bool,
    ) -> Node {
        let function = self.evaluate(callee);
        match self.script.direct.get(&span) {
            Some(direct) => self.request(direct, arguments, span, is_awaited),
            None => {
                let values = self.evaluate_all(arguments.iter().map(|argument| argument.value()));
                self.ordinary_call(callee, function, arguments, values)
            }
        }
    }

    fn ordinary_call(
        &mut self,
        callee: &'a Expr<'a>,
        function: Node,
        arguments: &'a [Argument<'a>],
        mut values: Vec<Node>,
    ) -> Node {
        let has_keyword =
            |wanted| arguments.iter().any(|own| matches!(own, Argument::Keyword(name, _) if *name == wanted));
        let only_reads = |name| {
            (CONVERSIONS.contains(&name) || READERS.contains(&name))
                && !has_keyword("key")
                && !has_keyword("file")
        };
        let is_builtin = |name| self.script.tree.scopes.is_builtin(self.scope, name) && !self.has_star_import;
        match callee.kind {
            _ if has_keyword("return_exceptions") => Node::ANYTHING,
            ExprKind::Name(name) if only_reads(name) && is_builtin(name) => {
                let result = self.graph.made_of(&values);
                if let (true, [Argument::Positional(_), ..]) = (CONVERSIONS.contains(&name), arguments) {
                    self.graph.surely(values[0], result);
                }
                result
            }
            ExprKind::Name(name) if function != Node::CLEAN && !arguments.iter().any(spreads) => {
                let (callee, result) = (self.slot(name), self.graph.node());
                self.named_calls.push(NamedCall { callee, arguments, values, result });
                result
            }
            _ => {
                values.push(function);
                let reads = matches!(callee.kind, ExprKind::Attribute(_, name)
                    if READING_METHODS.contains(&name) && !self.habits.redefined.contains(name));
                let result = if reads { self.graph.made_of(&values) } else { self.graph.mingle(&values) };
                // What is labelled as a whole is plain data, or was made from it, and its methods read it.
                self.graph.surely(function, result);
                result
            }
        }
    }

    pub(super) fn resolve_named_calls(&mut self) {
        for NamedCall { callee, arguments, mut values, result } in core::mem::take(&mut self.named_calls) {
            let Some(index) = self.sole(callee).and_then(|variable| variable.function) else {
                values.push(self.variable(callee).node);
                let mingled = self.graph.mingle(&values);
                self.graph.share(mingled, result);
                continue;
            };
            let Defined { function, parameters, result: returned } = &self.functions[index];
            let written = || function.parameters.iter().zip(parameters);
            for (position, (argument, value)) in arguments.iter().zip(values).enumerate() {
                let (own, collector) = match *argument {
                    Argument::Keyword(name, _) => {
                        let by_name = [ParameterKind::Positional, ParameterKind::KeywordOnly];
                        (
                            written().find(|(own, _)| own.name.text == name && by_name.contains(&own.kind)),
                            ParameterKind::Keywords,
                        )
                    }
                    _ => (
                        written().nth(position).filter(|(own, _)| own.kind <= ParameterKind::Positional),
                        ParameterKind::Rest,
                    ),
                };
                if let Some((_, parameter)) = own.or_else(|| written().find(|(own, _)| own.kind == collector))
                {
                    self.graph.share(value, *parameter);
                }
            }
            self.graph.share(*returned, result);
        }
    }

    /// A call that goes straight to the gate. Its arguments are copied, and its result has all their labels.
    fn request(
        &mut self,
        direct: &Direct,
        arguments: &'a [Argument<'a>],
        span: Span,
        is_awaited: bool,
    ) -> Node {
        let (others, result) = (self.graph.node(), self.graph.node());
        let mut flow = RequestFlow { others, result, is_direct: true, ..RequestFlow::default() };
        let mut has_spread = false;
        for (position, argument) in arguments.iter().enumerate() {
            has_spread |= spreads(argument);
            let name = match *argument {
                Argument::Keyword(name, _) => self.argument_name(direct, Err(name)),
                _ if has_spread => None,
                _ => self.argument_name(direct, Ok(position)),
            };
            match (name, argument.value().kind) {
                (None, ExprKind::Dict(entries))
                    if !has_spread || matches!(argument, Argument::Keywords(_)) =>
                {
                    for entry in entries {
                        let name = match entry.key.map(|key| key.kind) {
                            Some(ExprKind::Str(name)) if takes_fields(direct) => Some(name.into()),
                            _ => None,
                        };
                        entry.key.into_iter().for_each(|key| self.pass(key, None, &mut flow));
                        self.pass(entry.value, name, &mut flow);
                    }
                }
                (name, _) => self.pass(argument.value(), name, &mut flow),
            }
        }
        self.graph.copy(others, result);
        flow.arguments.iter().for_each(|(_, node)| self.graph.copy(*node, result));
        // In async code, a tool is called when its call is awaited.
        let scopes = &self.script.tree.scopes.scopes;
        let is_late = takes_fields(direct) && !is_awaited && scopes[scopes[self.scope].frame].awaits;
        let requests = self.places.remove(&span).unwrap_or_default();
        self.place(requests, &flow, is_late);
        result
    }

    fn pass(&mut self, value: &'a Expr<'a>, name: Option<String>, flow: &mut RequestFlow) {
        let node = if name.is_some() { self.graph.node() } else { flow.others };
        // An argument carries the labels of all its items.
        let items = match value.kind {
            ExprKind::List(items) | ExprKind::Tuple(items) if !self.places.contains_key(&value.span) => items,
            _ => &[value],
        };
        for item in items {
            let item = self.evaluate(item);
            self.graph.copy(item, node);
            self.graph.surely(item, node);
        }
        if let Some(name) = name {
            // In a dict, a later key replaces an earlier one.
            flow.arguments.retain(|(own, _)| *own != name);
            flow.arguments.push((name, node));
        }
    }

    /// What policies call the argument at this position, or with this keyword.
    fn argument_name(&self, direct: &Direct, given: Result<usize, &str>) -> Option<String> {
        let name = match direct {
            Direct::Handle { is_agent, name } => {
                let spec = self.script.registry.spelled(*is_agent, name);
                let parameters = || spec.iter().flat_map(|spec| spec.parameters());
                match given {
                    Ok(position) => parameters().nth(position)?,
                    Err(written) if parameters().any(|own| own == written) => written,
                    Err(written) => {
                        parameters().find(|own| Registry::is_spelling(written, own)).unwrap_or(written)
                    }
                }
            }
            Direct::Builtin(_) if takes_fields(direct) => return None,
            Direct::Builtin(builtin) => {
                let mut parameters =
                    governed::signature(builtin).split(", ").map(|own| own.trim_end_matches('='));
                match given.map_or_else(Some, |position| parameters.nth(position))? {
                    "json" => "body",
                    name if governed::SHOWN.contains(&name) => name,
                    _ => return None,
                }
            }
        };
        Some(name.into())
    }
}

/// Whether the request's arguments are the fields of a payload.
fn takes_fields(direct: &Direct) -> bool {
    let Direct::Builtin(builtin) = direct else { return true };
    governed::find(builtin).is_some_and(|(_, capability)| {
        matches!(capability, Capability::ToolInvoke | Capability::AgentCall | Capability::Syscall)
    })
}
