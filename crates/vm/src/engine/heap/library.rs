//! The programs that a machine has loaded.

use alloc::{sync::Arc, vec::Vec};

use super::{EntryPoint, Heap, module::Module};
use crate::{
    bytecode::{Code, CodeKind, Constant, Program},
    engine::{Res, Sym, Value},
};

/// The entry of a routine that has not been called yet.
pub const UNLINKED: u32 = u32::MAX;

/// A program with its names and constants in this machine's terms.
pub struct Unit {
    pub program: Arc<Program>,
    pub symbols: Vec<Sym>,
    /// Where its constants start in [`Library::constants`].
    pub constants: usize,
    /// Where its functions start in [`Library::routines`].
    pub routines: u32,
    pub module: usize,
    /// The bytes that it counts as, apart from its names, constants and linked code.
    pub size: usize,
}

/// One function of a unit.
#[derive(Clone, Copy)]
pub struct Routine {
    pub unit: u32,
    pub entry_point: EntryPoint,
    pub registers: u16,
    pub kind: CodeKind,
    /// How many parameters may be given by position, and how many have names.
    pub positional: u8,
    pub named: u16,
    pub star_args: bool,
    pub star_keywords: bool,
}

impl Routine {
    pub fn new(unit: u32, code: &Code) -> Self {
        Self {
            unit,
            entry_point: EntryPoint::default(),
            registers: code.registers,
            kind: code.kind,
            positional: code.signature.positional,
            named: code.signature.names.len() as u16,
            star_args: code.signature.star_args,
            star_keywords: code.signature.star_keywords,
        }
    }
}

pub struct Library {
    pub units: Vec<Unit>,
    pub routines: Vec<Routine>,
    pub constants: Vec<Value>,
    pub modules: Vec<Module>,
    /// The variables of every module.
    pub globals: Vec<Value>,
    /// The values of the constant natives that have been read, by number.
    pub native_constants: Vec<(usize, Value)>,
    /// The strings that stand for names, by symbol, so that equal literals are one object.
    pub names: Vec<Value>,
    /// The names of deferred functions. Any value may hold one, so they are never freed.
    pub deferred: Vec<Sym>,
    /// The prelude functions that the engine and the natives have called: module, name and place in `globals`.
    pub called: Vec<(&'static str, &'static str, u32)>,
}

impl Library {
    pub fn new() -> Self {
        Self {
            units: Vec::new(),
            routines: Vec::new(),
            constants: Vec::new(),
            modules: alloc::vec![Module::script()],
            globals: Vec::new(),
            native_constants: Vec::new(),
            names: Vec::new(),
            deferred: Vec::new(),
            called: Vec::new(),
        }
    }

    #[inline]
    pub fn unit_of(&self, routine: u32) -> &Unit {
        &self.units[self.routines[routine as usize].unit as usize]
    }

    #[inline]
    pub fn code(&self, routine: u32) -> &Code {
        let unit = self.unit_of(routine);
        &unit.program.functions[(routine - unit.routines) as usize]
    }
}

impl Heap {
    /// Adds a program to a module, and gives the routine of its top level.
    pub(in crate::engine) fn load(&mut self, program: &Arc<Program>, module: usize) -> Res<u32> {
        let names: usize = program.names.iter().map(|name| name.len() + 24).sum();
        let size =
            program.source.len() + names + 16 * (program.constants.len() + program.functions.len()) + 256;
        self.grow(size)?;
        self.meter.permanent += size;
        let symbols = program.names.iter().map(|name| self.intern(name)).collect::<Res<_>>()?;
        let constants = self.library.constants.len();
        for constant in &program.constants {
            let value = self.constant(constant, constants)?;
            self.library.constants.push(value);
        }
        let (unit, routines) = (self.library.units.len() as u32, self.library.routines.len() as u32);
        self.library.routines.extend(program.functions.iter().map(|code| Routine::new(unit, code)));
        self.library.units.push(Unit {
            program: program.clone(),
            symbols,
            constants,
            routines,
            module,
            size,
        });
        Ok(routines + program.main)
    }

    fn constant(&mut self, constant: &Constant, first: usize) -> Res<Value> {
        Ok(match constant {
            Constant::None => Value::NONE,
            Constant::Ellipsis => Value::ELLIPSIS,
            Constant::Bool(truth) => Value::bool(*truth),
            Constant::Int(number) => Value::int(*number),
            Constant::Float(number) => Value::float(*number),
            Constant::Big(number) => self.new_int(number.clone())?,
            Constant::Str(text) => self.new_str(&**text)?,
            Constant::Bytes(bytes) => self.new_bytes(bytes.to_vec())?,
            Constant::Tuple(items) => {
                let items = items.iter().map(|&item| self.library.constants[first + item as usize]).collect();
                self.new_tuple(items)?
            }
        })
    }

    /// The symbol for a string.
    pub fn symbol(&mut self, name: Value) -> Res<Sym> {
        self.charge(self.str(name)?.len() / 16)?;
        let slot = self.plain(name).slot();
        let (text, hash) = (self.strings.get(slot), self.str_hash(slot));
        match self.symbols.recall(text, hash) {
            Some(known) => Ok(known),
            None => {
                self.reserve(2 * text.len())?;
                self.intern(&compact_str::CompactString::new(text))
            }
        }
    }

    /// A symbol as a string.
    pub fn name_value(&mut self, name: Sym) -> Res<Value> {
        let place = name.0 as usize;
        if let Some(known) = self.library.names.get(place).and_then(|value| value.present()) {
            return Ok(known);
        }
        let string = self.new_str(compact_str::CompactString::new(self.name(name)))?;
        if self.library.names.len() <= place {
            self.library.names.resize(place + 1, Value::UNSET);
        }
        self.library.names[place] = string;
        Ok(string)
    }
}
