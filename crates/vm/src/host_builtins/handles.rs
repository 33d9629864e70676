//! `tools`, `agents`, and each `tools.name`: spellings of `tool_call` and `agent_call`.
//!
//! A handle is only a name. Any name gives one, since the policy is asked before a name is looked up.

use alloc::{format, string::String, vec::Vec};

use compact_str::{CompactString, format_compact};
use tidegate_capability::{Labels, ToolSpec};

use crate::{
    builtins::{Args, Native},
    engine::{
        Comparison, Heap, Object, Res, Signal, Table, Ty, Value, View,
        native::{Known, call_builtin},
    },
    gate::{Keywords, Registry, syscalls::LONGEST_NAME},
    run_state::RunState,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("tool.__call__", "self, /, *args, **kwargs", call),
    Native::new("tool.__getattr__", "self, name, /", attribute),
    Native::new("tool.__getitem__", "self, name, /", |cx, args| member(cx, args[0], args[1])),
    Native::new("tool.__contains__", "self, name, /", contains),
];

#[derive(Clone, PartialEq, Eq)]
struct Handle {
    is_agent: bool,
    /// Empty for `tools` and `agents` themselves.
    name: CompactString,
}

impl Handle {
    fn family(&self) -> &'static str {
        if self.is_agent { "agents" } else { "tools" }
    }

    fn below(&self, name: &str) -> Self {
        let name = if self.name.is_empty() { name.into() } else { format_compact!("{}.{name}", self.name) };
        Self { is_agent: self.is_agent, name }
    }

    fn spec<'a>(&self, registry: &'a Registry) -> Option<&'a ToolSpec> {
        registry.spelled(self.is_agent, &self.name)
    }
}

impl Object for Handle {
    fn ty(&self) -> Ty {
        Ty::Tool
    }

    fn size(&self) -> usize {
        self.name.len()
    }

    fn repr(&self, _: &Heap, out: &mut String) -> Res<()> {
        let dot = if self.name.is_empty() { "" } else { "." };
        out.push_str(&format!("<{}{dot}{}>", self.family(), self.name));
        Ok(())
    }

    fn compare(&self, cx: &Heap, other: Value, ordering: bool) -> Res<Comparison> {
        let same = !ordering && cx.downcast::<Self>(other) == Some(self);
        Ok(if same { Comparison::Ordered(core::cmp::Ordering::Equal) } else { Comparison::Unknown })
    }

    fn hash(&self, _: &Heap) -> Res<Option<i64>> {
        Ok(Some(self.name.bytes().fold(0, |hash: i64, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))))
    }
}

/// The value of a global that nothing else defines: `tools`, `agents`, or a registered tool's bare name.
pub(super) fn global(cx: &mut Heap, name: &str) -> Res<Option<Value>> {
    let handle = match name {
        "tools" | "agents" => Handle { is_agent: name == "agents", name: CompactString::default() },
        _ if RunState::registry(cx).spelled(false, name).is_some() => {
            Handle { is_agent: false, name: name.into() }
        }
        _ => return Ok(None),
    };
    cx.new_object(handle).map(Some)
}

fn attribute(cx: &mut Heap, args: &Args) -> Res<Value> {
    let registry = RunState::registry(cx);
    let handle = cx.object::<Handle>(args[0])?;
    let text = match cx.str(args[1])? {
        "__name__" | "__qualname__" if handle.name.is_empty() => handle.family().into(),
        "__name__" | "__qualname__" => handle.name.clone(),
        "__doc__" => handle.spec(&registry).map_or("", |spec| &spec.description).into(),
        name if name.starts_with("__") => {
            return Err(Signal::error(
                Ty::AttributeError,
                format!("'tool' object has no attribute '{name:.100}'"),
            ));
        }
        _ => return member(cx, args[0], args[1]),
    };
    cx.new_str(text)
}

