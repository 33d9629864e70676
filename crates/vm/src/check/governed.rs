//! The requests that a call of a governed builtin makes.

use alloc::{rc::Rc, vec, vec::Vec};

use tidegate_capability::Capability;

use super::value::{Arguments, Value, Wish};
use crate::{
    gate::{BUILT_IN_SYSCALLS, BUILTIN_CAPABILITIES, Registry},
    natives::NATIVES,
};

/// The parameters that policies see as arguments. The others are options.
pub(super) const SHOWN: [&str; 13] = [
    "path",
    "content",
    "destination",
    "key",
    "value",
    "name",
    "url",
    "method",
    "headers",
    "body",
    "argv",
    "input",
    "env",
];

/// The catalogue's entry for a builtin, if it is governed.
pub(super) fn find(name: &str) -> Option<(&'static str, Capability)> {
    BUILTIN_CAPABILITIES.iter().copied().find(|(builtin, _)| *builtin == name)
}

pub(super) fn signature(builtin: &str) -> &'static str {
    NATIVES.all.iter().find(|native| native.name == builtin).map_or("", |native| native.signature)
}

/// The arguments that are or may be given, by their parameters' names.
fn bind<'a>(builtin: &str, arguments: &Arguments<'a>) -> Vec<(&'static str, Value<'a>)> {
    let signature = signature(builtin);
    let by_position = signature.split(", ").take_while(|parameter| *parameter != "*").count();
    let parameters =
        signature.split(", ").filter(|parameter| !matches!(*parameter, "" | "*" | "/")).enumerate();
    let given = parameters.filter_map(|(index, parameter)| {
        let name = parameter.trim_end_matches('=');
        let value = arguments.get(Some(index).filter(|index| *index < by_position), name)?;
        (value != Value::None || name == parameter).then_some((name, value))
    });
    given.collect()
}

pub(super) fn wishes<'a>(builtin: &str, arguments: &Arguments<'a>, registry: &Registry) -> Vec<Wish<'a>> {
    let Some((builtin, capability)) = find(builtin) else { return Vec::new() };
    let bound = bind(builtin, arguments);
    let get = |name: &str| bound.iter().find(|(own, _)| *own == name).map(|(_, value)| value);
    let text = |name| get(name).and_then(Value::as_text).cloned();
    let shown = bound.iter().filter(|(name, _)| SHOWN.contains(name) && !arguments.more);
    let mut wish = Wish {
        builtin,
        capability,
        target: text("name").or_else(|| text("key")),
        arguments: shown.map(|(name, value)| (Rc::from(*name), value.clone())).collect(),
        more: arguments.more,
        is_named: true,
    };
    match capability {
        Capability::FsRead | Capability::FsWrite => {
            wish.target = get("path").map_or(Some(".".into()), |_| text("path"))
        }
        Capability::Network => {
            // The query is part of the target.
            wish.target = text("url").filter(|_| get("params").is_none());
            let method = builtin.strip_prefix("http_").filter(|method| *method != "request");
            wish.arguments
                .extend(method.map(|method| ("method".into(), Value::text(&method.to_uppercase()))));
            wish.arguments.extend(get("json").map(|_| ("body".into(), Value::Unknown)));
            wish.more |= get("json").is_some();
            loosen(&mut wish, &["headers", "body"]);
        }
        Capability::Subprocess => {
            wish.target = if let Some(Value::List(words)) = get("argv") {
                words.first().and_then(Value::as_text).cloned()
            } else {
                None
            };
            wish.more |= get("cwd").is_some() && text("cwd").as_deref() != Some(".");
            loosen(&mut wish, &["input", "env"]);
        }
        Capability::ToolInvoke | Capability::AgentCall | Capability::Syscall => {
            (wish.arguments, wish.more) = match get("args").or(get("payload")) {
                Some(Value::Dict(fields)) => (fields.to_vec(), get("schema").is_some()),
                None if capability == Capability::ToolInvoke => (Vec::new(), false),
                _ => (Vec::new(), true),
            };
        }
        _ => {}
    }
    let further = match capability {
        Capability::Syscall => declared_by_syscall(&wish, registry),
        _ if builtin == "rename_file" => vec![
            Wish { target: text("destination"), ..wish.clone() },
            Wish { capability: Capability::FsRead, ..wish.clone() },
        ],
        _ => Vec::new(),
    };
    [vec![wish], further].concat()
}

