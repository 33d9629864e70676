//! How a function is to be called, for a person who asks.

use alloc::{format, string::String, vec::Vec};

use super::{Heap, Wrapper};
use crate::engine::{Value, value::Tag};

/// A parameter, or a marker such as `*`, as a `def` spells it; and its default, if that is a value.
pub type Parameter = (String, Option<Value>);

impl Heap {
    /// The parameters of a function or a method, with its name in the catalogue if it is a native.
    pub fn parameters(&self, callable: Value) -> Option<(Vec<Parameter>, Option<&'static str>)> {
        self.note(callable);
        let function = match self.wrapper(callable) {
            Some(Wrapper::Method { function, .. }) => function,
            _ => callable,
        };
        self.note(function);
        match function.tag() {
            Tag::FUNCTION => Some((self.declared_parameters(function), None)),
            Tag::NATIVE => {
                let native = self.native_at(function.slot());
                let spelt =
                    native.signature.split_terminator(", ").map(|one| (one.replace('=', "=..."), None));
                Some((spelt.collect(), Some(native.name)))
            }
            _ => None,
        }
    }

    fn declared_parameters(&self, function: Value) -> Vec<Parameter> {
        let function = &self.functions[function.slot()];
        let signature = &self.library.code(function.routine).signature;
        let names = &self.library.unit_of(function.routine).program.names;
        let named = signature.names.iter().enumerate().map(|(place, &name)| {
            (
                String::from(&*names[name as usize]),
                function.defaults.get(place).and_then(|default| default.present()),
            )
        });
        let mut all: Vec<Parameter> = named.collect();
        let positional = usize::from(signature.positional);
        // The code keeps no names for these two.
        if signature.star_args || positional < all.len() {
            all.insert(positional, (format!("*{}", if signature.star_args { "args" } else { "" }), None));
        }
        if signature.star_keywords {
            all.push(("**kwargs".into(), None));
        }
        if signature.positional_only > 0 {
            all.insert(signature.positional_only.into(), ("/".into(), None));
        }
        all
    }
}
