//! Modules, their variables, and what a script may see of them.

use alloc::{format, vec::Vec};

use ahash::RandomState;
use compact_str::CompactString;
use indexmap::IndexMap;

use super::Heap;
use crate::{
    engine::{Res, Role, Signal, Sym, Ty, Value, signal::Fault, value::Tag},
    prelude,
};

/// The module of the scripts that the machine runs.
pub const SCRIPT_MODULE: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModuleState {
    /// Its source, which is at this position in the prelude, has not run.
    Waiting(usize),
    Running(usize),
    Ready,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub slot: u32,
    /// Whether it is known that a script may read it.
    pub public: bool,
    /// The builtin that was put in the slot to save looking for it again, or the unset value.
    pub borrowed: Value,
}

pub struct Module {
    pub name: CompactString,
    pub state: ModuleState,
    pub variables: IndexMap<Sym, Variable, RandomState>,
}

impl Module {
    fn new(name: &str, state: ModuleState) -> Self {
        Self {
            name: name.into(),
            state,
            variables: IndexMap::with_hasher(RandomState::with_seeds(1, 2, 3, 4)),
        }
    }

    pub fn script() -> Self {
        Self::new("__main__", ModuleState::Ready)
    }
}

fn is_private(module: &str) -> bool {
    module.starts_with('_') && module != "__future__"
}

impl Heap {
    pub(in crate::engine) fn variable(&mut self, module: usize, name: Sym) -> &mut Variable {
        let globals = &mut self.library.globals;
        self.library.modules[module].variables.entry(name).or_insert_with(|| {
            globals.push(Value::UNSET);
            Variable { slot: globals.len() as u32 - 1, public: false, borrowed: Value::UNSET }
        })
    }

    /// What a module's own code has bound to a name.
    pub(in crate::engine) fn global(&self, module: usize, name: Sym) -> Option<Value> {
        let variable = self.library.modules[module].variables.get(&name)?;
        self.library.globals[variable.slot as usize].present().filter(|value| !value.same(variable.borrowed))
    }

    pub(in crate::engine) fn set_global(&mut self, module: usize, name: Sym, value: Value) {
        let variable = self.variable(module, name);
        variable.borrowed = Value::UNSET;
        let slot = variable.slot as usize;
        self.library.globals[slot] = value;
    }

    /// Lets scripts read `value` by this name as they would a builtin, unless they have bound the name themselves.
    pub fn lend_to_scripts(&mut self, name: &str, value: Value) -> Res<()> {
        let name = self.intern(name)?;
        if self.global(SCRIPT_MODULE, name).is_none() {
            self.set_global(SCRIPT_MODULE, name, value);
            self.variable(SCRIPT_MODULE, name).borrowed = value;
        }
        Ok(())
    }

    /// The globals that scripts have bound.
    pub fn script_globals(&self) -> impl Iterator<Item = (&str, Value)> {
        let names = self.library.modules[SCRIPT_MODULE].variables.keys();
        names.filter_map(|&name| Some((self.name(name), self.global(SCRIPT_MODULE, name)?)))
    }

    /// Reads a name as a module's code does: its own global, or else a builtin.
    pub(in crate::engine) fn read_global(&mut self, module: usize, name: Sym) -> Res<Value> {
        let slot = self.variable(module, name).slot as usize;
        if let Some(value) = self.library.globals[slot].present() {
            return Ok(value);
        }
        let text = CompactString::new(self.name(name));
        let value = match self.builtin(&text)? {
            Some(builtin) => builtin,
            None if name == Sym::NAME => self.new_str(self.library.modules[module].name.clone())?,
            None if name == Sym::DOC => Value::NONE,
            None => return Err(self.unknown_name(module, &text)),
        };
        self.variable(module, name).borrowed = value;
        self.library.globals[slot] = value;
        Ok(value)
    }

    fn builtin(&mut self, name: &str) -> Res<Option<Value>> {
        if let Some(constant) = [("NotImplemented", Value::NOT_IMPLEMENTED), ("Ellipsis", Value::ELLIPSIS)]
            .iter()
            .find(|(known, _)| *known == name)
        {
            return Ok(Some(constant.1));
        }
        if let Some(ty) = Ty::global(name) {
            return Ok(Some(Value::ty(ty)));
        }
        if let Some(function) =
            self.native("builtins", name).filter(|_| !(self.environment.is_displaced)(self, name))
        {
            return self.resolve_constant(function).map(Some);
        }
        match prelude::GLOBALS.iter().find(|(global, _)| *global == name) {
            Some((name, module)) => self.private(module, name).map(Some),
            None => (self.environment.host_global)(self, name),
        }
    }