/// An optional argument that turns out to be empty is not given at all, so an unknown one is not sure to be.
fn loosen(wish: &mut Wish, optional: &[&str]) {
    let before = wish.arguments.len();
    wish.arguments.retain(|(name, value)| !optional.contains(&&**name) || value.as_text().is_some());
    wish.more |= wish.arguments.len() < before;
}

/// A syscall also needs the capability that its spec declares.
fn declared_by_syscall<'a>(wish: &Wish<'a>, registry: &Registry) -> Vec<Wish<'a>> {
    let key = wish.arguments.iter().find(|(name, _)| &**name == "key").and_then(|(_, key)| key.as_text());
    let built_in = BUILT_IN_SYSCALLS.iter().map(|(name, capability)| (*name, *capability, key.cloned()));
    let hosts = registry
        .syscalls()
        .iter()
        .map(|spec| (spec.name.as_str(), spec.capability, Some(spec.name.as_str().into())));
    let meant = built_in
        .chain(hosts)
        .filter(|(name, ..)| wish.target.as_deref().is_none_or(|target| target == *name));
    meant
        .map(|(_, capability, target)| Wish {
            capability,
            target,
            is_named: wish.target.is_some(),
            ..wish.clone()
        })
        .collect()
}

/// The requests of `open`, and of all that the file then does.
pub(super) fn open<'a>(arguments: &Arguments<'a>, registry: &Registry) -> Vec<Wish<'a>> {
    let path = arguments.get(Some(0), "file").unwrap_or(Value::Unknown);
    let mode = arguments.get(Some(1), "mode").unwrap_or(Value::text("r"));
    let has = |marks: &[char]| mode.as_text().is_none_or(|mode| mode.contains(marks));
    let mut all = Vec::new();
    if has(&['w', 'a', 'x', '+']) {
        all.extend(wishes("write_file", &Arguments::of([path.clone(), Value::Unknown]), registry));
    }
    if has(&['r']) || (has(&['a']) && has(&['+'])) {
        all.extend(wishes("read_bytes", &Arguments::of([path]), registry));
    }
    all.iter_mut().for_each(|wish| wish.is_named = mode.as_text().is_some());
    all
}

/// The request of `tools.name(...)` or `agents.name(...)`.
pub(super) fn through_handle<'a>(
    is_agent: bool,
    name: &str,
    arguments: &Arguments<'a>,
    registry: &Registry,
) -> Vec<Wish<'a>> {
    let spec = registry.spelled(is_agent, name);
    let parameters: Vec<&str> = spec.iter().flat_map(|spec| spec.parameters()).collect();
    let meant = |written: &Rc<str>| match parameters.contains(&&**written) {
        true => written.clone(),
        false => parameters
            .iter()
            .find(|own| Registry::is_spelling(written, own))
            .map_or(written.clone(), |own| Rc::from(*own)),
    };
    let is_whole = arguments.positional.len() > parameters.len();
    let payload = match &arguments.positional[..] {
        [only] if is_whole && arguments.named.is_empty() => only.clone(),
        _ if is_whole => Value::Unknown,
        positional => {
            let by_position = parameters.iter().map(|name| Rc::from(*name)).zip(positional.iter().cloned());
            Value::Dict(
                by_position
                    .chain(arguments.named.iter().map(|(name, value)| (meant(name), value.clone())))
                    .collect(),
            )
        }
    };
    let target =
        if name.is_empty() { Value::Unknown } else { Value::text(spec.map_or(name, |spec| &spec.name)) };
    let mut all = wishes(
        if is_agent { "agent_call" } else { "tool_call" },
        &Arguments::of([target, payload]),
        registry,
    );
    all.iter_mut().for_each(|wish| wish.more |= arguments.more);
    all
}
