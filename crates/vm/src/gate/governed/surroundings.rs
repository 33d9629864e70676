//! The environment, the clock and entropy.

use tidegate_capability::{ClockKind, Operation};

use super::draft::{Draft, govern};
use crate::{
    boundary::Keys,
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value},
    gate::ResultForm,
    run_state::RunState,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("env_get", "name, default=", env_get),
    Native::new("_host.env_names", "", |cx, _| plain(cx, "_host.env_names", Operation::EnvNames)),
    Native::new("_host.time_ns", "", |cx, _| plain(cx, "_host.time_ns", Operation::Clock(ClockKind::Wall))),
    Native::new("_host.monotonic_ns", "", |cx, _| {
        plain(cx, "_host.monotonic_ns", Operation::Clock(ClockKind::Monotonic))
    }),
    Native::new("_host.sleep", "seconds", sleep),
    Native::new("_host.start_timer", "seconds", start_timer),
    Native::new("_host.entropy", "length", entropy),
];

fn plain(cx: &mut Heap, builtin: &'static str, operation: Operation) -> Res<Value> {
    govern(cx, builtin, |_| Ok((operation, ResultForm::AsItIs)))
}

fn env_get(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "env_get", |draft| {
        let name = draft.target(|draft| draft.name(args[0]))?;
        Ok((Operation::EnvGet { name }, ResultForm::OrElse(args.get(1).unwrap_or_default())))
    })
}

fn sleep(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "_host.sleep", |draft| {
        Ok((Operation::Sleep(draft.argument(|draft| draft.seconds(args[0]))?), ResultForm::AsItIs))
    })
}

fn start_timer(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut draft = Draft::new(cx, "_host.start_timer", Keys::OnlyText);
    let time = draft.argument(|draft| draft.seconds(args[0]))?;
    let timer = draft.finish(Operation::Sleep(time), ResultForm::AsItIs);
    RunState::flush_files(cx)?;
    timer.begin()
}

fn entropy(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "_host.entropy", |draft| {
        let length = draft.argument(|draft| draft.cx.int(args[0]))?;
        let length =
            usize::try_from(length).map_err(|_| Signal::value_error("negative argument not allowed"))?;
        draft.export.admit(0, length)?;
        Ok((Operation::Entropy { length }, ResultForm::Bytes))
    })
}
