//! Truth, equality and order, with a script's special methods at any depth.

use alloc::boxed::Box;

use super::{Pending, Task};
use crate::{
    bytecode::CompareOp,
    engine::{
        DictPart, Heap, Res, Ty, Value, View,
        heap::Kind,
        interpreter::frame::Then,
        protocol::{COMPARISON_HOOKS, holds, is_ordering, methods},
        value::Tag,
    },
};

/// What two values of builtin types are compared by.
enum Structure {
    Items,
    /// Their keys, and with `true`, the values under those.
    Entries(bool),
    /// A dict's items and a set.
    Members,
    /// The methods of native objects.
    Objects,
}

impl Heap {
    fn structure(&self, a: Value, b: Value) -> Structure {
        match (self.view(a), self.view(b)) {
            (View::Dict(_), _) | (View::DictView(DictPart::Items, _), View::DictView(DictPart::Items, _)) => {
                Structure::Entries(true)
            }
            (View::DictView(DictPart::Items, _), _) | (_, View::DictView(DictPart::Items, _)) => {
                Structure::Members
            }
            (View::Set(_) | View::FrozenSet(_) | View::DictView(..), _) => Structure::Entries(false),
            (View::Object(object), View::Object(_)) if object.length().is_some() => Structure::Items,
            (View::Object(_), _) | (_, View::Object(_)) => Structure::Objects,
            _ => Structure::Items,
        }
    }

    /// An item of a sequence, a part of a slice or a field of a record.
    pub(super) fn part(&self, whole: Value, position: usize) -> Option<Value> {
        match self.view(whole) {
            View::List(items) | View::Tuple(items) => items.get(position).copied(),
            View::Slice(parts) => parts.get(position).copied(),
            View::Object(object) => object.item(position),
            _ => self.record_field(whole, position),
        }
    }

    pub(super) fn record_field(&self, record: Value, position: usize) -> Option<Value> {
        let name = *self.record_of(record)?.fields.get(position)?;
        Some(self.own_attribute(record, name).unwrap_or_default())
    }

    /// The dict behind a view, or else the value.
    pub(in crate::engine) fn viewed(&self, value: Value) -> Value {
        match (value.tag() == Tag::OTHER).then(|| &self.others[value.slot()].kind) {
            Some(Kind::DictView(_, dict)) => dict.marked(value.marks()),
            _ => value,
        }
    }
}

impl Task {
    /// `bool(value)`.
    pub async fn truth(&mut self, value: Value) -> Res<bool> {
        self.plainly([value], |cx, [value]| cx.truth(value)).await
    }

    /// `a is b or a == b`.
    pub async fn equal(&mut self, a: Value, b: Value) -> Res<bool> {
        if self.identical(a, b) { Ok(true) } else { self.relates(CompareOp::Eq, a, b).await }
    }

    /// `a < b`.
    pub fn less(&mut self, a: Value, b: Value) -> impl Future<Output = Res<bool>> {
        self.relates(CompareOp::Lt, a, b)
    }

    async fn relates(&mut self, op: CompareOp, a: Value, b: Value) -> Res<bool> {
        if let order @ Some(_) = self.order_plainly(a, b) {
            return Ok(holds(op, order));
        }
        if let Some(answer) = self.compare_by_fields(op, a, b) {
            return Ok(answer);
        }
        let outcome = match self.tester(op, a, b) {
            // Nearly always the first method decides, and then no future needs a box.
            Some((method, arguments, Then::Test)) => {
                let kept = self.keep(&arguments);
                let outcome = self.call(method, &arguments).await?;
                self.release(kept);
                match self.identical(outcome, Value::NOT_IMPLEMENTED) {
                    true => self.compare_from(1, op, a, b).await?,
                    false => outcome,
                }
            }
            _ => self.compare(op, a, b).await?,
        };
        if outcome.tag() == Tag::BOOL {
            self.heap().truth(outcome)
        } else {
            Box::pin(self.truth(outcome)).await
        }
    }

