//! The chokepoint.

use crate::engine::{Heap, Res, Signal, Sym, Value, interpreter::BuiltinCall};

/// What running a native takes. Only [`call_builtin`] can make one, so nothing else can run a native.
pub(in crate::engine) struct Key(());

/// Calls the builtin with this number: the only way into a native, methods and operators included.
///
/// Whatever the native reads adds its labels to the result, and to each object that it changes. A native can do
/// nothing outside the heap. It can only signal a request, which goes on if the environment admits it.
#[inline(always)]
pub(crate) fn call_builtin(
    cx: &mut Heap,
    number: usize,
    values: &[Value],
    keywords: &[(Sym, Value)],
) -> Res<Value> {
    let cause = cx.cause();
    let result = cx.native_at(number).run(Key(()), cx, values, keywords);
    let result = result.map_err(|signal| pass_on(cx, (number, cause), values, keywords, signal));
    cx.conclude(result)
}

#[inline(never)]
fn pass_on(
    cx: &Heap,
    call: (usize, Value),
    values: &[Value],
    keywords: &[(Sym, Value)],
    signal: Signal,
) -> Signal {
    let signal = BuiltinCall::postpone(Key(()), call, values, keywords, signal);
    (cx.environment.admit)(cx.native_at(call.0).name, signal)
}
