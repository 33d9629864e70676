//! Looking into a machine between runs, without running anything.

use alloc::{string::String, vec::Vec};

use super::Machine;
use crate::{
    engine::{Ty, Value},
    natives::NATIVES,
    prelude,
    registry::YIELDING_BUILTINS,
    run_state::RunState,
};

/// The names that every script has without importing them.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    let types = Ty::ALL.iter().map(|ty| ty.path()).filter(|name| Ty::global(name).is_some());
    let written_in_python = prelude::GLOBALS.iter().map(|(name, _)| *name);
    NATIVES.names_in("builtins").chain(types).chain(written_in_python).chain(["tools", "agents"])
}

/// Whether a tool of this name would be hidden by a builtin.
pub fn is_builtin(name: &str) -> bool {
    !YIELDING_BUILTINS.contains(&name)
        && (Ty::global(name).is_some() || builtin_names().any(|own| own == name))
}

impl Machine {
    /// The names of the script's globals.
    pub fn global_names(&self) -> Vec<String> {
        self.interpreter.globals().map(|(name, _)| name.into()).collect()
    }

    /// The names that could follow `path` and a dot, or with an empty path, that could stand alone. Sorted.
    pub fn completions(&mut self, path: &[&str]) -> Vec<String> {
        let registry = self.interpreter.heap.store::<RunState>().registry.clone();
        let mut names: Vec<String> = match path {
            [] => builtin_names()
                .map(String::from)
                .chain(self.global_names())
                .chain(registry.members(false, &[]))
                .collect(),
            [family @ ("tools" | "agents"), rest @ ..] => {
                registry.members(*family == "agents", rest).collect()
            }
            [first, rest @ ..] => self.attribute_names(first, rest).unwrap_or_default(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }

    fn attribute_names(&mut self, global: &str, path: &[&str]) -> Option<Vec<String>> {
        let own = self.interpreter.globals().find(|(name, _)| *name == global).map(|(_, value)| value);
        let mut value = own.or_else(|| Ty::global(global).map(Value::ty))?;
        let cx = &mut self.interpreter.heap;
        cx.begin(Value::NONE);
        for name in path {
            let name = cx.intern(name).ok().filter(|name| !cx.is_computed(value, *name))?;
            value = cx.declared_attribute(value, name).ok()??;
        }
        let names = cx.attribute_names(value);
        // A script can name an attribute after a secret.
        let is_secret = self.gate.table.set(cx.labels_read()).is_secret();
        (!is_secret).then(|| names.into_iter().map(String::from).collect())
    }

    /// For tests: collects garbage at every safe point, to shake out a missing root.
    pub fn stress_collector(&mut self) {
        self.interpreter.collect_constantly();
    }

    /// For tests: runs every instruction by its general implementation, to compare that with the fast paths.
    pub fn avoid_fast_paths(&mut self) {
        self.interpreter.avoid_fast_paths();
    }

    /// For tests: binds `global` to the native with this name in the catalogue, private or not.
    pub fn expose_builtin(&mut self, global: &str, builtin: &str) -> bool {
        let number = NATIVES.all.iter().position(|native| native.name == builtin);
        number.is_some_and(|number| self.interpreter.set_global(global, Value::native(number)).is_ok())
    }
}
