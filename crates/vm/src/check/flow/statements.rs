//! Statements, and the definitions of functions and classes.

use alloc::vec::Vec;

use tidegate_grammar::ast::{Alias, Block, Class, Expr, ExprKind, Function, Stmt, StmtKind, Try};

use super::{Node, Slot, Tracer, calls::Defined};

/// The modules that keep something of one call for a later one.
const STATEFUL: [&str; 5] = ["csv", "decimal", "mimetypes", "random", "warnings"];
/// Those that reach the exception being handled, or what is printed.
const ALL_SEEING: [&str; 4] = ["contextlib", "logging", "sys", "traceback"];

impl<'a> Tracer<'_, 'a> {
    pub(super) fn block(&mut self, block: Block<'a>) {
        for statement in block {
            if self.may_go_on() {
                self.statement(statement);
            }
        }
    }

    fn statement(&mut self, statement: &'a Stmt<'a>) {
        match statement.kind {
            StmtKind::If { branches, otherwise } => self.maybe(|this| {
                for branch in branches {
                    this.evaluate(branch.test);
                    this.block(branch.body);
                }
                this.block(otherwise);
            }),
            StmtKind::While { branch, otherwise } => self.repeatedly(false, |this| {
                this.evaluate(branch.test);
                this.block(branch.body);
                this.block(otherwise);
            }),
            StmtKind::For(parts) => {
                let items = self.evaluate(parts.iterable);
                self.repeatedly(false, |this| {
                    this.assign(parts.target, items, true);
                    this.block(parts.body);
                });
                self.maybe(|this| this.block(parts.otherwise));
            }
            StmtKind::Try(parts) => self.maybe(|this| this.try_statement(parts)),
            StmtKind::With { items, body, .. } => self.maybe(|this| {
                for item in items {
                    let manager = this.evaluate(item.manager);
                    item.target.into_iter().for_each(|target| this.assign(target, manager, false));
                }
                this.block(body);
            }),
            StmtKind::Match { subject, cases } => {
                let subject = self.evaluate(subject);
                for case in cases {
                    let (mut values, mut names) = (Vec::new(), Vec::new());
                    case.pattern.each_expression(&mut |value| values.push(value));
                    case.pattern.each_capture(&mut |name| names.push(name));
                    for name in names {
                        self.bind(name, subject, false);
                    }
                    self.maybe(|this| {
                        this.evaluate_all(values.into_iter().chain(case.guard));
                        this.block(case.body);
                    });
                }
            }
            StmtKind::Class(class) => self.class(class),
            StmtKind::Function(function) => {
                let (node, index) = self.function(function);
                self.bind(function.name.text, node, false).function =
                    function.decorators.is_empty().then_some(index);
            }
            _ => self.simple_statement(statement),
        }
    }

    fn simple_statement(&mut self, statement: &'a Stmt<'a>) {
        match statement.kind {
            StmtKind::Expr(value) | StmtKind::Delete(value) => drop(self.evaluate_all([value])),
            StmtKind::Assign { targets, value } => {
                let value = self.evaluate(value);
                targets.iter().for_each(|target| self.assign(target, value, true));
            }
            StmtKind::Annotated { target, value: Some(value), .. } => {
                let value = self.evaluate(value);
                self.assign(target, value, true);
            }
            StmtKind::Augmented { target, value, .. } => {
                let (object, value) = (self.evaluate(target), self.evaluate(value));
                // What is added to a list is not changed by that.
                let added = self.graph.node();
                self.graph.copy(value, added);
                let changed = self.graph.mingle(&[object, added]);
                self.assign(target, changed, false);
            }
            StmtKind::Return(Some(value)) => {
                let value = self.evaluate(value);
                self.graph.share(value, self.result);
            }
            StmtKind::Raise { exception, cause } => {
                drop(self.evaluate_all(exception.into_iter().chain(cause)))
            }
            StmtKind::Assert { test, message } => {
                drop(self.maybe(|this| this.evaluate_all(message.into_iter().chain([test]))))
            }
            StmtKind::Import(modules) => modules.iter().for_each(|alias| self.import(alias.name.text, alias)),
            StmtKind::ImportFrom { module, names } => {
                self.has_star_import |= names.is_empty();
                names.iter().for_each(|alias| self.import(module.text, alias));
            }
            _ => {}
        }
    }

    fn try_statement(&mut self, parts: &Try<'a>) {
        self.block(parts.body);
        for handler in parts.handlers {
            self.evaluate_all(handler.class);
            if let Some(name) = handler.name {
                self.bind(name, Node::ANYTHING, false);
            }
            self.block(handler.body);
        }
        self.block(parts.otherwise);
        self.block(parts.finally);
    }

    fn import(&mut self, module: &'a str, alias: &Alias<'a>) {
        let state = match module {
            _ if ALL_SEEING.contains(&module) => Node::ANYTHING,
            _ if STATEFUL.contains(&module) => self.variable(Slot::State(module)).node,
            _ => Node::CLEAN,
        };
        let earlier = self.variables.get(&self.slot(alias.bound()));
        let was_stateless = earlier.is_none_or(|own| own.assignments == 0 || own.is_stateless);
        self.bind(alias.bound(), state, false).is_stateless = was_stateless && state == Node::CLEAN;
    }

    /// With `keeps_labels`, the target is sure to get the labels that are on the whole of `value`.
    pub(super) fn assign(&mut self, target: &'a Expr<'a>, value: Node, keeps_labels: bool) {
        match target.kind {
            ExprKind::Name(name) => {
                self.bind(name, value, keeps_labels);
            }
            ExprKind::Starred(inner) => self.assign(inner, value, keeps_labels),
            ExprKind::Tuple(targets) | ExprKind::List(targets) => {
                targets.iter().for_each(|target| self.assign(target, value, keeps_labels));
            }
            _ => {
                let place = self.evaluate(target);
                self.graph.mingle(&[place, value]);
            }
        }
    }

    /// Gives the function as a value, and its index.
    pub(super) fn function(&mut self, function: &'a Function<'a>) -> (Node, usize) {
        let mut parts = self.evaluate_all(function.decorators.iter().copied());
        let defaults: Vec<Node> = (function.parameters.iter())
            .map(|parameter| parameter.default.map_or(Node::CLEAN, |default| self.evaluate(default)))
            .collect();
        let (outer, result) = ((self.scope, self.result), self.graph.node());
        let node = self.graph.made_of(&[result]);
        (self.scope, self.result) = (self.script.tree.scopes.inside(function), result);
        let mut parameters = Vec::new();
        for (parameter, default) in function.parameters.iter().zip(defaults) {
            let is_told_of_failure =
                matches!(function.name.text, "__exit__" | "__aexit__") && !parameters.is_empty();
            let first = if is_told_of_failure { Node::ANYTHING } else { default };
            let own = self.bind(parameter.name.text, first, false).node;
            self.graph.parameter(node, own);
            parameters.push(own);
        }
        self.repeatedly(true, |this| this.block(function.body));
        (self.scope, self.result) = outer;
        self.functions.push(Defined { function, parameters, result });
        parts.push(node);
        (self.graph.mingle(&parts), self.functions.len() - 1)
    }

    /// A class stands for all its members, and each instance shares with it.
    fn class(&mut self, class: &'a Class<'a>) {
        let written = class.decorators.iter().copied().chain(class.arguments.iter().map(|base| base.value()));
        let mut parts = self.evaluate_all(written);
        let (outer, node) = ((self.scope, self.class), self.graph.node());
        (self.scope, self.class) = (self.script.tree.scopes.inside(class), node);
        self.block(class.body);
        (self.scope, self.class) = outer;
        parts.push(node);
        let decorated = self.graph.mingle(&parts);
        self.bind(class.name.text, decorated, false);
    }
}
