//! The chokepoint.

use crate::{
    builtins::NATIVES,
    engine::{Heap, Res, Sym, Value},
};

/// What running a native takes. Only [`call_builtin`] can make one, so nothing else can run a native.
pub(crate) struct Key(());

/// Calls the builtin with this number: the only way into a native, methods and operators included.
///
/// Whatever the native reads adds its labels to the result, and to each object that it changes. A governed
/// builtin only parses its arguments here, and signals a request for the checkpoint to decide.
#[inline(always)]
pub(crate) fn call_builtin(
    cx: &mut Heap,
    number: usize,
    values: &[Value],
    keywords: &[(Sym, Value)],
) -> Res<Value> {
    let result = NATIVES[number].run(Key(()), cx, values, keywords);
    cx.conclude(result)
}
