//! Reading the host's list of what it offers.

use alloc::format;

use tidegate_capability::{Data, ToolSpec};

use crate::{
    boundary,
    builtins::Native,
    engine::{Heap, Res, Signal, Ty, Value, closest},
    gate::{Registry, syscalls},
    run_state::RunState,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("tool_list", "", |cx, _| list(cx, Registry::tools)),
    Native::new("agent_list", "", |cx, _| list(cx, Registry::agents)),
    Native::new("tool_describe", "name", |cx, args| describe(cx, args[0], "tool", Registry::tools)),
    Native::new("agent_describe", "name", |cx, args| describe(cx, args[0], "agent", Registry::agents)),
    Native::new("syscall_list", "", |cx, _| {
        let names = Data::list(syscalls::names(&RunState::registry(cx)));
        boundary::import(cx, &names, &[])
    }),
];

type Specs = fn(&Registry) -> &[ToolSpec];

fn list(cx: &mut Heap, specs: Specs) -> Res<Value> {
    let names = Data::list(specs(&RunState::registry(cx)).iter().map(|spec| spec.name.as_str()));
    boundary::import(cx, &names, &[])
}

fn describe(cx: &mut Heap, name: Value, noun: &str, specs: Specs) -> Res<Value> {
    let registry = RunState::registry(cx);
    let (name, specs) = (cx.str(name)?, specs(&registry));
    cx.charge(specs.len() * 8)?;
    let Some(spec) = specs.iter().find(|spec| spec.name == name) else {
        let advice = match closest(name, specs.iter().map(|spec| spec.name.as_str())) {
            Some(near) => format!("did you mean '{near}'?"),
            None => format!("{noun}_list() gives those that there are"),
        };
        return Err(Signal::error(
            Ty::ToolError,
            format!("there is no {noun} named '{name:.100}': {advice}"),
        ));
    };
    let description = Data::map([
        ("name", spec.name.as_str().into()),
        ("description", spec.description.as_str().into()),
        ("input_schema", spec.input_schema.clone().into()),
        ("output_schema", spec.output_schema.clone().into()),
        ("read_only", spec.read_only.into()),
    ]);
    boundary::measure(&description, cx.limits()).map_err(Signal::limit)?;
    boundary::import(cx, &description, &[])
}
