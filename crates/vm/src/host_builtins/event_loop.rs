//! What the prelude's event loop and file objects are built on.
//!
//! None of these can make an operation. `begin` hands the gate one that a governed builtin prepared.

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Ty, Value},
    gate::{Call, Deferred, Ticket},
    run_state::RunState,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_host.begin", "call", begin),
    Native::new("_host.discard", "call", discard),
    Native::new("_host.wait", "", |cx, _| {
        RunState::flush_files(cx).and_then(|()| Err(Signal::request(Call::Wait)))
    }),
    Native::new("_host.finish", "ticket", |cx, args| {
        Err(Signal::request(Call::Finish(ticket(cx, args[0])?)))
    }),
    Native::new("_host.abandon", "ticket, let_finish", |cx, args| {
        Err(Signal::request(Call::Abandon { ticket: ticket(cx, args[0])?, let_finish: cx.truth(args[1])? }))
    }),
    Native::new("_host.switch", "strand, finished", |cx, args| {
        Err(Signal::request(Call::Switch {
            strand: cx.int(args[0])?.cast_unsigned(),
            finished: cx.truth(args[1])?,
        }))
    }),
    Native::new("_host.entry_number", "", |cx, _| Ok(Value::int(cx.store::<RunState>().entry))),
    Native::new("_host.unlabelled", "reference", |_, args| Ok(args[0].without_labels())),
    Native::new("_host.largest_small_file", "", |cx, _| {
        Ok(Value::count(crate::gate::largest_small_file(cx.limits())))
    }),
    Native::new("_host.set_unflushed", "unflushed", |cx, args| {
        cx.store::<RunState>().unflushed = cx.truth(args[0])?;
        Ok(Value::NONE)
    }),
];

fn begin(cx: &mut Heap, args: &Args) -> Res<Value> {
    RunState::flush_files(cx)?;
    match cx.object_mut::<Deferred>(args[0])?.take() {
        Some(call) => Err(Signal::request(Call::Begin(call))),
        None => Err(Signal::error(Ty::RuntimeError, "cannot reuse already awaited coroutine")),
    }
}

fn discard(cx: &mut Heap, args: &Args) -> Res<Value> {
    match cx.object_mut::<Deferred>(args[0])?.take().and_then(|call| call.deferred) {
        Some(number) => Err(Signal::request(Call::Discard(number))),
        None => Ok(Value::NONE),
    }
}

fn ticket(cx: &Heap, value: Value) -> Res<Ticket> {
    Ok(Ticket(cx.int(value)?.cast_unsigned()))
}
