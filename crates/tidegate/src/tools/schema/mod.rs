//! JSON Schema. The `jsonschema` crate judges; this folder bounds its work and words its findings.

mod compile;
mod instance;
mod mismatch;
mod strays;

use std::sync::Arc;

pub(crate) use compile::Patterns;
use instance::{Instance, Meter, Plain};
use jsonschema::Validator;
use mismatch::Mismatch;
use tidegate_capability::Data;

use crate::Cancellation;

/// Looks at parts of a value. A verdict may take this many, and then only the deadline bounds it.
const MOST_STEPS: usize = 100_000_000;
/// An explanation keeps an error for every wrong part, so it gets far fewer.
const MOST_STEPS_TO_EXPLAIN: usize = 50_000;

/// A JSON Schema, ready to validate with.
#[derive(Clone)]
pub(crate) struct Schema(Arc<Compiled>);

struct Compiled {
    validator: Validator<Plain>,
    /// For the names that an object accepts.
    document: serde_json::Value,
    /// Whether it has `"format": "binary"`, so that bytes count as a string and not as a list of numbers.
    has_binary: bool,
}

impl Schema {
    /// Prepares a script's schema, or says why it can't be enforced in full.
    pub fn whole(schema: &Data) -> Result<Self, String> {
        compile::whole(schema).map(|compiled| Self(Arc::new(compiled)))
    }

    /// Prepares all that can be enforced of a tool's schema, and says what can't.
    pub fn repaired(schema: &Data, patterns: Patterns) -> (Option<Self>, Vec<String>) {
        let (compiled, faults) = compile::repaired(schema, patterns);
        (compiled.map(|compiled| Self(Arc::new(compiled))), faults)
    }

    /// Checks a value, and gives the first thing wrong with it.
    pub fn validate(&self, value: &Data, signal: &Cancellation) -> Result<(), Mismatch> {
        let Compiled { validator, document, has_binary } = &*self.0;
        let meter = Meter::new(MOST_STEPS, *has_binary, signal);
        let fits = validator.is_valid(Instance::new(value, &meter));
        if meter.is_spent() {
            return Err(Mismatch::of_whole("is too large or too deep to validate"));
        }
        if fits {
            return Ok(());
        }
        let meter = Meter::new(MOST_STEPS_TO_EXPLAIN, *has_binary, signal);
        Err(match validator.validate(Instance::new(value, &meter)) {
            Err(error) if !meter.is_spent() => Mismatch::of(&error, value, document),
            _ => Mismatch::of_whole("doesn't fit, and is too large to say where"),
        })
    }

    /// Checks an object of arguments in which those named in `unknown` are present, but have
    /// values that only a run can tell. It fails only if no such values could make it pass.
    pub fn validate_known(&self, arguments: &Data, unknown: &[&str]) -> Result<(), Mismatch> {
        let signal = Cancellation::default();
        let meter = Meter::new(MOST_STEPS_TO_EXPLAIN, self.0.has_binary, &signal);
        let mut errors = self.0.validator.iter_errors(Instance::new(arguments, &meter));
        match errors.find(|error| unknown.is_empty() || mismatch::is_certain(error, unknown)) {
            Some(error) if !meter.is_spent() => Err(Mismatch::of(&error, arguments, &self.0.document)),
            _ => Ok(()),
        }
    }
}
