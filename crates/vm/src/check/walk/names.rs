//! Variables, and names that don't exist.

use alloc::{format, string::String, vec::Vec};

use tidegate_grammar::Span;

use super::Walker;
use crate::{
    check::value::Value,
    compiler::{
        CompileError, names,
        scope::{Binding, MODULE, VariableId},
    },
};

/// The most problems that are reported. Each costs a search for a suggestion.
const MAX_PROBLEMS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot<'a> {
    Global(&'a str),
    Variable(VariableId),
}

impl<'a> Walker<'_, 'a> {
    fn binding(&self, name: &str) -> Binding {
        self.tree.as_ref().map_or(Binding::Global, |tree| tree.scopes.resolve(self.scope, name))
    }

    fn binds_global(&self, name: &str) -> bool {
        self.tree.as_ref().is_some_and(|tree| tree.scopes.binds_global(name))
    }

    /// Where the walk keeps a name's value. It does not keep a class's members or a prelude module's globals.
    pub(super) fn slot(&self, name: &'a str) -> Option<Slot<'a>> {
        match self.binding(name) {
            Binding::Variable(id) => Some(Slot::Variable(id)),
            Binding::Global if self.module.is_none() => Some(Slot::Global(name)),
            _ => None,
        }
    }

    pub(super) fn assign_name(&mut self, name: &'a str, value: Value<'a>, span: Span) {
        // A script may change a list through any alias. The prelude's lists are watched instead.
        let is_followed = !(self.gave_up || self.module.is_none() && value.is_container());
        let value = if is_followed { value } else { self.escape(value, span) };
        let Some(slot) = self.slot(name) else {
            self.escape(value, span);
            return;
        };
        let earlier = self.slots.get(&slot).cloned();
        let value = match earlier.clone() {
            Some(earlier) => self.either(earlier, value, span),
            None => value,
        };
        if earlier.as_ref() != Some(&value) {
            self.changed = true;
            if self.module.is_none() {
                self.library.allowance.take(value.size());
            }
        }
        self.slots.insert(slot, value);
    }

    pub(super) fn read_name(&mut self, name: &'a str, span: Span) -> Value<'a> {
        let kept = |walker: &Self, slot| {
            walker.slots.get(&slot).filter(|_| !walker.gave_up).cloned().unwrap_or(Value::Unknown)
        };
        let value = match (self.binding(name), self.module) {
            (Binding::Variable(id), _) => return kept(self, Slot::Variable(id)),
            (_, Some(module)) if self.binds_global(name) => {
                let member = self.library.member(module, name);
                self.adopt(&member, span)
            }
            (_, Some(_)) => self.library.builtin(name),
            (binding, None) => {
                let is_own = self.binds_global(name) || self.slots.contains_key(&Slot::Global(name));
                let is_surely_own = self.bound_from.get(name).is_some_and(|from| *from <= span.start);
                match self.given(name).filter(|_| !is_surely_own) {
                    Some(given) if is_own => self.either(given, kept(self, Slot::Global(name)), span),
                    Some(given) => given,
                    None if is_own || binding == Binding::Member => kept(self, Slot::Global(name)),
                    None => self.undefined(name, span),
                }
            }
        };
        if self.binding(name) == Binding::Member { self.escape(value, span) } else { value }
    }

    /// What a global means before the script assigns to it.
    fn given(&mut self, name: &'a str) -> Option<Value<'a>> {
        if self.inputs.contains(&name) {
            return Some(Value::Unknown);
        }
        if names::is_global(name) && !self.library.registry.displaces(name) {
            return Some(self.library.builtin(name));
        }
        self.library
            .registry
            .spelled(false, name)
            .map(|_| Value::Handle { is_agent: false, name: name.into() })
    }

    fn undefined(&mut self, name: &'a str, span: Span) -> Value<'a> {
        self.report("NameError", name, span, &|walker| {
            let mut known: Vec<&str> = names::globals().collect();
            known.extend(walker.inputs);
            known.extend(walker.library.registry.tools().iter().map(|tool| tool.name.as_str()));
            if let Some(tree) = &walker.tree {
                known.extend(tree.scopes.names_in(walker.scope).chain(tree.scopes.names_in(MODULE)));
            }
            (
                format!("name '{name}' is not defined"),
                names::instead_of_global(name).or_else(|| names::suggestion(name, known)),
            )
        });
        Value::Unknown
    }

    pub(super) fn check_member(&mut self, module: &'a str, name: &'a str, span: Span) {
        if self.module.is_some() || name.starts_with("__") || names::has_export(module, name) {
            return;
        }
        self.report("AttributeError", &format!("{module}.{name}"), span, &|_| {
            (format!("module '{module}' has no attribute '{name}'"), names::instead_of_export(module, name))
        });
    }

    pub(super) fn check_tool(&mut self, is_agent: bool, name: &str, is_exact: bool, span: Span) {
        let registry = self.library.registry;
        let (noun, specs) = if is_agent { ("agent", registry.agents()) } else { ("tool", registry.tools()) };
        if registry.spelled(is_agent, name).is_some_and(|spec| !is_exact || spec.name == name) {
            return;
        }
        // A script that catches everything around a tool call still means the tool to exist.
        let expects_failure = core::mem::replace(&mut self.expects_failure, false);
        self.report("ToolError", &format!("{noun} {name}"), span, &|_| {
            let help = names::suggestion(name, specs.iter().map(|spec| spec.name.as_str()));
            let none = specs.is_empty().then(|| format!("this check was given no {noun}s"));
            (
                format!("there is no {noun} named '{name}'"),
                help.or(none).or(Some(format!("{noun}_list() gives their names"))),
            )
        });
        self.expects_failure = expects_failure;
    }

    /// Notes the first use of something that doesn't exist. `explain` gives the message and the help.
    fn report(
        &mut self,
        kind: &'static str,
        subject: &str,
        span: Span,
        explain: &dyn Fn(&Self) -> (String, Option<String>),
    ) {
        let key = (kind, subject.into());
        if self.module.is_some()
            || self.expects_failure
            || self.problems.len() >= MAX_PROBLEMS
            || self.problems.contains_key(&key)
        {
            return;
        }
        let (message, help) = explain(self);
        self.problems
            .insert(key, help.into_iter().fold(CompileError::new(kind, span, message), CompileError::help));
    }
}
