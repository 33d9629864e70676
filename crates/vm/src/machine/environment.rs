//! Where the layers meet: what a machine gives its engine.

use alloc::{format, string::String};

use crate::{
    compiler,
    engine::{Environment, Heap, closest},
    gate, host_builtins,
    natives::NATIVES,
    prelude,
    run_state::RunState,
};

pub(crate) static ENVIRONMENT: Environment = Environment {
    natives: &NATIVES,
    admit: gate::admit,
    is_displaced: |cx, name| cx.stored::<RunState>().is_some_and(|state| state.registry.displaces(name)),
    compile_prelude: |name, source| {
        compiler::compile_prelude(name, source).map_err(|error| format!("{error}"))
    },
    host_global: host_builtins::global,
    advise_on_global,
};

fn advise_on_global(cx: &Heap, name: &str, variables: &[&str]) -> Option<String> {
    let builtins = NATIVES.names_in("builtins").chain(prelude::GLOBALS.iter().map(|(name, _)| *name));
    let tools = cx.stored::<RunState>().into_iter().flat_map(|state| state.registry.tools());
    let known = (variables.iter().copied())
        .chain(tools.map(|tool| tool.name.as_str()))
        .chain(builtins.map(|name| -> &str { name }));
    compiler::names::instead_of_global(name)
        .or_else(|| closest(name, known).map(|near| format!("did you mean '{near}'?")))
}
