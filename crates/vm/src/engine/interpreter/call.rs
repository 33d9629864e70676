//! Calling anything that can be called.

use alloc::{boxed::Box, format, sync::Arc, vec, vec::Vec};

use once_cell::race::OnceBox;
use smallvec::SmallVec;

use super::{Interpreter, frame::Then, generator::copy_by_words};
use crate::{
    bytecode::{Code, CodeKind, Instr, Operand, Position, Program, Reg},
    engine::{
        ClassId, Heap, Res, Signal, Sym, Table, Ty, Value, Wrapper, heap::SCRIPT_MODULE,
        native::call_builtin, signal::Callee, value::Tag,
    },
};

pub type Arguments = SmallVec<[Value; 8]>;

/// The labels, in place, of what decided which arguments a call has, through `*` and `**`.
///
/// A function's result does not take them. They go to what they decide: defaults, `*args` and `**kwargs`.
#[derive(Clone, Copy)]
pub struct Spread {
    pub positional: u64,
    pub named: u64,
}

impl Spread {
    pub const NONE: Self = Self { positional: 0, named: 0 };

    pub fn all(self) -> u64 {
        self.positional | self.named
    }
}

/// How many bound methods and `__call__`s may stand before the function that does the work.
const INDIRECTIONS: usize = 32;

impl Heap {
    /// The `__new__` that does all that calling a class does: one of the prelude's, where there is no `__init__`.
    pub(super) fn sole_constructor(&self, class: ClassId) -> Option<Value> {
        let new = self.member(class, Sym::NEW).filter(|new| new.tag() == Tag::FUNCTION)?;
        self.library.unit_of(self.functions[new.slot()].routine).program.module?;
        let (init, nothing) =
            (self.member(class, Sym::INIT)?, self.member(ClassId::of(Ty::Object), Sym::INIT)?);
        (init.same(nothing) && init.marks() == 0).then_some(new)
    }
}

impl Interpreter {
    /// Calls what is in the register `base` with the `count` arguments above it, of which the last have `names`.
    pub(super) fn call_registers(
        &mut self,
        dst: Reg,
        base: Reg,
        count: u8,
        method: bool,
        names: &[Sym],
    ) -> Res<()> {
        let given = &self.stack[self.argument_slots(base, count, method)];
        let (given, named) = given.split_at(given.len() - names.len());
        let (mut positional, mut keywords) = (Arguments::new(), SmallVec::<[_; 4]>::new());
        given.iter().for_each(|value| positional.push(value.by_words()));
        names.iter().zip(named).for_each(|(name, value)| keywords.push((*name, value.by_words())));
        self.call(self.register(base), &mut positional, &keywords, Spread::NONE, dst)
    }

    /// Where the arguments of an [`Instr::Call`] are in the stack, with its receiver if it has one.
    #[inline(always)]
    pub(super) fn argument_slots(&self, base: Reg, count: u8, method: bool) -> core::ops::Range<usize> {
        let first = self.base + usize::from(base) + 1;
        first + usize::from(method && self.stack[first].is_unset())
            ..first + usize::from(count) + usize::from(method)
    }

    /// Makes the running instruction's call: completes the instruction, or enters the callee's frame.
    pub(super) fn call(
        &mut self,
        mut callee: Value,
        arguments: &mut Arguments,
        keywords: &[(Sym, Value)],
        spread: Spread,
        dst: Reg,
    ) -> Res<()> {
        for _ in 0..INDIRECTIONS {
            self.heap.note(callee);
            let marks = self.heap.read.get();
            callee = match (callee.tag(), self.heap.wrapper(callee)) {
                (Tag::FUNCTION, _) => {
                    let then = if marks == 0 { Then::Value } else { Then::Labelled };
                    return self.call_function(callee.marked(marks), arguments, keywords, spread, dst, then);
                }
                (Tag::NATIVE, _) => {
                    let result = match spread.all() {
                        0 => call_builtin(&mut self.heap, callee.slot(), arguments, keywords),
                        marks => self.spread_into_native(callee, arguments, keywords, marks),
                    }?;
                    self.deliver(dst, result);
                    return Ok(());
                }
                (Tag::DEFERRED, _) => self.heap.undefer(callee)?,
                (Tag::CLASS, _) => {
                    match self.construct(ClassId(callee.bits as u32), arguments, keywords, spread, dst)? {
                        Some(constructor) => constructor,
                        None => return Ok(()),
                    }
                }
                (_, Some(Wrapper::Static(function))) => function,
                (_, Some(Wrapper::Method { function, receiver })) => {
                    arguments.insert(0, receiver.marked(marks));
                    function
                }
                _ => {
                    let refusal = || {
                        Signal::type_error(format!(
                            "'{}' object is not callable",
                            self.heap.type_name(callee)
                        ))
                    };
                    arguments.insert(0, callee);
                    self.heap.special(callee, Sym::CALL).ok_or_else(refusal)?
                }
            };
        }
        Err(Signal::error(Ty::RecursionError, "maximum recursion depth exceeded while calling an object"))
    }

