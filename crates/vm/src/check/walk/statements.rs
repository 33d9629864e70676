//! Statements. In the prelude, a branch that the arguments rule out is not read; in a script, all are.

use alloc::vec::Vec;

use tidegate_grammar::{
    Span,
    ast::{Alias, Branch, Case, Class, ExprKind, Function, Stmt, StmtKind, Try, WithItem},
};

use super::{Node, Walker};
use crate::check::{
    library::Library,
    value::{Arguments, Effect, Value},
};
use crate::compiler::scope::evaluated_arguments;

impl<'a> Walker<'_, 'a> {
    /// Gives whether the end of the block can be reached.
    pub(super) fn block(&mut self, block: &[&'a Stmt<'a>]) -> bool {
        block.iter().all(|statement| self.may_go_on() && (self.statement(statement) || self.module.is_none()))
    }

    fn statement(&mut self, statement: &'a Stmt<'a>) -> bool {
        match statement.kind {
            StmtKind::If { branches, otherwise } => return self.if_statement(branches, otherwise),
            StmtKind::While { branch, otherwise } => {
                self.test(branch.test);
                self.block(branch.body);
                self.block(otherwise);
            }
            StmtKind::For(parts) => {
                self.lose(parts.iterable);
                self.assign(parts.target, Value::Unknown);
                self.block(parts.body);
                self.block(parts.otherwise);
            }
            StmtKind::Try(parts) => self.try_statement(parts),
            StmtKind::With { items, body, .. } => {
                items.iter().for_each(|item| self.with_item(item));
                self.block(body);
            }
            StmtKind::Match { subject, cases } => {
                self.lose(subject);
                cases.iter().for_each(|case| self.case(case));
            }
            StmtKind::Class(class) => self.class(class),
            _ => return self.simple_statement(statement),
        }
        true
    }

    fn simple_statement(&mut self, statement: &'a Stmt<'a>) -> bool {
        match statement.kind {
            StmtKind::Expr(value) => drop(self.evaluate(value)),
            StmtKind::Assign { targets, value } => {
                let value = self.evaluate(value);
                targets.iter().for_each(|target| self.assign(target, value.clone()));
            }
            StmtKind::Annotated { target, value: Some(value), .. } => {
                let value = self.evaluate(value);
                self.assign(target, value);
            }
            StmtKind::Augmented { target, value, .. } => {
                self.lose_all([Some(target), Some(value)]);
                self.assign(target, Value::Unknown);
            }
            StmtKind::TypeAlias(alias) => {
                // It may name what is defined later.
                let outer = core::mem::replace(&mut self.expects_failure, true);
                self.lose_all([alias.type_parameters.is_empty().then_some(alias.value)]);
                self.expects_failure = outer;
                self.assign_name(alias.name.text, Value::Unknown, alias.name.span);
            }
            StmtKind::Delete(target) => self.delete(target),
            StmtKind::Return(value) => {
                let result = value.map_or(Value::None, |value| self.evaluate(value));
                self.give(result, value.map_or(statement.span, |value| value.span));
                return false;
            }
            StmtKind::Raise { exception, cause } => {
                self.lose_all([exception, cause]);
                return false;
            }
            StmtKind::Assert { test, message } => self.lose_all([Some(test), message]),
            StmtKind::Import(modules) => modules.iter().for_each(|alias| self.import(alias)),
            StmtKind::ImportFrom { module, names } => self.import_from(module.text, names, module.span),
            StmtKind::Function(function) => {
                self.define(function);
                self.assign_name(function.name.text, Value::Unknown, function.name.span);
            }
            _ => {}
        }
        true
    }

    pub(super) fn lose_all(&mut self, values: impl IntoIterator<Item = Option<Node<'a>>>) {
        values.into_iter().flatten().for_each(|value| drop(self.lose(value)));
    }

    /// The truth of a condition, where it may be relied on.
    pub(super) fn test(&mut self, test: Node<'a>) -> Option<bool> {
        self.evaluate(test).truth().filter(|_| self.module.is_some())
    }

    fn if_statement(&mut self, branches: &[Branch<'a>], otherwise: &[&'a Stmt<'a>]) -> bool {
        let mut goes_on = false;
        for branch in branches {
            match self.test(branch.test) {
                Some(true) => return self.block(branch.body) || goes_on,
                Some(false) => {}
                None => goes_on |= self.block(branch.body),
            }
        }
        self.block(otherwise) || goes_on
    }

    fn try_statement(&mut self, parts: &Try<'a>) {
        let outer = self.expects_failure;
        let source = self.tree.as_ref().map_or("", |tree| tree.source);
        let mut classes = parts.handlers.iter().filter_map(|handler| handler.class);
        self.expects_failure |= classes.any(|class| {
            ["NameError", "AttributeError", "ImportError"]
                .iter()
                .any(|name| class.span.text(source).contains(name))
        });
        self.block(parts.body);
        self.expects_failure = outer;
        for handler in parts.handlers {
            handler.class.into_iter().for_each(|class| drop(self.evaluate(class)));
            handler.name.into_iter().for_each(|name| self.assign_name(name, Value::Unknown, handler.span));
            self.block(handler.body);
        }
        self.block(parts.otherwise);
        self.block(parts.finally);
    }

    fn with_item(&mut self, item: &WithItem<'a>) {
        let (manager, span) = (self.evaluate(item.manager), item.manager.span);
        let entered = self.special(&manager, "__enter__", Arguments::default(), span);
        self.special(&manager, "__exit__", Arguments::any(), span);
        item.target.into_iter().for_each(|target| self.assign(target, entered.clone()));
    }

    fn case(&mut self, case: &Case<'a>) {
        let (mut values, mut names) = (Vec::new(), Vec::new());
        case.pattern.each_expression(&mut |value| values.push(value));
        case.pattern.each_capture(&mut |name| names.push(name));
        values.into_iter().chain(case.guard).for_each(|value| drop(self.evaluate(value)));
        names.into_iter().for_each(|name| self.assign_name(name, Value::Unknown, case.pattern.span));
        self.block(case.body);
    }

    /// Reads what a `def` or a lambda evaluates at once, and leaves its body for later.
    pub(super) fn define(&mut self, function: &'a Function<'a>) {
        function.decorators.iter().for_each(|decorator| self.decorate(decorator));
        self.lose_all(function.parameters.iter().map(|parameter| parameter.default));
        self.nested.push(function);
    }

    fn decorate(&mut self, decorator: Node<'a>) {
        let callee = self.evaluate(decorator);
        let result = self.call(callee, Arguments::of([Value::Unknown]), decorator.span);
        self.escape(result, decorator.span);
    }

    fn class(&mut self, class: &'a Class<'a>) {
        class.decorators.iter().for_each(|decorator| self.decorate(decorator));
        self.lose_all(evaluated_arguments(class).into_iter().map(|argument| Some(argument.value())));
        let (outer, inner) = (self.scope, self.scope_of(class));
        self.scope = inner;
        self.block(class.body);
        self.scope = outer;
        self.assign_name(class.name.text, Value::Unknown, class.name.span);
    }

    fn import(&mut self, alias: &Alias<'a>) {
        self.effects.push((alias.name.span, Effect::Import(alias.name.text)));
        let module = if alias.rename.is_some() { alias.name.text } else { alias.bound() };
        self.assign_name(alias.bound(), Library::module(module), alias.name.span);
    }

    fn import_from(&mut self, module: &'a str, names: &[Alias<'a>], span: Span) {
        self.effects.push((span, Effect::Import(module)));
        let all = if names.is_empty() && self.starred.insert(module) {
            Library::exports(module)
        } else {
            Vec::new()
        };
        let all = all.into_iter().map(|name| (name, name, span));
        // The compiler has looked at these names already.
        let expects_failure = core::mem::replace(&mut self.expects_failure, true);
        for (name, bound, span) in
            names.iter().map(|alias| (alias.name.text, alias.bound(), alias.name.span)).chain(all)
        {
            let value = self.attribute(Library::module(module), name, span);
            self.assign_name(bound, value, span);
        }
        self.expects_failure = expects_failure;
    }

    pub(super) fn assign(&mut self, target: Node<'a>, value: Value<'a>) {
        match (target.kind, value) {
            (ExprKind::Name(name), value) => self.assign_name(name, value, target.span),
            (ExprKind::Starred(inner), value) => {
                let value = self.escape(value, target.span);
                self.assign(inner, value);
            }
            (ExprKind::Tuple(targets) | ExprKind::List(targets), Value::List(items))
                if targets.len() == items.len() =>
            {
                targets.iter().zip(items.iter()).for_each(|(target, item)| self.assign(target, item.clone()));
            }
            (ExprKind::Tuple(targets) | ExprKind::List(targets), value) => {
                self.escape(value, target.span);
                targets.iter().for_each(|target| self.assign(target, Value::Unknown));
            }
            (_, value) => {
                self.escape(value, target.span);
                self.change(target, "__setitem__");
            }
        }
    }

    fn delete(&mut self, target: Node<'a>) {
        match target.kind {
            // A deleted global uncovers the builtin of its name.
            ExprKind::Name(name) => self.changed |= self.bound_from.remove(name).is_some(),
            ExprKind::Tuple(targets) | ExprKind::List(targets) => {
                targets.iter().for_each(|target| self.delete(target))
            }
            _ => self.change(target, "__delitem__"),
        }
    }

    /// An attribute or an item is set or deleted.
    fn change(&mut self, target: Node<'a>, method: &'a str) {
        match target.kind {
            ExprKind::Attribute(object, _) => drop(self.evaluate(object)),
            ExprKind::Subscript(object, key) => {
                let (container, key) = (self.receiver(object), self.evaluate(key));
                self.special(
                    &container,
                    method,
                    Arguments { more: true, ..Arguments::of([key]) },
                    target.span,
                );
            }
            _ => {}
        }
    }

    /// Evaluates an object that may be about to change. A variable that holds a container forgets its items.
    pub(super) fn receiver(&mut self, object: Node<'a>) -> Value<'a> {
        let value = self.evaluate(object);
        if let (ExprKind::Name(name), true) = (object.kind, value.is_container()) {
            self.assign_name(name, Value::Unknown, object.span);
        }
        value
    }
}