    #[cold]
    fn unknown_name(&self, module: usize, name: &str) -> Signal {
        let own =
            self.library.modules[module].variables.keys().filter(|&&key| self.global(module, key).is_some());
        let own: Vec<_> = own.map(|&key| self.name(key)).collect();
        let advice = (self.environment.advise_on_global)(self, name, &own).unwrap_or_default();
        Signal::advised(Ty::NameError, format!("name '{name}' is not defined"), advice)
    }

    /// The value of a constant native; any other value as it is.
    pub(in crate::engine) fn resolve_constant(&mut self, value: Value) -> Res<Value> {
        if value.tag() != Tag::NATIVE || self.native_at(value.slot()).role != Role::Constant {
            return Ok(value);
        }
        if let Some((_, known)) =
            self.library.native_constants.iter().find(|(number, _)| *number == value.slot())
        {
            return Ok(*known);
        }
        // A constant doesn't depend on what led to it.
        let read = self.read.replace(0);
        let constant = crate::engine::native::call_builtin(self, value.slot(), &[], &[]);
        self.note_marks(read);
        let constant = constant?;
        self.library.native_constants.push((value.slot(), constant));
        Ok(constant)
    }

    /// A module by its dotted name, which may not have run yet.
    pub(in crate::engine) fn find_module(&mut self, name: &str) -> Option<usize> {
        let modules = &mut self.library.modules;
        if let Some(known) = modules.iter().skip(1).position(|module| module.name == name) {
            return Some(known + 1);
        }
        let is_package = || {
            prelude::MODULES
                .iter()
                .any(|(inner, _)| inner.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')))
        };
        let state = match prelude::find(name) {
            Some(source) => ModuleState::Waiting(source),
            None if self.environment.natives.is_module(name) || is_package() => ModuleState::Ready,
            None => return None,
        };
        modules.push(Module::new(name, state));
        Some(modules.len() - 1)
    }

    fn require(&self, module: usize) -> Res<()> {
        match self.library.modules[module].state {
            ModuleState::Waiting(_) => Err(Signal::new(Fault::Load(module))),
            _ => Ok(()),
        }
    }

    /// `import name`. Only the prelude is `trusted` with the private modules.
    pub(in crate::engine) fn import(&mut self, name: &str, trusted: bool) -> Res<Value> {
        if let Some(module) = (trusted || !is_private(name)).then(|| self.find_module(name)).flatten() {
            self.require(module)?;
            return Ok(Value::new(Tag::MODULE, module as u64));
        }
        let handle = if matches!(name, "tools" | "agents") {
            (self.environment.host_global)(self, name)?
        } else {
            None
        };
        handle.ok_or_else(|| Signal::error(Ty::ModuleNotFoundError, format!("No module named '{name}'")))
    }

    /// Reads `module.name` with the prelude's rights.
    pub fn private(&mut self, module: &str, name: &str) -> Res<Value> {
        let (module, name) = (self.import(module, true)?, self.intern(name)?);
        self.module_attribute(module.slot(), name, true)?.ok_or_else(|| self.no_attribute(module, name))
    }

    /// A prelude function that is loaded when it is called.
    pub(in crate::engine) fn deferred(&mut self, module: &str, name: Sym) -> Res<Value> {
        let missing = || Signal::error(Ty::ModuleNotFoundError, format!("No module named '{module}'"));
        let module = self.find_module(module).ok_or_else(missing)?;
        if !self.library.deferred.contains(&name) {
            self.library.deferred.push(name);
        }
        Ok(Value::new(Tag::DEFERRED, (module as u64) << 32 | u64::from(name.0)))
    }

    /// A function of the prelude, which is deferred if its module has not defined it yet.
    pub(in crate::engine) fn prelude_function(
        &mut self,
        module: &'static str,
        name: &'static str,
    ) -> Res<Value> {
        // Each place in the source has its own two strings, so their addresses are enough.
        let is_same =
            |known: &&(&str, &str, u32)| core::ptr::eq(known.1, name) && core::ptr::eq(known.0, module);
        if let Some(&(_, _, slot)) = self.library.called.iter().find(is_same)
            && let Some(function) = self.library.globals[slot as usize].present()
        {
            return Ok(function);
        }
        let symbol = self.intern(name)?;
        let deferred = self.deferred(module, symbol)?;
        let Some(function) = self.loaded(deferred) else { return Ok(deferred) };
        let slot = self.variable((deferred.bits >> 32) as usize, symbol).slot;
        self.library.called.push((module, name, slot));
        Ok(function)
    }

    /// The place in `globals` of a private module's variable, which no script can change.
    pub(in crate::engine) fn private_slot(&mut self, module: &str, name: Sym) -> Option<u32> {
        let module = self.find_module(module).filter(|_| is_private(module))?;
        self.global(module, name).map(|_| self.variable(module, name).slot)
    }

    /// What a deferred function stands for.
    pub(in crate::engine) fn undefer(&mut self, deferred: Value) -> Res<Value> {
        let (module, name) = ((deferred.bits >> 32) as usize, Sym(deferred.bits as u32));
        self.require(module)?;
        let found = self.module_attribute(module, name, true)?;
        Ok(found
            .ok_or_else(|| self.no_attribute(Value::new(Tag::MODULE, module as u64), name))?
            .marked(deferred.marks()))
    }

    /// What a deferred function stands for, if its module has defined it already.
    pub(in crate::engine) fn loaded(&self, deferred: Value) -> Option<Value> {
        self.global((deferred.bits >> 32) as usize, Sym(deferred.bits as u32))
    }

    /// A prelude module's variable, if the module has been imported.
    pub fn imported(&self, module: &str, name: &str) -> Option<Value> {
        let module = self.library.modules.iter().position(|known| known.name == module)?;
        self.global(module, self.symbols.find(name)?)
    }

    /// The names in a module's `__all__`.
    fn listed(&self, module: usize) -> impl Iterator<Item = &str> {
        let all = self.global(module, Sym::ALL).and_then(|all| self.sequence(all).ok());
        all.unwrap_or_default().iter().filter_map(|&name| self.str(name).ok())
    }

    /// The names that a script sees in a module.
    pub(in crate::engine) fn exports(&self, module: usize) -> Vec<&str> {
        let name = self.library.modules[module].name.as_str();
        let types = Ty::ALL.iter().filter(|ty| ty.module() == name).map(|ty| ty.name());
        let natives = self.natives().names_in(name).chain(types).map(|name| -> &str { name });
        let mut names: Vec<_> = self.listed(module).chain(natives).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub(in crate::engine) fn module_attribute(
        &mut self,
        module: usize,
        name: Sym,
        trusted: bool,
    ) -> Res<Option<Value>> {
        // Only the prelude can hold a private module, though it may read one with `getattr`.
        let trusted = trusted || is_private(&self.library.modules[module].name);
        let is_public =
            self.library.modules[module].variables.get(&name).is_some_and(|variable| variable.public);
        if let Some(value) = self.global(module, name).filter(|_| is_public || trusted) {
            return Ok(Some(value));
        }
        let (owner, text) = (self.library.modules[module].name.clone(), CompactString::new(self.name(name)));
        let is_listed = self.listed(module).any(|listed| listed == text);
        let path = format!("{owner}.{text}");
        let value = if let Some(value) = self.global(module, name).filter(|_| is_listed) {
            value
        } else if owner == "builtins" {
            return self.builtin(&text);
        } else if let Some(ty) = Ty::from_path(&path) {
            Value::ty(ty)
        } else if let Some(function) = self.native(&owner, &text) {
            self.resolve_constant(function)?
        } else if prelude::find(&path).is_some() && !text.starts_with('_') {
            self.import(&path, trusted)?
        } else if name == Sym::NAME {
            return self.new_str(owner).map(Some);
        } else if let Some(provide) = self.global(module, Sym::GETATTR).filter(|_| is_listed) {
            let name = self.name_value(name)?;
            return Err(self.result_of(provide, &[name]));
        } else {
            return Ok(None);
        };
        // A private variable may have the name of a public native, and then keeps its slot.
        if is_listed || !self.library.modules[module].variables.contains_key(&name) {
            self.set_global(module, name, value);
            self.variable(module, name).public = true;
        }
        Ok(Some(value))
    }
}
