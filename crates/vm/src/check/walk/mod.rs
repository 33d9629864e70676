//! Reads one script, or one call of a prelude function.
//!
//! Order is ignored: a variable has one value, which covers all that is ever assigned to it. The walk is
//! repeated until no variable changes, and the effects are those of the last pass.

mod calls;
mod expressions;
mod names;
mod statements;

use alloc::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    vec::Vec,
};

use tidegate_grammar::{
    Span,
    ast::{Expr, Function, ParameterKind, Stmt, StmtKind},
};

use self::names::Slot;
use super::{
    library::{Library, Summary, definitions},
    value::{Arguments, Direct, Effect, Value},
};
use crate::compiler::{
    CompileError, Tree,
    scope::{MODULE, ScopeId},
};

type Node<'a> = &'a Expr<'a>;

/// After this many passes, every variable is taken to be unknown.
const MAX_PASSES: usize = 6;

pub(super) struct Walker<'l, 'a> {
    library: &'l mut Library<'a>,
    /// The code, unless the walk is of a lone call.
    tree: Option<Rc<Tree<'a>>>,
    /// The prelude module that the code belongs to; `None` for the script.
    module: Option<&'a str>,
    scope: ScopeId,
    slots: BTreeMap<Slot<'a>, Value<'a>>,
    changed: bool,
    gave_up: bool,
    /// Where the script's top level first binds each global for sure. Before that, the name means a builtin.
    bound_from: BTreeMap<&'a str, u32>,
    inputs: &'l [&'l str],
    /// Whether a handler here may be waiting for a name that doesn't exist.
    expects_failure: bool,
    /// The functions defined here, whose bodies are read last, with unknown arguments.
    nested: Vec<&'a Function<'a>>,
    /// The scope whose `return` statements give the walk's value.
    returning: Option<ScopeId>,
    returned: Option<Value<'a>>,
    effects: Vec<(Span, Effect<'a>)>,
    problems: BTreeMap<(&'static str, Rc<str>), CompileError>,
    direct: BTreeMap<Span, Direct>,
    /// The modules whose names this pass has imported with `*`. A second time changes nothing.
    starred: BTreeSet<&'a str>,
}

/// What the walk of a script found.
pub(super) struct Findings<'a> {
    /// Each with its place.
    pub effects: Vec<(Span, Effect<'a>)>,
    /// The names that don't exist.
    pub problems: Vec<CompileError>,
    pub direct: BTreeMap<Span, Direct>,
}

impl<'l, 'a> Walker<'l, 'a> {
    fn new(library: &'l mut Library<'a>, module: Option<&'a str>, tree: Option<Rc<Tree<'a>>>) -> Self {
        Self {
            library,
            tree,
            module,
            scope: MODULE,
            slots: BTreeMap::new(),
            changed: false,
            gave_up: false,
            bound_from: BTreeMap::new(),
            inputs: &[],
            expects_failure: false,
            nested: Vec::new(),
            returning: None,
            returned: None,
            effects: Vec::new(),
            problems: BTreeMap::new(),
            direct: BTreeMap::new(),
            starred: BTreeSet::new(),
        }
    }

    pub fn script(library: &'l mut Library<'a>, tree: Rc<Tree<'a>>, inputs: &'l [&'l str]) -> Findings<'a> {
        let body = tree.body;
        let mut walker = Self { inputs, ..Self::new(library, None, Some(tree)) };
        for statement in body.iter().rev() {
            walker
                .bound_from
                .extend(definitions(statement).into_iter().map(|name| (name, statement.span.end)));
        }
        walker.settle(&|walker| {
            walker.block(body);
        });
        Findings {
            effects: walker.effects,
            problems: walker.problems.into_values().collect(),
            direct: walker.direct,
        }
    }

    /// What a prelude function does with these arguments.
    pub fn function(
        library: &'l mut Library<'a>,
        module: &'a str,
        tree: Rc<Tree<'a>>,
        function: &'a Function<'a>,
        arguments: &Arguments<'a>,
    ) -> Summary<'a> {
        let scope = tree.scopes.inside(function);
        let gives_result = !function.is_async && !tree.scopes.scopes[scope].yields;
        let mut walker =
            Self { returning: gives_result.then_some(scope), ..Self::new(library, Some(module), Some(tree)) };
        // Arguments that don't fit raise, and nothing else happens.
        if fits(function, arguments) {
            walker.settle(&|walker| {
                walker.receive(function, scope, arguments);
                if walker.block(function.body) && gives_result {
                    walker.give(Value::None, function.name.span);
                }
            });
        }
        let value = walker.returned.take().unwrap_or(Value::Unknown);
        Summary { value, effects: walker.distinct_effects() }
    }

    /// The value that a module's top level gives to a name.
    pub fn global(
        library: &'l mut Library<'a>,
        module: &'a str,
        tree: Rc<Tree<'a>>,
        expr: Node<'a>,
        is_rebound: bool,
    ) -> Summary<'a> {
        let mut walker = Self::new(library, Some(module), Some(tree));
        walker.settle(&|walker| {
            let value = walker.evaluate(expr);
            walker.returned = Some(if is_rebound || value.is_container() {
                walker.escape(value, expr.span)
            } else {
                value
            });
        });
        let value = walker.returned.take().unwrap_or(Value::Unknown);
        Summary { value, effects: walker.distinct_effects() }
    }

    /// What importing a module does. What a definition lets escape counts only when its name is read.
    pub fn top_level(library: &'l mut Library<'a>, module: &'a str) -> Vec<Effect<'a>> {
        let Some(tree) = library.tree(module) else { return Vec::new() };
        let (named, others): (Vec<&Stmt>, Vec<&Stmt>) =
            tree.body.iter().copied().partition(|statement| !definitions(statement).is_empty());
        let mut effects = Vec::new();
        for statement in named {
            match statement.kind {
                StmtKind::Import(modules) => {
                    effects.extend(modules.iter().map(|alias| Effect::Import(alias.name.text)))
                }
                StmtKind::ImportFrom { module, .. } => effects.push(Effect::Import(module.text)),
                StmtKind::Assign { .. } | StmtKind::Annotated { .. } => {
                    for name in definitions(statement) {
                        let member = library.member(module, name);
                        effects.extend(
                            member
                                .effects
                                .iter()
                                .filter(|effect| matches!(effect, Effect::Request(_)))
                                .cloned(),
                        );
                    }
                }
                _ => {}
            }
        }
        let mut walker = Self::new(library, Some(module), Some(tree));
        walker.settle(&|walker| {
            walker.block(&others);
        });
        [effects, walker.distinct_effects()].concat()
    }

    /// The effects of a call that no source shows, whose result escapes.
    pub fn unseen_call(
        library: &'l mut Library<'a>,
        callee: Value<'a>,
        arguments: Arguments<'a>,
    ) -> Vec<Effect<'a>> {
        let mut walker = Self::new(library, None, None);
        let result = walker.call(callee, arguments, Span::default());
        walker.escape(result, Span::default());
        walker.distinct_effects()
    }

    fn settle(&mut self, pass: &dyn Fn(&mut Self)) {
        for number in 0..=MAX_PASSES {
            (self.changed, self.gave_up, self.scope, self.returned) =
                (false, number == MAX_PASSES, MODULE, None);
            self.effects.clear();
            self.problems.clear();
            self.direct.clear();
            self.starred.clear();
            pass(self);
            while let Some(function) = self.nested.pop() {
                self.scope = self.scope_of(function);
                for parameter in function.parameters {
                    self.assign_name(parameter.name.text, Value::Unknown, parameter.name.span);
                }
                self.block(function.body);
            }
            if !self.changed {
                return;
            }
        }
    }

    /// Whether the limits let the walk go on.
    fn may_go_on(&self) -> bool {
        self.library.allowance.step(self.effects.len() * 2 * size_of::<(Span, Effect)>())
    }

    fn scope_of<T>(&self, node: &T) -> ScopeId {
        self.tree.as_ref().map_or(MODULE, |tree| tree.scopes.inside(node))
    }

    /// Gives each parameter its argument or its default.
    fn receive(&mut self, function: &'a Function<'a>, scope: ScopeId, arguments: &Arguments<'a>) {
        let positions = positional_count(function);
        for (index, parameter) in function.parameters.iter().enumerate() {
            let (name, span) = (parameter.name.text, parameter.name.span);
            self.scope = MODULE;
            let rest = match parameter.kind {
                ParameterKind::Rest => {
                    Some(Value::List(arguments.positional.iter().skip(positions).cloned().collect()))
                }
                ParameterKind::Keywords => Some(Value::Dict(
                    arguments.named.iter().filter(|(name, _)| !takes(function, name)).cloned().collect(),
                )),
                _ => None,
            };
            let value = match (
                rest,
                arguments.get(Some(index).filter(|index| *index < positions), name),
                parameter.default,
            ) {
                (Some(rest), ..) if arguments.more => self.escape(rest, span),
                (Some(rest), ..) => rest,
                (None, Some(Value::Unknown), Some(default)) if arguments.more => self.lose(default),
                (None, Some(given), _) => given,
                (None, None, default) => default.map_or(Value::Unknown, |default| self.evaluate(default)),
            };
            self.scope = scope;
            self.assign_name(name, value, span);
        }
        self.scope = scope;
    }

    /// Takes the value of a `return`.
    fn give(&mut self, value: Value<'a>, span: Span) {
        if self.returning != Some(self.scope) {
            self.escape(value, span);
            return;
        }
        self.returned = Some(match self.returned.take() {
            Some(earlier) => self.either(earlier, value, span),
            None => value,
        });
    }

    /// A value that covers both.
    fn either(&mut self, one: Value<'a>, other: Value<'a>, span: Span) -> Value<'a> {
        match (one, other) {
            (one, other) if one == other => one,
            (Value::Instance(one, _), Value::Instance(other, _)) if one == other => {
                Value::Instance(one, None)
            }
            (one, other) => {
                self.escape(one, span);
                self.escape(other, span)
            }
        }
    }

    /// Stops following a value, and gives what is left of it.
    fn escape(&mut self, value: Value<'a>, span: Span) -> Value<'a> {
        value.each_authority(&mut |part| self.effects.push((span, Effect::Escape(part))));
        Value::Unknown
    }

    /// Evaluates an expression whose value is not followed.
    fn lose(&mut self, expr: Node<'a>) -> Value<'a> {
        let value = self.evaluate(expr);
        self.escape(value, expr.span)
    }

    fn adopt(&mut self, summary: &Summary<'a>, span: Span) -> Value<'a> {
        self.effects.extend(summary.effects.iter().map(|effect| (span, effect.clone())));
        summary.value.clone()
    }

    fn distinct_effects(self) -> Vec<Effect<'a>> {
        let mut seen = BTreeSet::new();
        self.effects
            .into_iter()
            .map(|(_, effect)| effect)
            .filter(|effect| seen.insert(effect.clone()))
            .collect()
    }
}

fn positional_count(function: &Function) -> usize {
    function.parameters.iter().filter(|parameter| parameter.kind <= ParameterKind::Positional).count()
}

fn takes(function: &Function, keyword: &str) -> bool {
    let by_name = [ParameterKind::Positional, ParameterKind::KeywordOnly];
    function
        .parameters
        .iter()
        .any(|parameter| parameter.name.text == keyword && by_name.contains(&parameter.kind))
}

/// This is what tells `text.replace(a, b)` from `path.replace(target)`.
fn fits(function: &Function, arguments: &Arguments) -> bool {
    let has = |kind| function.parameters.iter().any(|parameter| parameter.kind == kind);
    let positions = positional_count(function);
    let mut required = function.parameters[..positions]
        .iter()
        .enumerate()
        .filter(|(_, parameter)| parameter.default.is_none());
    (arguments.positional.len() <= positions || has(ParameterKind::Rest))
        && (has(ParameterKind::Keywords) || arguments.named.iter().all(|(name, _)| takes(function, name)))
        && required.all(|(index, parameter)| arguments.get(Some(index), parameter.name.text).is_some())
}