fn member(cx: &mut Heap, handle: Value, name: Value) -> Res<Value> {
    let (handle, name) = (cx.object::<Handle>(handle)?, cx.str(name)?);
    if name.is_empty() || handle.name.len() + name.len() >= LONGEST_NAME {
        return Err(Signal::value_error(format!("a tool's name needs 1 to {LONGEST_NAME} bytes")));
    }
    let member = handle.below(name);
    cx.new_object(member)
}

fn contains(cx: &mut Heap, args: &Args) -> Res<Value> {
    let registry = RunState::registry(cx);
    let (handle, name) = (cx.object::<Handle>(args[0])?, cx.str(args[1])?);
    cx.charge(registry.tools().len())?;
    Ok(Value::bool(name.len() <= LONGEST_NAME && handle.below(name).spec(&registry).is_some()))
}

/// Gathers the arguments into a dict, and makes the governed call that this spelling stands for.
fn call(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (registry, cause) = (RunState::registry(cx), cx.labels_read());
    let handle = cx.object::<Handle>(args[0])?.clone();
    if handle.name.is_empty() {
        return Err(Signal::type_error(format!(
            "name the one to call: {}.NAME(argument=...)",
            handle.family()
        )));
    }
    let spec = handle.spec(&registry);
    let payload = payload(cx, args, &handle, spec, cause)?;
    let name = cx.new_str(spec.map_or(handle.name.as_str(), |spec| &spec.name))?;
    // What chose the tool labels its name and not its arguments, exactly as with `tool_call(name, args)`.
    let name = name.with(if args.keywords().is_empty() { cause } else { cx.surface_labels(args[0]) });
    let builtin = cx.natives().known(if handle.is_agent { Known::AgentCall } else { Known::ToolCall });
    let builtin = builtin.ok_or_else(|| Signal::error(Ty::RuntimeError, "tools can't be called"))?;
    cx.begin(Value::NONE);
    call_builtin(cx, builtin, &[name, payload], &[])
}

fn payload(
    cx: &mut Heap,
    args: &Args,
    handle: &Handle,
    spec: Option<&ToolSpec>,
    cause: Labels,
) -> Res<Value> {
    let parameters = || spec.into_iter().flat_map(ToolSpec::parameters);
    let (positional, keywords) = (args.rest(), args.keywords());
    let known = if positional.is_empty() { 0 } else { spec.map_or(0, ToolSpec::positional_count) };
    if positional.len() > known {
        return match positional {
            // With no schema to name it by, one argument is the whole payload, as in `tool_call`.
            [only] if keywords.is_empty() && (handle.is_agent || matches!(cx.view(*only), View::Dict(_))) => {
                Ok(*only)
            }
            _ => Err(Signal::type_error(format!(
                "{}() takes {known} positional arguments but {} were given: pass each by name, as in name=value",
                handle.name,
                positional.len()
            ))),
        };
    }
    let mut named: Vec<(CompactString, Value)> =
        parameters().map(Into::into).zip(positional.iter().copied()).collect();
    for (name, value) in keywords {
        // `from` cannot be written as a keyword, nor can `max-results`.
        let name = cx.name(*name);
        let meant = match name.contains('_') && !parameters().any(|own| own == name) {
            true => parameters().find(|own| Registry::is_spelling(name, own)),
            false => None,
        };
        named.push((meant.unwrap_or(name).into(), *value));
    }
    let (mut table, mut names) = (Table::with_capacity(named.len()), Labels::NONE);
    for (name, value) in named {
        if table.get_text(cx, &name).is_some() {
            return Err(Signal::type_error(format!(
                "{}() got multiple values for argument '{name}'",
                handle.name
            )));
        }
        // A keyword that came by `**` has left its labels both on its value and in the call's cause.
        names |= cause & value.labels();
        let key = cx.new_str(name)?;
        table.insert(cx, key, value)?;
    }
    let fields = cx.new_dict(table)?;
    cx.new_object(Keywords { fields, names })
}
