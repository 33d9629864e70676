//! The engine's own behaviour as special methods, for `super().__getitem__(key)` and the like.

use alloc::string::String;

use crate::{
    builtins::{Args, Native, text},
    bytecode::{BinaryOp, CompareOp},
    engine::{Heap, Res, Value},
};

pub const NATIVES: &[Native] = &[
    Native::new("_protocol.__repr__", "self, /", |cx, args| {
        show(cx, |cx, out| cx.write_builtin_repr(args[0], out))
    }),
    Native::new("_protocol.__str__", "self, /", |cx, args| show(cx, |cx, out| cx.write_text(args[0], out))),
    Native::new("_protocol.__format__", "self, spec, /", |cx, args| match String::from(cx.str(args[1])?) {
        spec if spec.is_empty() => show(cx, |cx, out| cx.text(args[0], out)),
        spec => show(cx, |cx, out| text::format_value(cx, args[0], &spec, out)),
    }),
    Native::new("_protocol.__eq__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Eq)),
    Native::new("_protocol.__ne__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Ne)),
    Native::new("_protocol.__lt__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Lt)),
    Native::new("_protocol.__le__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Le)),
    Native::new("_protocol.__gt__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Gt)),
    Native::new("_protocol.__ge__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Ge)),
    Native::new("_protocol.__hash__", "self, /", |cx, args| cx.builtin_hash(args[0]).map(Value::int)),
    Native::new("_protocol.__len__", "self, /", |cx, args| cx.length(cx.plain(args[0])).map(Value::count)),
    Native::new("_protocol.__contains__", "self, item, /", |cx, args| {
        cx.builtin_contains(cx.plain(args[0]), args[1]).map(Value::bool)
    }),
    Native::new("_protocol.__iter__", "self, /", |cx, args| cx.iterator(cx.plain(args[0]))),
    Native::new("_protocol.__next__", "self, /", super::iteration::next),
    Native::new("_protocol.__reversed__", "self, /", |cx, args| {
        cx.reversed(args[0])?.ok_or_else(|| cx.expected("a sequence", args[0]))
    }),
    Native::new("_protocol.__getitem__", "self, key, /", |cx, args| cx.builtin_get_item(args[0], args[1])),
    Native::new("_protocol.__setitem__", "self, key, value, /", |cx, args| {
        cx.builtin_set_item(args[0], args[1], Some(args[2])).map(|()| Value::NONE)
    }),
    Native::new("_protocol.__delitem__", "self, key, /", |cx, args| {
        cx.builtin_set_item(args[0], args[1], None).map(|()| Value::NONE)
    }),
    Native::new("_protocol.__add__", "self, other, /", |cx, args| operate(cx, args, BinaryOp::Add)),
    Native::new("_protocol.__sub__", "self, other, /", |cx, args| operate(cx, args, BinaryOp::Sub)),
    Native::new("_protocol.__mul__", "self, other, /", |cx, args| operate(cx, args, BinaryOp::Mul)),
    Native::new("_protocol.__call__", "self, /, *args, **kwargs", |cx, args| {
        Err(cx.tail_call(args[0], args.rest(), args.keywords()))
    }),
];

fn show(cx: &mut Heap, write: impl FnOnce(&mut Heap, &mut String) -> Res<()>) -> Res<Value> {
    let mut text = String::new();
    write(cx, &mut text)?;
    cx.settle()?;
    cx.new_str(text)
}

fn compare(cx: &mut Heap, args: &Args<'_>, op: CompareOp) -> Res<Value> {
    let by_identity = (cx.identical(args[0], args[1]) && matches!(op, CompareOp::Eq | CompareOp::Ne))
        .then_some(op == CompareOp::Eq);
    Ok(cx.compare_natively(op, args[0], args[1])?.or(by_identity).map_or(Value::NOT_IMPLEMENTED, Value::bool))
}

fn operate(cx: &mut Heap, args: &Args<'_>, op: BinaryOp) -> Res<Value> {
    Ok(cx.builtin_binary(op, false, args[0], args[1])?.unwrap_or(Value::NOT_IMPLEMENTED))
}
