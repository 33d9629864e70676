//! What `sys` and `asyncio` need to know about the interpreter itself.

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Stream, Ty, Value},
    gate::Call,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_host.write", "text, to_errors", write),
    Native::new("_host.recursion_limit", "limit=", |cx, args| match args.get(0) {
        Some(limit) => {
            Err(Signal::request(Call::RecursionLimit(usize::try_from(cx.int(limit)?).unwrap_or(1))))
        }
        None => Ok(Value::count(cx.limits().call_depth)),
    }),
    Native::new("_host.is_coroutine", "value", |cx, args| {
        Ok(Value::bool(cx.is_instance(args[0], Ty::Coroutine)))
    }),
    Native::new("_host.is_coroutine_function", "value", |cx, args| {
        Ok(Value::bool(cx.is_coroutine_function(args[0])))
    }),
];

fn write(cx: &mut Heap, args: &Args) -> Res<Value> {
    let stream = if cx.truth(args[1])? { Stream::Err } else { Stream::Out };
    let length = cx.char_count(args[0])?;
    let text = cx.str(args[0])?;
    // What is past the limit will never be shown.
    let text =
        alloc::string::String::from(&text[..text.ceil_char_boundary(cx.limits().output.saturating_add(1))]);
    cx.print(stream, &text, cx.labels_read(), cx.printed_kind(args[0], &text))?;
    Ok(Value::count(length))
}