    /// One of the six comparisons. A script's special method may give any value.
    pub fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Pending<'_> {
        self.compare_from(0, op, a, b)
    }

    /// As [`compare`](Self::compare), without the first few of the special methods that it tries.
    pub(super) fn compare_from(&mut self, skipped: usize, op: CompareOp, a: Value, b: Value) -> Pending<'_> {
        Box::pin(async move {
            let kept = self.keep(&[a, b]);
            let result = match self.compare_by_hooks(skipped, op, a, b).await? {
                Some(result) => result,
                None => {
                    let natively = self.compare_natively(op, a, b).await?;
                    self.finish_comparison(op, a, b, natively)?
                }
            };
            self.release(kept);
            Ok(result)
        })
    }

    async fn compare_by_hooks(
        &mut self,
        skipped: usize,
        op: CompareOp,
        a: Value,
        b: Value,
    ) -> Res<Option<Value>> {
        if !self.is_hooked(a, COMPARISON_HOOKS) && !self.is_hooked(b, COMPARISON_HOOKS) {
            return Ok(None);
        }
        let (direct, reflected) = methods(op);
        let mut attempts = [(direct, a, b), (reflected, b, a)];
        if self.right_goes_first(a, b) {
            attempts.reverse();
        }
        for (name, this, other) in attempts.into_iter().skip(skipped) {
            let Some((method, invert)) = self.comparison_hook(this, name) else { continue };
            let result = self.call(method, &[this, other]).await?;
            if !self.identical(result, Value::NOT_IMPLEMENTED) {
                return Ok(Some(if invert { Value::bool(!self.truth(result).await?) } else { result }));
            }
        }
        Ok(None)
    }

    /// A comparison of two kept values as the builtin types make it; `None` if they don't relate them.
    pub async fn compare_natively(&mut self, op: CompareOp, a: Value, b: Value) -> Res<Option<bool>> {
        match self.heap().compare_natively(op, a, b) {
            Err(signal) if signal.needs_script() => {}
            done => return done,
        }
        let depth = self.step_down()?;
        let result = self.compare_structures(op, a, b).await;
        self.depth.set(depth);
        result
    }

    fn compare_structures(&mut self, op: CompareOp, a: Value, b: Value) -> Pending<'_, Option<bool>> {
        Box::pin(async move {
            let (a, b, values) = match self.structure(a, b) {
                Structure::Items => return self.compare_items(op, a, b).await.map(Some),
                Structure::Objects => {
                    let compare = |cx: &mut Heap, [a, b]: [Value; 2]| {
                        cx.compare_objects(op, (a, cx.view(a)), (b, cx.view(b)))
                    };
                    return self.plainly([a, b], compare).await;
                }
                Structure::Entries(values) => (self.viewed(a), self.viewed(b), values),
                Structure::Members => {
                    let a = self.call(Value::ty(Ty::Set), &[a]).await?;
                    let a = self.kept(a);
                    let b = self.call(Value::ty(Ty::Set), &[b]).await?;
                    (a, self.kept(b), false)
                }
            };
            let order = self.table(a)?.len().cmp(&self.table(b)?.len());
            let (part, whole) = if order.is_le() { (a, b) } else { (b, a) };
            Ok(Some(holds(op, self.is_within(part, whole, values).await?.then_some(order))))
        })
    }

    async fn compare_items(&mut self, op: CompareOp, a: Value, b: Value) -> Res<bool> {
        let mut position = 0;
        loop {
            self.charge(1)?;
            let (mine, theirs) = match (self.part(a, position), self.part(b, position)) {
                (Some(mine), Some(theirs)) => (mine, theirs),
                (mine, theirs) => return Ok(holds(op, Some(mine.is_some().cmp(&theirs.is_some())))),
            };
            let kept = self.keep(&[mine, theirs]);
            if !self.equal(mine, theirs).await? {
                return if is_ordering(op) {
                    self.relates(op, mine, theirs).await
                } else {
                    Ok(op == CompareOp::Ne)
                };
            }
            self.release(kept);
            position += 1;
        }
    }

    /// Whether every key of `part` is in `whole`, and with `values`, has an equal value there.
    async fn is_within(&mut self, part: Value, whole: Value, values: bool) -> Res<bool> {
        let mut position = 0;
        while let Some((key, value)) = self.next_entry_of(part, &mut position)? {
            let kept = self.keep(&[value]);
            let Some(other) = self.lookup(whole, key).await? else { return Ok(false) };
            if values && !self.equal(value, other).await? {
                return Ok(false);
            }
            self.release(kept);
        }
        Ok(true)
    }
}
