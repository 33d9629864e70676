//! The engine's own behaviour as special methods, for `super().__getitem__(key)` and the like.

use alloc::{boxed::Box, string::String};

use crate::{
    builtins::{Args, Native, text},
    bytecode::{BinaryOp, CompareOp},
    engine::{Heap, Res, Task, Value, text::format::format_value},
};

pub const NATIVES: &[Native] = &[
    Native::new("_protocol.__repr__", "self, /", |cx, args| {
        show(cx, |cx, out| cx.write_builtin_repr(args[0], out))
    })
    .or_task(|cx, args| Box::pin(show_task(cx, Heap::write_builtin_repr, args[0]))),
    Native::new("_protocol.__str__", "self, /", |cx, args| show(cx, |cx, out| cx.write_text(args[0], out)))
        .or_task(|cx, args| Box::pin(show_task(cx, Heap::write_text, args[0]))),
    Native::new("_protocol.__format__", "self, spec, /", |cx, args| match String::from(cx.str(args[1])?) {
        spec if spec.is_empty() => show(cx, |cx, out| cx.text(args[0], out)),
        spec => show(cx, |cx, out| format_value(cx, args[0], &spec, out)),
    })
    .or_task(|cx, args| Box::pin(show_task(cx, Heap::text, args[0]))),
    Native::new("_protocol.__eq__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Eq))
        .or_task(|cx, args| Box::pin(compare_task(cx, args, CompareOp::Eq))),
    Native::new("_protocol.__ne__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Ne))
        .or_task(|cx, args| Box::pin(compare_task(cx, args, CompareOp::Ne))),
    Native::new("_protocol.__lt__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Lt))
        .or_task(|cx, args| Box::pin(compare_task(cx, args, CompareOp::Lt))),
    Native::new("_protocol.__le__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Le))
        .or_task(|cx, args| Box::pin(compare_task(cx, args, CompareOp::Le))),
    Native::new("_protocol.__gt__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Gt))
        .or_task(|cx, args| Box::pin(compare_task(cx, args, CompareOp::Gt))),
    Native::new("_protocol.__ge__", "self, other, /", |cx, args| compare(cx, args, CompareOp::Ge))
        .or_task(|cx, args| Box::pin(compare_task(cx, args, CompareOp::Ge))),
    Native::new("_protocol.__hash__", "self, /", |cx, args| cx.builtin_hash(args[0]).map(Value::int))
        .or_task(|cx, args| {
            Box::pin(async {
                let inner = cx.plain(args[0]);
                cx.hash(inner).await.map(Value::int)
            })
        }),
    Native::new("_protocol.__len__", "self, /", |cx, args| cx.length(cx.plain(args[0])).map(Value::count))
        .or_task(|cx, args| {
            Box::pin(async {
                let inner = cx.plain(args[0]);
                cx.length(inner).await.map(Value::count)
            })
        }),
    Native::new("_protocol.__contains__", "self, item, /", |cx, args| {
        cx.builtin_contains(cx.plain(args[0]), args[1]).map(Value::bool)
    })
    .or_task(|cx, args| {
        Box::pin(async {
            let inner = cx.plain(args[0]);
            cx.builtin_contains(inner, args[1]).await.map(Value::bool)
        })
    }),
    Native::new("_protocol.__iter__", "self, /", |cx, args| cx.iterator(cx.plain(args[0]))).or_task(
        |cx, args| {
            Box::pin(async {
                let inner = cx.plain(args[0]);
                cx.iterator(inner).await
            })
        },
    ),
    Native::new("_protocol.__next__", "self, /", super::iteration::next),
    Native::new("_protocol.__reversed__", "self, /", |cx, args| {
        cx.reversed(args[0])?.ok_or_else(|| cx.expected("a sequence", args[0]))
    }),
    Native::new("_protocol.__getitem__", "self, key, /", |cx, args| cx.builtin_get_item(args[0], args[1]))
        .or_task(|cx, args| Box::pin(cx.get_item_with(Heap::builtin_get_item, args[0], args[1]))),
    Native::new("_protocol.__setitem__", "self, key, value, /", |cx, args| {
        cx.builtin_set_item(args[0], args[1], Some(args[2])).map(|()| Value::NONE)
    })
    .or_task(|cx, args| Box::pin(set_item_task(cx, args, Some(args[2])))),
    Native::new("_protocol.__delitem__", "self, key, /", |cx, args| {
        cx.builtin_set_item(args[0], args[1], None).map(|()| Value::NONE)
    })
    .or_task(|cx, args| Box::pin(set_item_task(cx, args, None))),
    Native::new("_protocol.__add__", "self, other, /", |cx, args| operate(cx, args, BinaryOp::Add)),
    Native::new("_protocol.__sub__", "self, other, /", |cx, args| operate(cx, args, BinaryOp::Sub)),
    Native::new("_protocol.__mul__", "self, other, /", |cx, args| operate(cx, args, BinaryOp::Mul)),
    Native::new("_protocol.__mod__", "self, values, /", text::percent).or_task(text::percent_task),
    Native::new("_protocol.__call__", "self, /, *args, **kwargs", |cx, args| {
        Err(cx.tail_call(args[0], args.rest(), args.keywords()))
    }),
];

fn show(cx: &mut Heap, write: impl FnOnce(&mut Heap, &mut String) -> Res<()>) -> Res<Value> {
    let mut text = String::new();
    write(cx, &mut text)?;
    cx.new_str(text)
}

fn compare(cx: &mut Heap, args: &Args<'_>, op: CompareOp) -> Res<Value> {
    cx.compare_natively(op, args[0], args[1]).map(|natively| comparison_result(cx, args, op, natively))
}

async fn compare_task(cx: &mut Task, args: &Args<'_>, op: CompareOp) -> Res<Value> {
    let natively = cx.compare_natively(op, args[0], args[1]).await?;
    Ok(comparison_result(cx, args, op, natively))
}

fn comparison_result(cx: &Heap, args: &Args<'_>, op: CompareOp, natively: Option<bool>) -> Value {
    let by_identity = (cx.identical(args[0], args[1]) && matches!(op, CompareOp::Eq | CompareOp::Ne))
        .then_some(op == CompareOp::Eq);
    natively.or(by_identity).map_or(Value::NOT_IMPLEMENTED, Value::bool)
}

async fn show_task(
    cx: &mut Task,
    write: fn(&Heap, Value, &mut String) -> Res<()>,
    value: Value,
) -> Res<Value> {
    let mut text = String::new();
    cx.write_with(write, value, &mut text).await?;
    cx.finish_text(text).await
}

async fn set_item_task(cx: &mut Task, args: &Args<'_>, value: Option<Value>) -> Res<Value> {
    cx.set_item_with(Heap::builtin_set_item, args[0], args[1], value).await.map(|()| Value::NONE)
}

fn operate(cx: &mut Heap, args: &Args<'_>, op: BinaryOp) -> Res<Value> {
    Ok(cx.builtin_binary(op, false, args[0], args[1])?.unwrap_or(Value::NOT_IMPLEMENTED))
}