    /// A native may depend in any way on which arguments it has. A tool's request is labelled by argument,
    /// so if no argument has these labels, as after an empty `**`, then they all get them.
    #[cold]
    fn spread_into_native(
        &mut self,
        native: Value,
        arguments: &[Value],
        keywords: &[(Sym, Value)],
        marks: u64,
    ) -> Res<Value> {
        self.heap.note_marks(marks);
        let values = arguments.iter().chain(keywords.iter().map(|(_, value)| value));
        let missing = values.fold(marks, |missing, value| missing & !value.marks());
        let arguments: Vec<_> = arguments.iter().map(|value| value.marked(missing)).collect();
        let keywords: Vec<_> = keywords.iter().map(|(name, value)| (*name, value.marked(missing))).collect();
        call_builtin(&mut self.heap, native.slot(), &arguments, &keywords)
    }

    /// Calls a class, or gives what to call in its place.
    fn construct(
        &mut self,
        class: ClassId,
        arguments: &mut Arguments,
        keywords: &[(Sym, Value)],
        spread: Spread,
        dst: Reg,
    ) -> Res<Option<Value>> {
        if let Some(number) = class.builtin().and_then(|ty| self.heap.natives().constructor(ty)) {
            return Ok(Some(Value::new(Tag::NATIVE, number as u64)));
        }
        let (base, hooks) =
            (self.heap.native_base(class), self.heap.class(class).map_or(0, |class| class.hooks));
        let is_exception = base.is_a(Ty::BaseException);
        let init = (hooks & Sym::INIT.hook() != 0).then(|| self.heap.member(class, Sym::INIT)).flatten();
        // A mutable builtin is made empty, and filled by `__init__`.
        let is_filled = init.is_some() && matches!(base, Ty::Dict | Ty::List | Ty::Set);
        let is_ordinary = (base == Ty::Object || is_exception || is_filled) && hooks & Sym::NEW.hook() == 0;
        if !is_ordinary || init.is_some_and(|init| !self.heap.is_plain_function(init)) {
            if class.builtin().is_some() {
                return Err(Signal::type_error(format!("cannot create '{}' instances", base.path())));
            }
            arguments.insert(0, Value::class(class).marked(self.heap.read.get()));
            let direct = self.heap.sole_constructor(class);
            return direct.map_or_else(|| self.heap.prelude_function("_objects", "construct"), Ok).map(Some);
        }
        let instance = if is_exception {
            self.heap.note_marks(spread.all());
            self.heap.new_exception(class, arguments)
        } else {
            let inner = match base {
                Ty::Dict => Some(self.heap.new_dict(Table::new())?),
                Ty::List => Some(self.heap.new_list(Vec::new())?),
                Ty::Set => Some(self.heap.new_set(Table::new())?),
                _ => None,
            };
            self.heap.new_instance(class, inner)
        };
        let instance = self.heap.conclude(instance)?;
        match init {
            Some(init) => {
                arguments.insert(0, instance);
                self.call_function(init, arguments, keywords, spread, dst, Then::Instance)?;
                self.stack[self.base - 2] = instance;
            }
            None if keywords.is_empty() && (is_exception || arguments.is_empty()) => {
                self.deliver(dst, instance)
            }
            None => {
                let kind = if is_exception { "keyword arguments" } else { "arguments" };
                return Err(Signal::type_error(format!("{}() takes no {kind}", self.heap.class_name(class))));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    pub(super) fn call_function(
        &mut self,
        function: Value,
        arguments: &[Value],
        keywords: &[(Sym, Value)],
        spread: Spread,
        dst: Reg,
        then: Then,
    ) -> Res<()> {
        let entry_point = self.heap.functions[function.slot()].entry_point;
        if !keywords.is_empty() || arguments.len() != entry_point.arity as usize {
            return self.bind_and_call(function, arguments, keywords, spread, dst, then);
        }
        let base = self.next_base()?;
        self.heap.meter.spend(entry_point.cost);
        self.stack[base - 1] = function;
        copy_by_words(arguments, &mut self.stack[base..]);
        self.push_frame(base, entry_point.pc, dst, then);
        Ok(())
    }

    #[inline(never)]
    fn bind_and_call(
        &mut self,
        function: Value,
        arguments: &[Value],
        keywords: &[(Sym, Value)],
        spread: Spread,
        dst: Reg,
        then: Then,
    ) -> Res<()> {
        let number = self.heap.functions[function.slot()].routine;
        let routine = self.link(number)?;
        self.heap.functions[function.slot()].entry_point = routine.entry_point;
        let base = self.next_base()?;
        self.heap.meter.spend(routine.entry_point.cost);
        self.stack[base - 1] = function;
        let registers = &mut self.stack[base..];
        if !(keywords.is_empty()
            && self.heap.bind_by_position((function, &routine), arguments, spread, registers)?)
        {
            self.heap.bind_parameters(function, arguments, keywords, spread, registers)?;
        }
        if routine.kind == CodeKind::Function {
            self.push_frame(base, routine.entry_point.pc, dst, then);
            return Ok(());
        }
        let generator = self.heap.new_generator(&self.stack[base - 1..]);
        self.deliver(dst, generator);
        Ok(())
    }

    /// Makes a call on behalf of the running instruction, always in a new frame.
    pub(super) fn enter(
        &mut self,
        callee: Callee,
        arguments: &[Value],
        keywords: &[(Sym, Value)],
        then: Then,
    ) -> Res<()> {
        let callee = match callee {
            Callee::Value(callee) if callee.tag() == Tag::DEFERRED => {
                self.heap.loaded(callee).unwrap_or(callee)
            }
            Callee::Value(callee) => callee,
            Callee::Prelude(module, name) => self.heap.prelude_function(module, name)?,
        };
        let marks = self.heap.read.get();
        let dst = if matches!(then, Then::Value | Then::Expect(_)) { self.destination() } else { 0 };
        let then = if then == Then::Value && marks | callee.marks() != 0 { Then::Labelled } else { then };
        if self.heap.is_plain_function(callee) {
            return self.call_function(callee.marked(marks), arguments, keywords, Spread::NONE, dst, then);
        }
        // Any other callee needs an instruction of its own to finish.
        let mut named = Table::new();
        for &(name, value) in keywords {
            let name = self.heap.name_value(name)?;
            named.insert(&self.heap, name, value)?;
        }
        let registers = [callee, self.heap.tuple_of(arguments)?, self.heap.new_dict(named)?];
        let (entry, base) = (self.trampoline()?, self.next_base()?);
        self.stack[base - 1] = Value::NONE.marked(marks);
        self.stack[base..base + registers.len()].copy_from_slice(&registers);
        self.push_frame(base, entry, dst, then);
        Ok(())
    }

    /// The entry of a routine that calls its first register with the next two, and returns the result.
    fn trampoline(&mut self) -> Res<u32> {
        static PROGRAM: OnceBox<Arc<Program>> = OnceBox::new();
        if let Some(entry) = self.trampoline {
            return Ok(entry);
        }
        let program = PROGRAM.get_or_init(|| {
            let call =
                Instr::CallSpread { dst: 0, callee: 0, arguments: 1, keywords: Some(2), is_sole: false };
            let instructions = vec![call, Instr::Return { src: Operand::Reg(0) }];
            let code = Code {
                registers: 3,
                instructions,
                positions: vec![Position::default(); 2],
                ..Code::default()
            };
            Box::new(Arc::new(Program {
                module: Some("builtins"),
                functions: Vec::from([code]),
                ..Program::default()
            }))
        });
        let function = self.load(program, SCRIPT_MODULE)?;
        let entry = self.link(self.heap.functions[function.slot()].routine)?.entry_point.pc;
        Ok(*self.trampoline.insert(entry))
    }
}
