//! The `__init__` of a dataclass and the `__new__` of a named tuple, as bytecode, so that they run as written ones do.

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};

use super::{Heap, SCRIPT_MODULE};
use crate::{
    bytecode::{Code, CompareOp, Constant, Instr, Operand, Position, Program, Reg, Signature},
    engine::{Res, Signal, Value},
};

const MOST_FIELDS: usize = 100;

/// What a generated function does with its arguments.
#[derive(Clone, Copy)]
pub struct Initialiser {
    /// Whether each becomes an attribute of the first.
    pub stores: bool,
    /// A dict of what to call, by name, in place of an argument that has its default.
    pub factories: Option<Value>,
    /// What gives the result, from the first argument and a tuple of the others.
    pub then: Option<Value>,
}

impl Heap {
    /// A function with a first parameter, and one for each field. The first `positional` fields may be given by
    /// position, and `defaults` is a dict by name.
    pub fn new_initialiser(
        &mut self,
        [title, fields, positional, defaults]: [Value; 4],
        plan: Initialiser,
    ) -> Res<Value> {
        let (title, fields, positional) =
            (self.str(title)?, self.sequence(fields)?, self.int(positional)? as usize);
        if fields.len() > MOST_FIELDS || positional > fields.len() {
            return Err(Signal::value_error("too many fields"));
        }
        let (mut names, mut values) = (vec![Box::from("self")], vec![Value::UNSET]);
        let (mut instructions, mut captures, spare) = (Vec::new(), Vec::new(), fields.len() as Reg + 1);
        let mut load = |value: Value| {
            captures.push(value);
            Instr::LoadCapture { dst: spare, index: captures.len() as u8 - 1 }
        };
        let call =
            |dst, count| Instr::Call { dst, base: spare, count, method: false, keywords: Box::default() };
        let mut size = title.len();
        for (&field, register) in fields.iter().zip(1..) {
            size += self.str(field)?.len() + 128;
            self.reserve(size)?;
            names.push(self.str(field)?.into());
            let default = self.lookup(defaults, field)?;
            values.push(default.unwrap_or(Value::UNSET));
            let factory =
                plan.factories.map(|factories| self.lookup(factories, field)).transpose()?.flatten();
            if let (Some(default), Some(factory)) = (default, factory) {
                let (left, right, target) =
                    (Operand::Reg(register), Operand::Reg(spare), instructions.len() as u32 + 5);
                instructions.extend([
                    load(default),
                    Instr::JumpCompare { op: CompareOp::Is, left, right, when: false, target },
                    load(factory),
                    // The default has the labels of whatever could have given the argument.
                    Instr::Join { dst: spare, src: register },
                    call(register, 0),
                ]);
            }
            instructions.extend(plan.stores.then(|| Instr::SetAttr {
                object: 0,
                name: register.into(),
                value: register,
            }));
        }
        match plan.then {
            Some(then) => instructions.extend([
                load(then),
                Instr::Move { dst: spare + 1, src: Operand::Reg(0) },
                Instr::BuildTuple { dst: spare + 2, items: (1..spare).map(Operand::Reg).collect() },
                call(spare, 2),
                Instr::Return { src: Operand::Reg(spare) },
            ]),
            None => instructions.push(Instr::Return { src: Operand::Const(0) }),
        }
        let code = Code {
            name: title.rsplit('.').next().unwrap_or(title).into(),
            qualified_name: title.into(),
            signature: Signature {
                names: (0..names.len() as u32).collect(),
                positional: positional as u8 + 1,
                positional_only: 1,
                ..Signature::default()
            },
            registers: u16::from(spare) + 3,
            positions: vec![Position::default(); instructions.len()],
            instructions,
            ..Code::default()
        };
        let (constants, functions) = (vec![Constant::None], vec![code]);
        // With the title as its source, the program counts as what it holds.
        let (module, source) = (Some("dataclasses"), title.into());
        let program = Program { source, module, names, constants, functions, ..Program::default() };
        let routine = self.load(&Arc::new(program), SCRIPT_MODULE)?;
        self.new_function(routine, values, captures)
    }
}
