//! Expressions other than calls.

use alloc::{format, rc::Rc, string::String, vec::Vec};

use tidegate_grammar::{
    Span,
    ast::{
        BinaryOp, Clause, CompareOp, Comprehension, Conversion, Entry, ExprKind, LogicalOp, Output, Piece,
        UnaryOp,
    },
};

use super::{Node, Walker, calls::join_paths};
use crate::check::value::{Arguments, Value};

/// The most items of a container that are followed.
const MAX_ITEMS: usize = 64;

impl<'a> Walker<'_, 'a> {
    pub(super) fn evaluate(&mut self, expr: Node<'a>) -> Value<'a> {
        if !self.may_go_on() {
            return Value::Unknown;
        }
        match expr.kind {
            ExprKind::None => Value::None,
            ExprKind::Bool(value) => Value::Bool(value),
            ExprKind::Int(value) => Value::Int(value),
            ExprKind::Float(value) => Value::Float(value.to_bits()),
            ExprKind::Str(text) => Value::text(text),
            ExprKind::FString(pieces) => self.f_string(pieces),
            ExprKind::Name(name) => self.read_name(name, expr.span),
            ExprKind::Tuple(items) | ExprKind::List(items) => self.list(items, expr.span),
            ExprKind::Dict(entries) => self.dict(entries, expr.span),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            ExprKind::Binary(..) => self.operator_chain(expr),
            ExprKind::Logical(op, values) => self.logical(op, values),
            ExprKind::Compare(first, rest) => self.comparison(first, rest, expr.span),
            ExprKind::Call(callee, arguments) => self.call_expression(callee, arguments, expr.span),
            _ => self.evaluate_other(expr),
        }
    }

    fn evaluate_other(&mut self, expr: Node<'a>) -> Value<'a> {
        let span = expr.span;
        match expr.kind {
            ExprKind::Unary(op, value) => match (op, self.evaluate(value)) {
                (UnaryOp::Not, value) => value.truth().map_or(Value::Unknown, |truth| Value::Bool(!truth)),
                (UnaryOp::Neg, Value::Int(number)) => number.checked_neg().map_or(Value::Unknown, Value::Int),
                (_, value) => self.escape(value, span),
            },
            ExprKind::Conditional { test, then, otherwise } => match self.test(test) {
                Some(truth) => self.evaluate(if truth { then } else { otherwise }),
                None => {
                    let (then, otherwise) = (self.evaluate(then), self.evaluate(otherwise));
                    self.either(then, otherwise, span)
                }
            },
            ExprKind::Lambda(function) => {
                self.define(function);
                Value::Unknown
            }
            ExprKind::Walrus(name, value) => {
                let value = self.evaluate(value);
                self.assign_name(name, value.clone(), span);
                value
            }
            ExprKind::Attribute(object, name) => {
                let object = self.receiver(object);
                self.attribute(object, name, span)
            }
            ExprKind::Subscript(object, key) => {
                let (object, key) = (self.evaluate(object), self.evaluate(key));
                self.item(object, key, span)
            }
            _ => {
                let _: Result<(), ()> = expr.try_each_operand(&mut |operand| {
                    self.lose(operand);
                    Ok(())
                });
                Value::Unknown
            }
        }
    }

    fn item(&mut self, object: Value<'a>, key: Value<'a>, span: Span) -> Value<'a> {
        match (&object, &key) {
            (Value::Handle { .. }, Value::Text(name)) => {
                self.attribute(object, self.library.arena.alloc_str(name), span)
            }
            _ => self.special(&object, "__getitem__", Arguments::of([key]), span),
        }
    }

    fn f_string(&mut self, pieces: &[Piece<'a>]) -> Value<'a> {
        let mut text = Value::text("");
        for piece in pieces {
            let part = match *piece {
                Piece::Text(part) => Some(part.into()),
                Piece::Field { value, conversion, spec } => {
                    let field = self.evaluate(value);
                    self.lose_all([spec]);
                    field.to_text().filter(|_| {
                        spec.is_none() && matches!(conversion, Conversion::None | Conversion::Str)
                    })
                }
            };
            text = text
                .as_text()
                .zip(part)
                .map_or(Value::Unknown, |(text, part): (_, Rc<str>)| Value::text(&format!("{text}{part}")));
        }
        text
    }

    fn list(&mut self, items: &[Node<'a>], span: Span) -> Value<'a> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.push(self.evaluate(item));
        }
        let is_followed =
            items.len() <= MAX_ITEMS && !items.iter().any(|item| matches!(item.kind, ExprKind::Starred(_)));
        if is_followed { Value::List(values.into()) } else { self.escape(Value::List(values.into()), span) }
    }

    fn dict(&mut self, entries: &[Entry<'a>], span: Span) -> Value<'a> {
        let mut fields = Some(Vec::new()).filter(|_| entries.len() <= MAX_ITEMS);
        let mut values = Vec::new();
        for entry in entries {
            let (key, value) = (entry.key.map(|key| self.evaluate(key)), self.evaluate(entry.value));
            fields = match (fields, &key) {
                (Some(fields), Some(Value::Text(key))) => {
                    Some(updated(fields, &[(key.clone(), value.clone())]))
                }
                _ => None,
            };
            values.extend(key.into_iter().chain([value]));
        }
        fields.map_or_else(
            || self.escape(Value::List(values.into()), span),
            |fields| Value::Dict(fields.into()),
        )
    }

    fn comprehension(&mut self, comprehension: &'a Comprehension<'a>) -> Value<'a> {
        let [Clause::For { target, iterable, .. }, rest @ ..] = comprehension.clauses else {
            return Value::Unknown;
        };
        let (source, outer) = (self.evaluate(iterable), self.scope);
        self.scope = self.scope_of(comprehension);
        let result = match (source, target.kind, comprehension.output) {
            // The prelude converts the words of a command in this way.
            (Value::List(items), ExprKind::Name(name), Output::List)
                if rest.is_empty() && !items.is_empty() && self.module.is_some() && !self.gave_up =>
            {
                let convert = |item: &Value<'a>| {
                    self.slots.extend(self.slot(name).map(|slot| (slot, item.clone())));
                    self.evaluate(comprehension.element)
                };
                Value::List(items.iter().map(convert).collect())
            }
            (source, _, output) => {
                self.escape(source, iterable.span);
                self.assign(target, Value::Unknown);
                rest.iter().for_each(|clause| self.clause(clause));
                self.lose_all([if let Output::Dict { key } = output { Some(key) } else { None }]);
                self.lose(comprehension.element)
            }
        };
        self.scope = outer;
        result
    }

    fn clause(&mut self, clause: &Clause<'a>) {
        match *clause {
            Clause::If(test) => drop(self.test(test)),
            Clause::For { target, iterable, .. } => {
                self.lose(iterable);
                self.assign(target, Value::Unknown);
            }
        }
    }

    fn operator_chain(&mut self, mut expr: Node<'a>) -> Value<'a> {
        let mut steps = Vec::new();
        while let ExprKind::Binary(op, left, right) = expr.kind {
            steps.push((op, right, expr.span));
            expr = left;
        }
        let mut value = self.evaluate(expr);
        while let Some((op, right, span)) = steps.pop() {
            let right = self.evaluate(right);
            value = self.binary(op, value, right, span);
        }
        value
    }

    fn binary(&mut self, op: BinaryOp, left: Value<'a>, right: Value<'a>, span: Span) -> Value<'a> {
        match (op, &left, &right) {
            (BinaryOp::Add, Value::Text(left), Value::Text(right)) => {
                Value::text(&(String::from(&**left) + right))
            }
            (BinaryOp::Or, Value::Dict(left), Value::Dict(right)) if left.len() <= MAX_ITEMS => {
                Value::Dict(updated(left.to_vec(), right).into())
            }
            (BinaryOp::Div, Value::Instance(class, _), _) | (BinaryOp::Div, _, Value::Instance(class, _))
                if self.library.is_path(*class) =>
            {
                Value::Instance(*class, join_paths(&[left.clone(), right.clone()]))
            }
            _ => self.escape(Value::List([left, right].into()), span),
        }
    }

    fn logical(&mut self, op: LogicalOp, values: &[Node<'a>]) -> Value<'a> {
        let (settles, mut result) = (op == LogicalOp::Or, None);
        for (index, expr) in values.iter().enumerate() {
            let value = self.evaluate(expr);
            let truth = value.truth().filter(|_| self.module.is_some());
            if truth == Some(!settles) && index + 1 < values.len() {
                continue;
            }
            result = Some(match result {
                Some(earlier) => self.either(earlier, value, expr.span),
                None => value,
            });
            if truth == Some(settles) {
                break;
            }
        }
        result.unwrap_or(Value::Unknown)
    }

    fn comparison(&mut self, first: Node<'a>, rest: &[(CompareOp, Node<'a>)], span: Span) -> Value<'a> {
        let (mut left, mut result) = (self.evaluate(first), None);
        for (op, right) in rest {
            let right = self.evaluate(right);
            result = match (op, &left, &right) {
                (CompareOp::Is | CompareOp::IsNot, known, Value::None) if *known != Value::Unknown => {
                    Some((*known == Value::None) == (*op == CompareOp::Is))
                }
                (CompareOp::Eq | CompareOp::Ne, Value::Text(left), Value::Text(right)) => {
                    Some((left == right) == (*op == CompareOp::Eq))
                }
                (CompareOp::Is | CompareOp::IsNot, ..)
                | (CompareOp::In | CompareOp::NotIn, _, Value::Handle { .. }) => None,
                (CompareOp::In | CompareOp::NotIn, ..) => {
                    self.special(&right, "__contains__", Arguments::of([left.clone()]), span);
                    None
                }
                // A script's `__eq__` gets hold of the other operand.
                _ => self.escape(Value::List([left.clone(), right.clone()].into()), span).truth(),
            };
            left = right;
        }
        result.filter(|_| rest.len() == 1).map_or(Value::Unknown, Value::Bool)
    }
}

type Fields<'a> = [(Rc<str>, Value<'a>)];

fn updated<'a>(mut fields: Vec<(Rc<str>, Value<'a>)>, more: &Fields<'a>) -> Vec<(Rc<str>, Value<'a>)> {
    fields.retain(|(key, _)| more.iter().all(|(new, _)| new != key));
    fields.extend_from_slice(more);
    fields
}
