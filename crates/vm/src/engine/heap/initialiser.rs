//! The `__init__` of a dataclass that only stores its arguments, as bytecode, so that it runs as a written one does.

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};

use super::{Heap, SCRIPT_MODULE};
use crate::{
    bytecode::{Code, Constant, Instr, Operand, Position, Program, Reg, Signature},
    engine::{Res, Signal, Value},
};

const MOST_FIELDS: usize = 128;

impl Heap {
    /// A function that sets an attribute of its first argument from each of the others. The first `positional`
    /// of these may be given by position, and `defaults` is a dict by name.
    pub fn new_initialiser(
        &mut self,
        title: Value,
        fields: Value,
        positional: usize,
        defaults: Value,
    ) -> Res<Value> {
        let (title, fields) = (self.str(title)?, self.sequence(fields)?);
        if fields.len() > MOST_FIELDS || positional > fields.len() {
            return Err(Signal::value_error("too many fields"));
        }
        let (mut names, mut values) = (vec![Box::from("self")], vec![Value::UNSET]);
        let mut size = title.len();
        for &field in fields {
            size += self.str(field)?.len() + 128;
            self.reserve(size)?;
            names.push(self.str(field)?.into());
            values.push(self.lookup(defaults, field)?.unwrap_or(Value::UNSET));
        }
        let stores =
            (1..=fields.len()).map(|nth| Instr::SetAttr { object: 0, name: nth as u32, value: nth as Reg });
        let instructions: Vec<_> = stores.chain([Instr::Return { src: Operand::Const(0) }]).collect();
        let code = Code {
            name: "__init__".into(),
            qualified_name: title.into(),
            signature: Signature {
                names: (0..names.len() as u32).collect(),
                positional: positional as u8 + 1,
                positional_only: 1,
                ..Signature::default()
            },
            registers: names.len() as u16,
            positions: vec![Position::default(); instructions.len()],
            instructions,
            ..Code::default()
        };
        let (constants, functions) = (vec![Constant::None], vec![code]);
        // With the title as its source, the program counts as what it holds.
        let (module, source) = (Some("dataclasses"), title.into());
        let program = Program { source, module, names, constants, functions, ..Program::default() };
        let routine = self.load(&Arc::new(program), SCRIPT_MODULE)?;
        self.new_function(routine, values, Vec::new())
    }
}
