//! Tools, agents, syscalls and memory.

use alloc::string::String;

use tidegate_capability::{Data, Operation};

use super::draft::govern;
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value},
    gate::ResultForm,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("tool_call", "name, args=", tool_call),
    Native::new("agent_call", "name, payload=, schema=", agent_call),
    Native::new("syscall", "name, payload=", syscall),
    Native::new("memory_get", "key, default=", |cx, args| {
        let form = ResultForm::ItemOrElse(args.get(1).unwrap_or_default());
        on_key(cx, args, "memory_get", form, |key| Operation::MemoryGet { key })
    }),
    Native::new("memory_has", "key", |cx, args| {
        on_key(cx, args, "memory_has", ResultForm::AsItIs, |key| Operation::MemoryHas { key })
    }),
    Native::new("memory_keys", "", |cx, _| {
        govern(cx, "memory_keys", |_| Ok((Operation::MemoryKeys, ResultForm::AsItIs)))
    }),
    Native::new("memory_put", "key, value", memory_put),
    Native::new("memory_delete", "key", |cx, args| {
        on_key(cx, args, "memory_delete", ResultForm::AsItIs, |key| Operation::MemoryDelete { key })
    }),
];

fn tool_call(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "tool_call", |draft| {
        let name = draft.callee(args[0])?;
        let arguments = match draft.payload(args.get(1))? {
            arguments @ Data::Map(_) => arguments,
            Data::Null => Data::Map([].into()),
            _ => {
                return Err(Signal::type_error(
                    "a tool's arguments are a dict: tool_call(name, {\"query\": ...})",
                ));
            }
        };
        Ok((Operation::Tool { name, arguments }, ResultForm::AsItIs))
    })
}

fn agent_call(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "agent_call", |draft| {
        let name = draft.callee(args[0])?;
        let payload = draft.payload(args.get(1))?;
        let schema = draft.optional(
            |draft| draft.given(args.get(2)).map(|schema| draft.export.data(schema)).transpose(),
            Option::is_some,
        )?;
        match &schema {
            Some(Data::Map(_)) if payload.get("answer_schema").is_some() => Err(Signal::type_error(
                "with a schema, the payload cannot have a field named 'answer_schema'",
            )),
            None | Some(Data::Map(_)) => Ok((Operation::Agent { name, payload, schema }, ResultForm::AsItIs)),
            Some(_) => Err(Signal::type_error(
                "the schema is a JSON Schema as a dict, such as {\"type\": \"boolean\"}",
            )),
        }
    })
}

fn syscall(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "syscall", |draft| {
        let name = draft.callee(args[0])?;
        Ok((
            Operation::Syscall { name, payload: draft.payload(args.get(1))? },
            ResultForm::Envelope { first_item: false },
        ))
    })
}

fn on_key(
    cx: &mut Heap,
    args: &Args,
    builtin: &'static str,
    form: ResultForm,
    operation: fn(String) -> Operation,
) -> Res<Value> {
    govern(cx, builtin, |draft| Ok((operation(draft.target(|draft| draft.name(args[0]))?), form)))
}

fn memory_put(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "memory_put", |draft| {
        let key = draft.target(|draft| draft.name(args[0]))?;
        // It comes back inside a list, which must not take it past the limit on nesting.
        let value = draft.argument(|draft| draft.cx.descend(|| draft.export.data(args[1])))?;
        Ok((Operation::MemoryPut { key, value }, ResultForm::AsItIs))
    })
}
