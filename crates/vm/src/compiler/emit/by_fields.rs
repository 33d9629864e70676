//! Recognising a special method that only compares or hashes attributes.

use alloc::{boxed::Box, vec::Vec};

use tidegate_grammar::ast::{
    Argument, Branch, ExprKind, Function, LogicalOp, ParameterKind, StmtKind, UnaryOp,
};

use super::{Emitter, Node, condition::compare_op};
use crate::{
    bytecode::{ByFields, CompareOp},
    compiler::scope::Binding,
};

const MOST_FIELDS: usize = 8;

/// The attributes in `owner.a`, or in `(owner.a, owner.b)`, and whether they make a tuple.
fn fields_of<'a>(expr: Node<'a>, owner: &str) -> Option<(Vec<&'a str>, bool)> {
    let field = |expr: Node<'a>| match expr.kind {
        ExprKind::Attribute(object, field) if is_name(object, owner) => Some(field),
        _ => None,
    };
    match expr.kind {
        ExprKind::Tuple(items) => Some((items.iter().copied().map(field).collect::<Option<_>>()?, true)),
        _ => Some((Vec::from([field(expr)?]), false)),
    }
}

fn is_name(expr: Node, name: &str) -> bool {
    matches!(expr.kind, ExprKind::Name(own) if own == name)
}

/// The class in `isinstance(other, Class)`.
fn class_tested<'a>(test: Node<'a>, other: &str) -> Option<&'a str> {
    let ExprKind::Call(callee, &[Argument::Positional(subject), Argument::Positional(class)]) = test.kind
    else {
        return None;
    };
    let ExprKind::Name(class) = class.kind else { return None };
    (is_name(callee, "isinstance") && is_name(subject, other)).then_some(class)
}

/// What is returned if `other` passes the test of its class that the body may start with, and that class.
fn result_of<'a>(function: &Function<'a>, other: &str) -> Option<(Node<'a>, Option<&'a str>)> {
    let mut statements = function.body.iter().skip_while(|statement| statement.as_string().is_some());
    let (mut statement, mut class) = (*statements.next()?, None);
    if let StmtKind::If { branches: &[Branch { test, body }], otherwise } = statement.kind {
        (class, statement) = match test.kind {
            ExprKind::Unary(UnaryOp::Not, test) => {
                (Some(class_tested(test, other)?), *otherwise.first().or(statements.next())?)
            }
            _ => (Some(class_tested(test, other)?), *body.first()?),
        };
    }
    if let StmtKind::Return(Some(result)) = statement.kind { Some((result, class)) } else { None }
}

/// The operator and the attributes in `this.a < other.a`, or in the like with tuples.
fn comparison<'a>(expr: Node<'a>, [this, other]: [&str; 2]) -> Option<(CompareOp, Vec<&'a str>)> {
    let ExprKind::Compare(left, &[(op, right)]) = expr.kind else { return None };
    let (op, fields) = (compare_op(op), fields_of(left, this)?);
    let is_relation = !matches!(op, CompareOp::Is | CompareOp::IsNot | CompareOp::In | CompareOp::NotIn);
    (is_relation && fields_of(right, other)? == fields).then_some((op, fields.0))
}

impl<'a> Emitter<'_, 'a> {
    /// What the function whose frame is being written does, if it is no more than this can say.
    pub(super) fn by_fields(&mut self, function: &Function<'a>) -> Option<Box<ByFields>> {
        let is_plain = function.parameters.iter().all(|own| own.kind <= ParameterKind::Positional);
        (is_plain && function.name.text.starts_with("__")).then_some(())?;
        let (op, fields, is_tuple, class) = match function.parameters {
            [this] => {
                let (result, None) = result_of(function, "")? else { return None };
                let ExprKind::Call(callee, &[Argument::Positional(key)]) = result.kind else { return None };
                let (fields, is_tuple) =
                    fields_of(key, this.name.text).filter(|_| is_name(callee, "hash"))?;
                (None, fields, is_tuple, None)
            }
            [this, other] => {
                let names = [this.name.text, other.name.text];
                let (result, mut class) = result_of(function, names[1])?;
                let mut terms = match result.kind {
                    ExprKind::Logical(LogicalOp::And, terms) => terms,
                    _ => core::slice::from_ref(&result),
                };
                if let (None, Some(tested)) = (class, class_tested(terms[0], names[1])) {
                    (class, terms) = (Some(tested), &terms[1..]);
                }
                let terms = terms.iter().map(|term| comparison(term, names)).collect::<Option<Vec<_>>>()?;
                let op = terms.first()?.0;
                (terms.len() == 1 || terms.iter().all(|term| term.0 == CompareOp::Eq)).then_some(())?;
                (Some(op), terms.into_iter().flat_map(|term| term.1).collect(), false, class)
            }
            _ => return None,
        };
        let builtin = if op.is_none() { Some("hash") } else { class.map(|_| "isinstance") };
        let is_global = |name| self.scopes.resolve(self.scope, name) == Binding::Global;
        (fields.len() <= MOST_FIELDS && builtin.into_iter().chain(class).all(is_global)).then_some(())?;
        Some(Box::new(ByFields {
            op,
            fields: fields.into_iter().map(|field| self.attribute(field)).collect(),
            is_tuple,
            builtin: builtin.map(|name| self.name(name)),
            class: class.map(|name| self.name(name)),
        }))
    }
}
