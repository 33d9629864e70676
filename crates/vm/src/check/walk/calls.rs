//! Attributes and calls.

use alloc::{format, rc::Rc, string::String, vec::Vec};

use tidegate_capability::Capability;
use tidegate_grammar::{
    Span,
    ast::{Argument, ExprKind},
};

use super::{Node, Walker};
use crate::check::{
    governed,
    value::{Arguments, ClassId, Direct, Effect, FunctionId, Model, Value, Wish},
};

impl<'a> Walker<'_, 'a> {
    pub(super) fn attribute(&mut self, object: Value<'a>, name: &'a str, span: Span) -> Value<'a> {
        match object {
            Value::Module(module) => {
                self.check_member(module, name, span);
                let member = self.library.member(module, name);
                self.adopt(&member, span)
            }
            Value::Handle { .. } if name.starts_with("__") && name != "__call__" => Value::Unknown,
            Value::Handle { is_agent, name: outer } if name != "__call__" => Value::Handle {
                is_agent,
                name: if outer.is_empty() { name.into() } else { format!("{outer}.{name}").into() },
            },
            Value::Class(class) | Value::Instance(class, _) => {
                self.object_attribute(object, class, name, span)
            }
            Value::Function(..) | Value::Governed(_) if matches!(name, "__name__" | "__doc__") => {
                Value::Unknown
            }
            _ => self.unknown_method(object, name, Arguments::any(), span),
        }
    }

    fn object_attribute(
        &mut self,
        object: Value<'a>,
        class: ClassId,
        name: &'a str,
        span: Span,
    ) -> Value<'a> {
        if let (Value::Instance(_, text), true) = (&object, self.library.is_path(class)) {
            match name {
                "_text" => return text.clone().map_or(Value::Unknown, Value::Text),
                "parent" => return Value::Instance(class, text.as_deref().and_then(parent)),
                _ => {}
            }
        }
        match self.method(class, name) {
            Some(method) if self.library.is_decorated(method, &["property", "cached_property"]) => {
                self.call_function(method, Arguments::of([object]), span)
            }
            Some(method) => self.library.bind(method, class, &object),
            None if name == "__class__" || self.method(class, "__getattr__").is_some() => {
                self.escape(object, span)
            }
            // A field, whose value escaped when it was stored.
            None => Value::Unknown,
        }
    }

    fn method(&self, class: ClassId, name: &str) -> Option<FunctionId> {
        self.library.methods(class).find(|(own, _)| *own == name).map(|(_, method)| method)
    }

    /// Calls the special method that a piece of syntax stands for.
    pub(super) fn special(
        &mut self,
        object: &Value<'a>,
        name: &'a str,
        arguments: Arguments<'a>,
        span: Span,
    ) -> Value<'a> {
        if let Value::Instance(class, _) = object
            && let Some(method) = self.method(*class, name)
        {
            return self.call(self.library.bind(method, *class, object), arguments, span);
        }
        self.escape(object.clone(), span);
        self.escape_arguments(&arguments, span)
    }

    fn unknown_method(
        &mut self,
        object: Value<'a>,
        name: &str,
        mut arguments: Arguments<'a>,
        span: Span,
    ) -> Value<'a> {
        self.escape_arguments(&arguments, span);
        if object == Value::Unknown {
            // Short texts stay, for the mode of `path.open`.
            let values =
                arguments.positional.iter_mut().chain(arguments.named.iter_mut().map(|(_, value)| value));
            values
                .filter(|value| !matches!(value, Value::Text(text) if text.len() <= 3 || name == "get"))
                .for_each(|value| *value = Value::Unknown);
            self.effects.push((span, Effect::Method(name.into(), arguments)));
        }
        self.escape(object, span)
    }

    fn escape_arguments(&mut self, arguments: &Arguments<'a>, span: Span) -> Value<'a> {
        arguments.values().for_each(|value| drop(self.escape(value.clone(), span)));
        Value::Unknown
    }

    pub(super) fn call_expression(
        &mut self,
        callee: Node<'a>,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Value<'a> {
        let (object, method) = match callee.kind {
            ExprKind::Attribute(object, name) => (self.receiver(object), Some(name)),
            _ => (self.evaluate(callee), None),
        };
        let arguments = self.arguments(arguments);
        self.call_member(object, method, arguments, span)
    }

    /// Apart from `call_expression`, which a chain of methods makes recurse, so that its frame is small.
    fn call_member(
        &mut self,
        object: Value<'a>,
        method: Option<&'a str>,
        arguments: Arguments<'a>,
        span: Span,
    ) -> Value<'a> {
        let callee = match (method, &object) {
            (None, _) => object,
            (Some(name), Value::Module(_) | Value::Handle { .. } | Value::Class(_) | Value::Instance(..)) => {
                self.attribute(object, name, span)
            }
            (Some(name), _) => return self.unknown_method(object, name, arguments, span),
        };
        match &callee {
            _ if self.module.is_some() => None,
            Value::Governed(builtin) => self.direct.insert(span, Direct::Builtin(builtin)),
            Value::Handle { is_agent, name } => {
                self.direct.insert(span, Direct::Handle { is_agent: *is_agent, name: name.clone() })
            }
            _ => None,
        };
        self.call(callee, arguments, span)
    }

    fn arguments(&mut self, written: &[Argument<'a>]) -> Arguments<'a> {
        let mut arguments = Arguments::default();
        for argument in written {
            let (spreads, expr) = match argument.value().kind {
                ExprKind::Starred(inner) => (true, inner),
                _ => (false, argument.value()),
            };
            match (*argument, self.evaluate(expr)) {
                (Argument::Keyword(name, _), value) => arguments.named.push((name.into(), value)),
                (Argument::Keywords(_), Value::Dict(fields)) => arguments.named.extend_from_slice(&fields),
                (Argument::Positional(_), Value::List(items)) if spreads && !arguments.more => {
                    arguments.positional.extend_from_slice(&items)
                }
                (Argument::Positional(_), value) if !spreads && !arguments.more => {
                    arguments.positional.push(value)
                }
                (_, value) => {
                    self.escape(value, expr.span);
                    arguments.more = true;
                }
            }
        }
        arguments
    }

    pub(super) fn call(&mut self, callee: Value<'a>, mut arguments: Arguments<'a>, span: Span) -> Value<'a> {
        let registry = self.library.registry;
        match callee {
            Value::Governed(builtin) => {
                let wishes = governed::wishes(builtin, &arguments, registry);
                // `memory_get` and `env_get` may hand their default back.
                arguments
                    .get(Some(1), "default")
                    .filter(|_| builtin.ends_with("_get"))
                    .map(|default| self.escape(default, span));
                self.request(wishes, true, span)
            }
            Value::Handle { is_agent, name } => {
                self.request(governed::through_handle(is_agent, &name, &arguments, registry), false, span)
            }
            Value::Model(model) => self.call_model(model, arguments, span),
            Value::Function(function, receiver) => {
                arguments.positional.splice(..0, receiver.as_deref().cloned());
                self.call_function(function, arguments, span)
            }
            Value::Class(class) if self.library.is_path(class) => {
                Value::Instance(class, join_paths(&arguments.positional).filter(|_| !arguments.more))
            }
            Value::Class(class) => {
                let instance = Value::Instance(class, None);
                self.special(&instance, "__init__", arguments, span);
                // `__new__` may give an object of some other class.
                if self.method(class, "__new__").is_some() { self.escape(instance, span) } else { instance }
            }
            _ => self.special(&callee, "__call__", arguments, span),
        }
    }

    fn request(&mut self, wishes: Vec<Wish<'a>>, is_exact: bool, span: Span) -> Value<'a> {
        for wish in wishes {
            if let (Capability::ToolInvoke | Capability::AgentCall, Some(name), "tool_call" | "agent_call") =
                (wish.capability, &wish.target, wish.builtin)
            {
                self.check_tool(wish.capability == Capability::AgentCall, name, is_exact, span);
            }
            // Every pass makes it again, and so pays a part.
            self.library.allowance.take(wish.size() / 4);
            self.effects.push((span, Effect::Request(wish)));
        }
        Value::Unknown
    }

    fn call_function(&mut self, function: FunctionId, arguments: Arguments<'a>, span: Span) -> Value<'a> {
        match self.library.call(function, &arguments) {
            Some(summary) => self.adopt(&summary, span),
            None => {
                self.escape(Value::Function(function, None), span);
                self.escape_arguments(&arguments, span)
            }
        }
    }

    fn call_model(&mut self, model: Model, arguments: Arguments<'a>, span: Span) -> Value<'a> {
        let text =
            |text: Option<Rc<str>>| text.filter(|_| !arguments.more).map_or(Value::Unknown, Value::Text);
        match (model, &arguments.positional[..]) {
            (Model::Open, _) => self.request(governed::open(&arguments, self.library.registry), true, span),
            (Model::Str, [value]) => text(value.to_text()),
            (Model::JoinPaths, parts) => text(join_paths(parts)),
            (Model::IsInstance, [value, classes]) => {
                is_instance(value, classes).map_or(Value::Unknown, Value::Bool)
            }
            (Model::HasAttr, [Value::Text(_) | Value::List(_), Value::Text(name)])
                if &**name == "__fspath__" =>
            {
                Value::Bool(false)
            }
            (Model::GetAttr, [object, Value::Text(name), default @ ..]) => {
                let expects_failure = core::mem::replace(&mut self.expects_failure, true);
                let value = self.attribute(object.clone(), self.library.arena.alloc_str(name), span);
                self.expects_failure = expects_failure;
                default.iter().fold(value, |value, default| self.either(value, default.clone(), span))
            }
            (Model::Getter, [Value::Text(path), ..]) => {
                path.split('.')
                    .for_each(|name| drop(self.unknown_method(Value::Unknown, name, Arguments::any(), span)));
                self.escape_arguments(&arguments, span)
            }
            (Model::GetAttr | Model::Getter, _) => {
                // The prelude's own computed names are those of fields.
                if self.module.is_none()
                    && !matches!(arguments.positional.first(), Some(Value::Handle { .. }))
                {
                    self.effects.push((span, Effect::AnyMethod));
                }
                self.escape_arguments(&arguments, span)
            }
            (Model::Super, []) => {
                let receiver = self.tree.as_ref().and_then(|tree| tree.scopes.receiver(self.scope));
                let receiver = receiver.map_or(Value::Unknown, |name| self.read_name(name, span));
                self.escape(receiver, span)
            }
            (Model::Super, _) => self.escape_arguments(&arguments, span),
            (Model::Str | Model::Bytes | Model::IsInstance | Model::HasAttr | Model::Inspect, _) => {
                Value::Unknown
            }
        }
    }
}

/// Enough of `isinstance` for the tests with which the prelude tells text from paths and lists.
fn is_instance(value: &Value, classes: &Value) -> Option<bool> {
    match (value, classes) {
        (_, Value::List(classes)) => {
            classes.iter().try_fold(false, |found, class| Some(found || is_instance(value, class)?))
        }
        (
            Value::Text(_) | Value::Instance(..) | Value::List(_) | Value::None,
            Value::Model(class @ (Model::Str | Model::Bytes)),
        ) => Some(matches!((value, class), (Value::Text(_), Model::Str))),
        _ => None,
    }
}

/// Joins as `os.path.join` does, if every part is known.
pub(super) fn join_paths(parts: &[Value]) -> Option<Rc<str>> {
    let mut path = String::new();
    for part in parts {
        let part = part.as_text()?;
        if part.starts_with('/') {
            path.clear();
        } else if !path.is_empty() && !path.ends_with('/') {
            path.push('/');
        }
        path.push_str(part);
    }
    Value::text(if path.is_empty() { "." } else { &path }).to_text()
}

fn parent(path: &str) -> Option<Rc<str>> {
    match path.rsplit_once('/').unwrap_or((".", path)) {
        ("", _) | (_, "" | ".") => None,
        (folder, _) => Some(folder.into()),
    }
}
