//! What the engine is given, so that it names neither the natives, the gate nor the compiler.

use alloc::string::String;

use super::{Heap, Native, Natives, Res, Signal, Value, native::Known};
use crate::bytecode::Program;

pub struct Environment {
    pub natives: &'static Natives,
    /// Sees each signal of the builtin with this name, and may change or refuse a request.
    pub admit: fn(&'static str, Signal) -> Signal,
    /// Compiles a prelude module, from its name and its source.
    pub compile_prelude: fn(&'static str, &'static str) -> Result<Program, String>,
    /// The value of a global that neither the script, the natives nor the prelude define.
    pub host_global: fn(&mut Heap, &str) -> Res<Option<Value>>,
    /// Whether a builtin gives way to the host's global of the same name.
    pub is_displaced: fn(&Heap, &str) -> bool,
    /// What to write in place of an unknown global, given the script's own variables.
    pub advise_on_global: fn(&Heap, &str, &[&str]) -> Option<String>,
}

impl Heap {
    #[inline(always)]
    pub(crate) fn natives(&self) -> &'static Natives {
        self.environment.natives
    }

    #[inline(always)]
    pub(super) fn native_at(&self, number: usize) -> &'static Native {
        &self.all_natives[number]
    }

    pub(super) fn known_native(&self, which: Known) -> Value {
        self.natives().known(which).map_or(Value::NONE, Value::native)
    }

    /// A native of a type or a module, as a value.
    pub(super) fn native(&self, owner: &str, name: &str) -> Option<Value> {
        self.natives().find(owner, name).map(Value::native)
    }
}
