//! Iterators, generators and coroutines.

use alloc::{boxed::Box, format};

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Resumption, Signal, Sym, Ty, Value},
};

pub const NATIVES: &[Native] = &[
    Native::new("iter", "object, sentinel=, /", |cx, args| match args.get(1) {
        Some(sentinel) => Err(cx.hand_over("_objects", "until", &[args[0], sentinel])),
        None => cx.iterator(args[0]),
    })
    .or_task(|cx, args| Box::pin(cx.iterator(args[0]))),
    // An iterator for the prelude to loop over, without calling a script's `__iter__` a second time.
    Native::new("_containers.steps", "iterable, /", |cx, args| cx.steppable(args[0]))
        .or_task(|cx, args| Box::pin(cx.steppable(args[0]))),
    Native::new("next", "iterator, default=, /", next),
    // The `__next__` of a prelude class whose items come from the native iterator in its `_items`.
    Native::new("_containers.next_of_items", "self, /", |cx, args| {
        let items =
            cx.own_attribute(args[0], Sym::ITEMS).ok_or_else(|| cx.no_attribute(args[0], Sym::ITEMS))?;
        cx.advance(items.with(cx.labels_read()))?.ok_or_else(|| Signal::error_with(Ty::StopIteration, &[]))
    }),
    Native::new("reversed", "sequence, /", reversed),
    Native::new("generator.send", "self, value, /", send),
    Native::new("generator.throw", "self, exception, /", throw),
    Native::new("generator.close", "self, /", close),
    Native::new("coroutine.send", "self, value, /", send),
    Native::new("coroutine.throw", "self, exception, /", throw),
    Native::new("coroutine.close", "self, /", close),
    Native::new("coroutine.__await__", "self, /", |_, args| Ok(args[0])),
    Native::new("async_generator.__aiter__", "self, /", |_, args| Ok(args[0])),
    Native::new("async_generator.__anext__", "self, /", |cx, args| step(cx, args[0], Value::NONE, false)),
    Native::new("async_generator.asend", "self, value, /", |cx, args| step(cx, args[0], args[1], false)),
    Native::new("async_generator.athrow", "self, exception, /", |cx, args| {
        step(cx, args[0], cx.instantiate(args[1])?, true)
    }),
    Native::new("async_generator.aclose", "self, /", |cx, args| {
        Err(cx.hand_over("_objects", "aclose", &[args[0]]))
    }),
    Native::new("_objects.prime", "generator, value, throw, /", |cx, args| {
        cx.prime(args[0], args[1], cx.truth(args[2])?).map(|()| args[0])
    }),
];

pub(super) fn next(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let (iterator, default) = (args[0], args.get(1));
    if cx.is_native_iterator(iterator) {
        return cx.advance(iterator)?.or(default).ok_or_else(|| Signal::error_with(Ty::StopIteration, &[]));
    }
    Err(match (cx.is_generator(iterator), default) {
        (true, _) => Signal::resume(iterator, Resumption::Next { default }),
        (_, Some(default)) => cx.hand_over("_objects", "next_or", &[iterator, default]),
        _ => match cx.special(iterator, Sym::NEXT) {
            Some(method) => cx.tail_call(method, &[iterator], &[]),
            None => Signal::type_error(format!("'{}' object is not an iterator", cx.type_name(iterator))),
        },
    })
}

fn reversed(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    if let Some(method) = cx.special(args[0], Sym::REVERSED) {
        return Err(cx.tail_call(method, &[args[0]], &[]));
    }
    cx.reversed(args[0])?.ok_or_else(|| cx.hand_over("_iteration", "reversed_", &[args[0]]))
}

fn send(_: &mut Heap, args: &Args<'_>) -> Res<Value> {
    Err(Signal::resume(args[0], Resumption::Send(args[1])))
}

fn throw(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    Err(Signal::resume(args[0], Resumption::Throw(cx.instantiate(args[1])?)))
}

fn close(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    Err(cx.hand_over("_objects", "close", &[args[0]]))
}

fn step(cx: &mut Heap, generator: Value, value: Value, throw: bool) -> Res<Value> {
    Err(cx.hand_over("_objects", "step", &[generator, value, Value::bool(throw)]))
}
