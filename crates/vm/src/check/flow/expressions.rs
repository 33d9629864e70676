//! Expressions other than calls.

use alloc::vec::Vec;

use tidegate_grammar::{
    Span,
    ast::{Clause, Comprehension, Expr, ExprKind, Output},
};

use super::{Node, RequestFlow, Slot, Tracer};

impl<'a> Tracer<'_, 'a> {
    pub(super) fn evaluate(&mut self, expr: &'a Expr<'a>) -> Node {
        let value = match expr.kind {
            _ if !self.may_go_on() => Node::CLEAN,
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, expr.span, false),
            ExprKind::Await(&Expr { kind: ExprKind::Call(callee, arguments), span, .. }) => {
                let result = self.call(callee, arguments, span, true);
                self.through_library(result, span)
            }
            ExprKind::Binary(..) => self.operator_chain(expr),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            _ => self.evaluate_other(expr),
        };
        self.through_library(value, expr.span)
    }

    pub(super) fn evaluate_all(&mut self, all: impl IntoIterator<Item = &'a Expr<'a>>) -> Vec<Node> {
        all.into_iter().map(|expr| self.evaluate(expr)).collect()
    }

    /// If the library makes requests for this expression, any part of it may be in any argument, and so may
    /// whatever is later stored in its value: a file that is written to, or a function that is called.
    fn through_library(&mut self, value: Node, span: Span) -> Node {
        let Some(requests) = self.places.remove(&span) else { return value };
        let others = self.graph.made_of(&[value]);
        let result = self.graph.made_of(&[others]);
        let is_late = self.requests[requests.clone()].iter().any(|request| {
            let is_open_file =
                request.builtin == "write_file" && request.arguments.iter().any(|(_, own)| own.is_none());
            !request.is_named || is_open_file || request.more_arguments
        });
        self.place(requests, &RequestFlow { others, result, ..RequestFlow::default() }, is_late);
        result
    }

    fn evaluate_other(&mut self, expr: &'a Expr<'a>) -> Node {
        let mut operands = Vec::new();
        let _: Result<(), ()> = expr.try_each_operand(&mut |operand| {
            operands.push(operand);
            Ok(())
        });
        let parts = match expr.kind {
            ExprKind::Logical(..) | ExprKind::Conditional { .. } | ExprKind::Compare(..) => {
                self.maybe(|this| this.evaluate_all(operands))
            }
            _ => self.evaluate_all(operands),
        };
        match (expr.kind, &parts[..]) {
            (ExprKind::Name(name), _) => self.read(name),
            (ExprKind::Lambda(function), _) => self.function(function).0,
            (ExprKind::Walrus(name, _), &[value]) => {
                self.bind(name, value, true);
                value
            }
            (ExprKind::Yield(_) | ExprKind::YieldFrom(_), _) => {
                parts.iter().for_each(|value| self.graph.share(*value, self.result));
                self.result
            }
            (ExprKind::Attribute(_, "exception"), _) => Node::ANYTHING,
            (ExprKind::Attribute(..), &[object]) => object,
            (ExprKind::Conditional { .. }, [_, branches @ ..]) => self.graph.made_of(branches),
            (ExprKind::Subscript(..), &[object, _]) => {
                let item = self.operate(&parts);
                self.graph.surely(object, item);
                item
            }
            (ExprKind::Compare(..), _) => self.operate(&parts),
            (ExprKind::Await(_), &[value]) => value,
            (ExprKind::FString(_), _) => {
                let text = self.graph.node();
                for part in parts {
                    self.graph.copy(part, text);
                    self.graph.surely(part, text);
                }
                text
            }
            (ExprKind::List(_) | ExprKind::Set(_) | ExprKind::Dict(_), _) => self.graph.made_of(&parts),
            _ if parts.iter().all(|part| *part == Node::CLEAN) => Node::CLEAN,
            _ => self.graph.made_of(&parts),
        }
    }

    fn read(&mut self, name: &'a str) -> Node {
        let slot = self.slot(name);
        let is_given = matches!(slot, Slot::Global(_))
            && !self.script.tree.scopes.binds_global(name)
            && !self.script.inputs.contains(&name)
            && self.class == Node::CLEAN;
        match slot {
            _ if is_given && self.has_star_import && !crate::compiler::names::is_global(name) => {
                Node::ANYTHING
            }
            _ if is_given || self.is_stateless(name) => Node::CLEAN,
            _ => self.variable(slot).node,
        }
    }

    /// Whether a name has only been given parts of modules that keep nothing.
    pub(super) fn is_stateless(&self, name: &'a str) -> bool {
        self.variables.get(&self.slot(name)).is_some_and(|variable| variable.is_stateless)
    }

    /// The result of an operator, which may be a call of a script's special method.
    fn operate(&mut self, operands: &[Node]) -> Node {
        if self.habits.has_operators { self.graph.mingle(operands) } else { self.graph.made_of(operands) }
    }

    fn operator_chain(&mut self, mut expr: &'a Expr<'a>) -> Node {
        let mut steps = Vec::new();
        while let ExprKind::Binary(_, left, right) = expr.kind {
            steps.push((right, expr.span));
            expr = left;
        }
        let mut value = self.evaluate(expr);
        while let Some((right, span)) = steps.pop() {
            let operands = [value, self.evaluate(right)];
            value = self.operate(&operands);
            operands.into_iter().for_each(|operand| self.graph.surely(operand, value));
            value = self.through_library(value, span);
        }
        value
    }

    fn comprehension(&mut self, comprehension: &'a Comprehension<'a>) -> Node {
        let [Clause::For { target, iterable, .. }, rest @ ..] = comprehension.clauses else {
            return Node::CLEAN;
        };
        let (items, outer) = (self.evaluate(iterable), self.scope);
        self.scope = self.script.tree.scopes.inside(comprehension);
        let parts = self.repeatedly(matches!(comprehension.output, Output::Generator), |this| {
            this.assign(target, items, true);
            for clause in rest {
                match *clause {
                    Clause::If(test) => drop(this.evaluate_all([test])),
                    Clause::For { target, iterable, .. } => {
                        let items = this.evaluate(iterable);
                        this.assign(target, items, true);
                    }
                }
            }
            let key = if let Output::Dict { key } = comprehension.output { Some(key) } else { None };
            this.evaluate_all(key.into_iter().chain([comprehension.element]))
        });
        self.scope = outer;
        self.graph.made_of(&parts)
    }
}
