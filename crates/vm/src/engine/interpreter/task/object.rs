//! Attributes, items and operators that a script's special methods decide. Their operands must be kept.

use super::Task;
use crate::{
    bytecode::BinaryOp,
    engine::{Heap, Res, Signal, Sym, Ty, Value},
};

impl Task {
    /// `len(value)`.
    pub async fn length(&mut self, value: Value) -> Res<usize> {
        let method = match self.heap().length(value) {
            Err(signal) if signal.needs_script() => self.length_method(value).ok_or(signal)?,
            done => return done,
        };
        let length = self.invoke(method, [value]).await?;
        let length = self.plainly([length], |cx, [length]| cx.int(length)).await?;
        usize::try_from(length).map_err(|_| Signal::value_error("__len__() should return >= 0"))
    }

    /// `object.name`.
    pub async fn attribute(&mut self, object: Value, name: Sym) -> Res<Value> {
        self.perform([object], |cx, [object]| cx.attribute(object, name)).await
    }

    /// `object.name = value`, or with `None`, `del object.name`.
    pub async fn set_attribute(&mut self, object: Value, name: Sym, value: Option<Value>) -> Res<()> {
        let set = |cx: &mut Heap, []: [Value; 0]| cx.set_attribute(object, name, value).map(|()| Value::NONE);
        self.perform([], set).await.map(drop)
    }

    /// `object[key]`.
    pub async fn get_item(&mut self, object: Value, key: Value) -> Res<Value> {
        self.get_item_with(Heap::get_item, object, key).await
    }

    /// What [`Heap::get_item`] or [`Heap::builtin_get_item`] gives.
    pub async fn get_item_with(
        &mut self,
        get: fn(&mut Heap, Value, Value) -> Res<Value>,
        object: Value,
        key: Value,
    ) -> Res<Value> {
        match self.perform([object, key], |cx, [object, key]| get(cx, object, key)).await {
            Err(signal) if signal.needs_script() && self.dict(object).is_ok() => {}
            done => return done,
        }
        match self.lookup(object, key.into()).await? {
            Some(value) => Ok(value),
            None => self.perform([], |cx, []| Err(cx.missing(object, key))).await,
        }
    }

    /// `object[key] = value`, or with `None`, `del object[key]`.
    pub async fn set_item(&mut self, object: Value, key: Value, value: Option<Value>) -> Res<()> {
        self.set_item_with(Heap::set_item, object, key, value).await
    }

    /// What [`Heap::set_item`] or [`Heap::builtin_set_item`] does.
    pub async fn set_item_with(
        &mut self,
        set: fn(&mut Heap, Value, Value, Option<Value>) -> Res<()>,
        object: Value,
        key: Value,
        value: Option<Value>,
    ) -> Res<()> {
        let set = |cx: &mut Heap, [object, key, value]: [Value; 3]| {
            set(cx, object, key, value.present()).map(|()| Value::NONE)
        };
        match self.perform([object, key, value.unwrap_or(Value::UNSET)], set).await {
            Err(signal) if signal.needs_script() && self.dict(object).is_ok() => {}
            done => return done.map(drop),
        }
        if let Some(value) = value {
            return self.insert(object, key.into(), value).await;
        }
        let removed = self.remove(object, key.into()).await?;
        removed.map(drop).ok_or_else(|| Signal::error_with(Ty::KeyError, &[key]))
    }

    /// `a op b`, or with `in_place`, the value that `a op= b` assigns.
    pub async fn binary(&mut self, op: BinaryOp, in_place: bool, a: Value, b: Value) -> Res<Value> {
        self.binary_from(0, op, in_place, [a, b]).await
    }

    /// As [`binary`](Self::binary), without the first few of the special methods that it tries.
    pub(super) async fn binary_from(
        &mut self,
        skipped: usize,
        op: BinaryOp,
        in_place: bool,
        [a, b]: [Value; 2],
    ) -> Res<Value> {
        self.note_marks(a.marks() | b.marks());
        for (name, this, other) in self.operator_attempts(op, in_place, a, b).skip(skipped) {
            if let Some(method) = self.operator_method(this, name) {
                let result = self.invoke(method, [this, other]).await?;
                if !self.identical(result, Value::NOT_IMPLEMENTED) {
                    return Ok(result);
                }
            }
        }
        let builtin = |cx: &mut Heap, [a, b]: [Value; 2]| {
            cx.builtin_binary(op, in_place, a, b)?.ok_or_else(|| cx.unsupported(op, in_place, a, b))
        };
        self.perform([a, b], builtin).await
    }
}
