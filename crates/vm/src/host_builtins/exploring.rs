//! `dir` and `help`. A person's session gets more of them than a script does.

use alloc::{string::String, vec, vec::Vec};

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value},
    gate::BUILTIN_CAPABILITIES,
    run_state::RunState,
};

pub(super) const NATIVES: &[Native] =
    &[Native::new("dir", "object=, /", dir), Native::new("_host.signature", "value", signature)];

/// The value of a global that only a person's session has.
pub(super) fn global(cx: &mut Heap, name: &str) -> Res<Option<Value>> {
    let is_offered = name == "help" && cx.store::<RunState>().for_person;
    is_offered.then(|| cx.private("_help", "help")).transpose()
}

fn dir(cx: &mut Heap, args: &Args) -> Res<Value> {
    let for_person = cx.store::<RunState>().for_person;
    let mut names: Vec<String> = match args.get(0) {
        Some(object) => cx.attribute_names(object).into_iter().map(String::from).collect(),
        None if for_person => cx.script_globals().map(|(name, _)| name.into()).collect(),
        None => return Err(Signal::type_error("dir() needs an object: a script can't list its variables")),
    };
    cx.charge(names.len())?;
    names.sort_unstable();
    let names = names.into_iter().map(|name| cx.new_str(name)).collect::<Res<_>>()?;
    cx.new_list(names)
}

/// `(parameters, capability)`, or `None` for what is no function. A parameter is `(name,)` or `(name, default)`.
fn signature(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some((parameters, native)) = cx.parameters(args[0]) else { return Ok(Value::NONE) };
    let parameters = parameters.into_iter().map(|(name, default)| {
        let name = cx.new_str(name)?;
        cx.new_tuple([name].into_iter().chain(default).collect())
    });
    let parameters = parameters.collect::<Res<_>>()?;
    let parameters = cx.new_list(parameters)?;
    let governed = BUILTIN_CAPABILITIES.iter().find(|(name, _)| Some(*name) == native);
    let capability = governed.map_or(Ok(Value::NONE), |(_, capability)| cx.new_str(capability.name()))?;
    cx.new_tuple(vec![parameters, capability])
}
