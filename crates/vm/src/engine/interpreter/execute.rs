//! The general implementation of every instruction. One that meets script code goes on as a task.

use alloc::{format, string::String, vec::Vec};

use compact_str::CompactString;
use smallvec::SmallVec;

use super::{
    Interpreter,
    call::{Arguments, Spread},
    frame::Then,
    op::Op,
};
use crate::{
    bytecode::{CompareOp, Instr, Name, Operand, Program, Reg, Target, UnaryOp},
    engine::{
        Res, Resumption, Signal, Sym, Ty, Value, View,
        heap::{Library, ModuleState},
        signal::Expected,
        value::Tag,
    },
    prelude,
};

/// The unit of the running instruction.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub program: &'a Program,
    unit: usize,
    pub module: usize,
    constants: usize,
}

impl<'a> Scope<'a> {
    pub(super) fn new(library: &Library, unit: usize, program: &'a Program) -> Self {
        Self { program, unit, module: library.units[unit].module, constants: library.units[unit].constants }
    }

    pub(super) fn text(&self, name: Name) -> &str {
        &self.program.names[name as usize]
    }

    pub(super) fn is_trusted(&self) -> bool {
        self.program.module.is_some()
    }
}

impl Interpreter {
    /// Runs the instruction at `pc`.
    pub(super) fn step(&mut self) -> Res<()> {
        self.heap.begin(Value::NONE);
        self.heap.meter.spend(4);
        self.execute_here()
    }

    pub(super) fn execute_here(&mut self) -> Res<()> {
        let (routine, offset) = self.place(self.pc);
        let number = self.heap.library.routines[routine as usize].unit as usize;
        if self.programs.len() <= number {
            self.programs.resize(number + 1, None);
        }
        let unit = &self.heap.library.units[number];
        let program = self.programs[number].take().unwrap_or_else(|| unit.program.clone());
        let instruction = &program.functions[(routine - unit.routines) as usize].instructions[offset];
        let scope = Scope::new(&self.heap.library, number, &program);
        let outcome = self.execute(instruction, scope);
        self.programs[number] = Some(program);
        outcome
    }

    #[inline(always)]
    pub(super) fn register(&self, register: Reg) -> Value {
        self.stack[self.base + usize::from(register)].by_words()
    }

    #[inline(always)]
    pub(super) fn set(&mut self, register: Reg, value: Value) {
        self.stack[self.base + usize::from(register)] = value;
    }

    #[inline(always)]
    pub(super) fn operand(&self, operand: Operand, scope: Scope<'_>) -> Value {
        match operand {
            Operand::Reg(register) => self.register(register),
            Operand::Const(number) => self.heap.library.constants[scope.constants + number as usize],
        }
    }

    pub(super) fn operands(&self, operands: &[Operand], scope: Scope<'_>) -> Vec<Value> {
        operands.iter().map(|&operand| self.operand(operand, scope)).collect()
    }

    pub(super) fn symbol(&self, name: Name, scope: Scope<'_>) -> Sym {
        self.heap.library.units[scope.unit].symbols[name as usize]
    }

    pub(super) fn jump(&mut self, target: Target) {
        let target = self.heap.library.routines[self.place(self.pc).0 as usize].entry_point.pc + target;
        self.heap.meter.spend(self.pc.saturating_sub(target));
        self.pc = target;
    }

    pub(super) fn branch(&mut self, taken: bool, target: Target) -> Res<()> {
        if taken {
            self.jump(target)
        } else {
            self.pc += 1
        }
        Ok(())
    }

    /// Completes an instruction that has no result.
    pub(super) fn proceed(&mut self) -> Res<()> {
        self.heap.conclude(Ok(Value::NONE))?;
        self.pc += 1;
        Ok(())
    }

    /// Completes an instruction whose result takes the labels that it has read.
    #[inline(always)]
    pub(super) fn complete(&mut self, dst: Reg, value: Value) -> Res<()> {
        let value = self.heap.conclude(Ok(value))?;
        self.deliver(dst, value);
        Ok(())
    }

    /// Has the fast loop do this in place of the running instruction, whose outcome can't change any more.
    fn settle_as(&mut self, op: Op) {
        self.linked.ops[self.pc as usize] = op;
    }

    pub(super) fn load_method(&mut self, base: Reg, object: Value, name: Sym, trusted: bool) -> Res<()> {
        let (callee, receiver) = self.heap.find_attribute(object, name, trusted)?;
        let marks = self.heap.read.get();
        // A method gets its receiver's labels from the receiver, so the callee needs only its own.
        self.set(base + 1, receiver.map_or(Value::UNSET, |receiver| receiver.marked(marks)));
        if object.is_bare(Tag::CLASS) && marks == 0 {
            self.cache_class_method(object, callee, receiver);
        }
        self.deliver(base, if receiver.is_some() { callee } else { callee.marked(marks) });
        Ok(())
    }

    fn execute(&mut self, instruction: &Instr, scope: Scope<'_>) -> Res<()> {
        let (dst, value) = match *instruction {
            Instr::Move { dst, src } => (dst, self.operand(src, scope)),
            Instr::Unbind { reg } => (reg, Value::UNSET),
            Instr::CheckBound { reg, name } => {
                let unbound = || {
                    format!(
                        "cannot access local variable '{}' where it is not associated with a value",
                        scope.text(name)
                    )
                };
                (
                    reg,
                    self.register(reg)
                        .present()
                        .ok_or_else(|| Signal::error(Ty::UnboundLocalError, unbound()))?,
                )
            }
            Instr::LoadGlobal { dst, name } => {
                (dst, self.heap.read_global(scope.module, self.symbol(name, scope))?)
            }
            Instr::StoreGlobal { name, src } => {
                self.heap.set_global(scope.module, self.symbol(name, scope), self.register(src));
                return self.proceed();
            }
            Instr::DeleteGlobal { name } => {
                let unbound =
                    || Signal::error(Ty::NameError, format!("name '{}' is not defined", scope.text(name)));
                self.heap.global(scope.module, self.symbol(name, scope)).ok_or_else(unbound)?;
                self.heap.set_global(scope.module, self.symbol(name, scope), Value::UNSET);
                return self.proceed();
            }
            Instr::LoadPrivate { dst, module, name } => {
                let value = self.heap.private(scope.text(module), scope.text(name))?;
                if let Some(slot) = self.heap.private_slot(scope.text(module), self.symbol(name, scope)) {
                    self.settle_as(Op::LoadGlobal { dst, slot });
                } else if scope.text(module) == "builtins"
                    && (value.is_bare(Tag::NATIVE) || value.is_bare(Tag::CLASS))
                {
                    self.settle_as(Op::Load { dst, tag: value.tag(), bits: value.bits });
                }
                (dst, value)
            }
            Instr::MakeCell { reg } => (
                reg,
                self.heap.place(
                    Tag::CELL,
                    |heap| &mut heap.cells,
                    self.stack[self.base + usize::from(reg)],
                )?,
            ),
            Instr::LoadCapture { dst, index } => {
                (dst, self.heap.functions[self.stack[self.base - 1].slot()].captures[usize::from(index)])
            }
            Instr::LoadCell { dst, cell, name } => {
                let unbound = || {
                    format!(
                        "cannot access free variable '{}' where it is not associated with a value in enclosing scope",
                        scope.text(name)
                    )
                };
                (
                    dst,
                    self.heap.cells[self.register(cell).slot()]
                        .present()
                        .ok_or_else(|| Signal::error(Ty::NameError, unbound()))?,
                )
            }
            Instr::StoreCell { cell, src } => {
                let (cell, value) = (self.register(cell), self.register(src));
                self.heap.cells[cell.slot()] = value;
                return self.proceed();
            }

            Instr::Unary { op, dst, src } => {
                let operand = self.register(src);
                if matches!(op, UnaryOp::Not | UnaryOp::Truth)
                    && let Some(method) = self.heap.truth_function(operand)
                {
                    let then = if op == UnaryOp::Not { Then::Negated } else { Then::Test };
                    return self.call_special(method, [operand], dst, then);
                }
                (dst, self.heap.unary(op, operand)?)
            }
            Instr::Binary { op, in_place, dst, left, right } => {
                let operands = [self.operand(left, scope), self.operand(right, scope)];
                if let Some(method) = self.heap.operator_function(op, in_place, operands) {
                    operands.iter().for_each(|&operand| self.heap.note(operand));
                    return self.call_special(method, operands, dst, Then::Operator);
                }
                (dst, self.heap.binary(op, in_place, operands[0], operands[1])?)
            }
            Instr::Compare { op, left, right, .. } | Instr::JumpCompare { op, left, right, .. } => {
                let (left, right) = (self.operand(left, scope), self.operand(right, scope));
                if let Some((method, arguments, then)) = self.heap.tester(op, left, right) {
                    let is_relation = !matches!(op, CompareOp::In | CompareOp::NotIn);
                    if let Some(answer) =
                        is_relation.then(|| self.heap.compare_by_fields(op, left, right)).flatten()
                    {
                        return self.settle_test(answer);
                    }
                    return self.call_special(method, arguments, 0, then);
                }
                let outcome = self.relate(op, left, right)?;
                match *instruction {
                    Instr::JumpCompare { when, target, .. } => {
                        return self.branch(self.heap.truth(outcome)? == when, target);
                    }
                    Instr::Compare { dst, .. } => (dst, outcome),
                    _ => return self.proceed(),
                }
            }
            Instr::Join { dst, src } => {
                (dst, self.register(dst).marked(self.heap.surface(self.register(src))))
            }

            Instr::Jump { target } => return self.branch(true, target),
            Instr::JumpIf { test, when, target } => {
                if let Some(method) = self.heap.truth_function(self.register(test)) {
                    return self.call_special(method, [self.register(test)], 0, Then::Test);
                }
                return self.branch(self.heap.truth(self.register(test))? == when, target);
            }
            Instr::JumpIfUnbound { reg, target } => {
                return self.branch(self.register(reg).is_unset(), target);
            }
            Instr::JumpIfPlain { reg, is_dict, target } => {
                return self.branch(
                    self.register(reg).tag() == if is_dict { Tag::DICT } else { Tag::TUPLE },
                    target,
                );
            }
            Instr::JumpUnlessCaught { exception, class, target } => {
                return self.branch(!self.catches(self.register(class), self.register(exception))?, target);
            }
            Instr::StartLoop { state, src } => {
                if let Some(method) = self.heap.iter_function(self.register(src)) {
                    return self.call_special(
                        method,
                        [self.register(src)],
                        state,
                        Then::Expect(Expected::Steppable),
                    );
                }
                (state, self.heap.steppable(self.register(src))?)
            }
            Instr::NextItem { dst, state, body } => {
                let iterator = self.register(state);
                if iterator.tag() == Tag::GENERATOR {
                    return self.resume_generator(
                        iterator,
                        Resumption::Next { default: None },
                        dst,
                        Then::Loop,
                    );
                }
                let item = self.heap.advance(iterator)?;
                return item
                    .map(|item| self.set(dst, item))
                    .map_or(Ok(false), |()| Ok(true))
                    .and_then(|found| self.branch(found, body));
            }

            Instr::GetItem { dst, object, key } => {
                return self.read_item(dst, self.register(object), self.operand(key, scope));
            }
            Instr::SetItem { object, key, value } => {
                return self.write_item(
                    self.register(object),
                    self.operand(key, scope),
                    self.register(value),
                );
            }
            Instr::DeleteItem { object, key } => {
                self.heap.set_item(self.register(object), self.operand(key, scope), None)?;
                return self.proceed();
            }
            Instr::GetSlice { dst, object, start, stop } => (
                dst,
                self.heap.get_slice(
                    self.register(object),
                    [self.operand(start, scope), self.operand(stop, scope), Value::NONE],
                )?,
            ),
            Instr::GetAttr { dst, object, name } => {
                return self.read_attribute(
                    dst,
                    self.register(object),
                    self.symbol(name, scope),
                    scope.is_trusted(),
                );
            }
            Instr::SetAttr { object, name, value } => {
                self.heap.set_attribute(
                    self.register(object),
                    self.symbol(name, scope),
                    Some(self.register(value)),
                )?;
                return self.proceed();
            }
            Instr::DeleteAttr { object, name } => {
                self.heap.set_attribute(self.register(object), self.symbol(name, scope), None)?;
                return self.proceed();
            }

            Instr::LoadMethod { base, object, name } => {
                return self.load_method(
                    base,
                    self.register(object),
                    self.symbol(name, scope),
                    scope.is_trusted(),
                );
            }
            Instr::Call { dst, base, count, method, ref keywords } => {
                let names: SmallVec<[_; 8]> = keywords.iter().map(|&name| self.symbol(name, scope)).collect();
                return self.call_registers(dst, base, count, method, &names);
            }
            Instr::CallSpread { dst, callee, arguments, keywords, is_sole } => {
                let keywords = keywords.map(|dict| self.register(dict));
                let marks = |dict: Value| if is_sole { self.heap.surface(dict) } else { dict.marks() };
                let keywords = keywords.map(|dict| (dict, marks(dict)));
                return self.call_spread(self.register(callee), self.register(arguments), keywords, dst);
            }
            Instr::Return { src } => return self.leave(self.operand(src, scope)),

            Instr::Yield { src, .. } => {
                self.suspend(self.register(src), true);
                return Ok(());
            }
            Instr::GetAwaitable { dst, src } => (dst, self.heap.awaitable(self.register(src))?),
            Instr::GetIterator { dst, src } => {
                if let Some(method) = self.heap.iter_function(self.register(src)) {
                    return self.call_special(
                        method,
                        [self.register(src)],
                        dst,
                        Then::Expect(Expected::Iterator),
                    );
                }
                (dst, self.heap.iterator(self.register(src))?)
            }
            Instr::Delegate { dst, source } => return self.delegate(dst, source),
            Instr::Raise { exception, cause } => {
                return self.raise_statement(
                    exception.map(|place| self.register(place)),
                    cause.map(|place| self.register(place)),
                );
            }
            Instr::Reraise { exception } => return self.unwind(self.register(exception)),

            Instr::Import { dst, module } => {
                let module = self.heap.import(scope.text(module), scope.is_trusted())?;
                if module.tag() == Tag::MODULE
                    && self.heap.library.modules[module.slot()].state == ModuleState::Ready
                {
                    self.settle_as(Op::Load { dst, tag: Tag::MODULE, bits: module.bits });
                }
                (dst, module)
            }
            Instr::ImportFrom { dst, module, name } => {
                (dst, self.import_from(self.register(module), self.symbol(name, scope), scope)?)
            }
            Instr::ImportAll { module } => return self.import_all(self.register(module), scope),
            _ => return self.build(instruction, scope),
        };
        self.complete(dst, value)
    }

    /// The instructions that make or fill an object.
    fn build(&mut self, instruction: &Instr, scope: Scope<'_>) -> Res<()> {
        let (dst, value) = match *instruction {
            Instr::BuildList { dst, ref items } => (dst, self.heap.new_list(self.operands(items, scope))?),
            Instr::BuildTuple { dst, ref items } => (dst, self.heap.new_tuple(self.operands(items, scope))?),
            Instr::BuildSet { dst, ref items } => {
                let table =
                    self.heap.table_of(items.iter().map(|&item| (self.operand(item, scope), Value::NONE)))?;
                (dst, self.heap.new_set(table)?)
            }
            Instr::BuildDict { dst, ref items } => {
                let table = self.heap.table_of(
                    items
                        .chunks_exact(2)
                        .map(|pair| (self.operand(pair[0], scope), self.operand(pair[1], scope))),
                )?;
                (dst, self.heap.new_dict(table)?)
            }
            Instr::BuildString { dst, ref pieces } => {
                let mut text = core::mem::take(&mut self.linked.scratch);
                text.clear();
                for piece in pieces {
                    let spec = piece.spec.map(|spec| self.operand(spec, scope));
                    self.heap.write_piece(
                        self.operand(piece.value, scope),
                        piece.conversion,
                        spec,
                        &mut text,
                    )?;
                }
                let string = if text.len() > 4096 {
                    core::mem::take(&mut text).into()
                } else {
                    CompactString::new(&text)
                };
                self.linked.scratch = text;
                (dst, self.heap.new_str(string)?)
            }
            Instr::BuildSlice { dst, start, stop, step } => {
                (dst, self.heap.new_slice([start, stop, step].map(|part| self.operand(part, scope)))?)
            }
            Instr::ListToTuple { dst, src } => {
                let items = self.heap.items(self.register(src))?;
                (dst, self.heap.new_tuple(items)?)
            }
            Instr::MakeFunction { dst, function, defaults, keyword_defaults } => {
                let routine = self.heap.library.units[scope.unit].routines + function;
                let [defaults, keyword_defaults] =
                    [defaults, keyword_defaults].map(|own| Some(self.register(own?)));
                let defaults = self.heap.lay_out_defaults(routine, defaults, keyword_defaults)?;
                let (cells, registers) =
                    (&scope.program.functions[function as usize].captures, &self.stack[self.base..]);
                let captures = cells.iter().map(|&cell| registers[usize::from(cell)].by_words());
                match defaults.is_empty() {
                    true => (dst, self.heap.new_closure(routine, captures)),
                    false => (dst, self.heap.new_function(routine, defaults, captures.collect())?),
                }
            }
            Instr::MakeClass { dst, name, bases, namespace } => {
                let (bases, namespace) =
                    (self.heap.sequence(self.register(bases))?.to_vec(), self.register(namespace));
                let key = self.heap.name_value(Sym::MODULE)?;
                if self.heap.lookup(namespace, key)?.is_none() {
                    let module = self.heap.new_str(scope.program.module.map_or("__main__", prelude::home))?;
                    self.heap.insert(namespace, key, module)?;
                }
                (dst, self.heap.new_class(scope.text(name), &bases, namespace, scope.is_trusted())?)
            }
            _ => return self.fill(instruction).and_then(|()| self.proceed()),
        };
        self.complete(dst, value)
    }

    fn fill(&mut self, instruction: &Instr) -> Res<()> {
        match *instruction {
            Instr::Append { target, item } => self.heap.add_item(self.register(target), self.register(item)),
            Instr::Extend { target, items } => self.heap.extend(self.register(target), self.register(items)),
            Instr::MergeKeywords { target, items } => {
                self.heap.merge_keywords(self.register(target), self.register(items))
            }
            Instr::Unpack { src, ref targets, star } => {
                let items = self.heap.unpack(self.register(src), targets.len(), star.map(usize::from))?;
                let marks = self.heap.read.get();
                targets.iter().zip(items).for_each(|(&target, item)| self.set(target, item.marked(marks)));
                Ok(())
            }
            _ => Err(Signal::error(Ty::RuntimeError, "unknown instruction")),
        }
    }

    fn relate(&mut self, op: CompareOp, left: Value, right: Value) -> Res<Value> {
        Ok(match op {
            CompareOp::Is | CompareOp::IsNot => {
                Value::bool(self.heap.identical(left, right) == (op == CompareOp::Is))
            }
            CompareOp::In | CompareOp::NotIn => {
                Value::bool(self.heap.contains(right, left)? == (op == CompareOp::In))
            }
            _ => self.heap.compare(op, left, right)?,
        })
    }

    /// Each argument takes the labels of what it was spread from, or what was spread before it.
    pub(super) fn call_spread(
        &mut self,
        callee: Value,
        arguments: Value,
        keywords: Option<(Value, u64)>,
        dst: Reg,
    ) -> Res<()> {
        let items = self.heap.sequence(arguments)?;
        self.heap.charge(items.len())?;
        self.heap.reserve_items(2 * items.len())?;
        let (mut positional, mut named) = (Arguments::new(), SmallVec::<[_; 4]>::new());
        // The items of a list have been given theirs as it was built.
        let marks =
            if arguments.tag() == Tag::TUPLE { self.heap.surface(arguments) } else { arguments.marks() };
        items.iter().for_each(|item| positional.push(item.marked(marks)));
        let mut spread = Spread { positional: self.heap.read.take(), named: 0 };
        if let Some((keywords, marks)) = keywords {
            let mut position = 0;
            while let Some((next, name, value)) = self.heap.dict(keywords)?.next_from(position) {
                self.heap.str(name).map_err(|_| Signal::type_error("keywords must be strings"))?;
                self.heap.charge(4)?;
                named.push((self.heap.symbol(name)?, value.marked(marks)));
                position = next;
            }
        }
        spread.named = self.heap.read.take();
        self.call(callee, &mut positional, &named, spread, dst)
            .inspect_err(|_| self.heap.note_marks(spread.all()))
    }

    fn import_from(&mut self, module: Value, name: Sym, scope: Scope<'_>) -> Res<Value> {
        if module.tag() != Tag::MODULE {
            return self.heap.attribute(module, name);
        }
        self.heap.module_attribute(module.slot(), name, scope.is_trusted())?.ok_or_else(|| {
            let (name, owner) = (self.heap.name(name), &self.heap.library.modules[module.slot()].name);
            let near = crate::engine::closest(name, self.heap.exports(module.slot()).into_iter());
            let advice = near.map_or(String::new(), |near| format!("did you mean '{near}'?"));
            Signal::advised(Ty::ImportError, format!("cannot import name '{name}' from '{owner}'"), advice)
        })
    }

    fn import_all(&mut self, module: Value, scope: Scope<'_>) -> Res<()> {
        if module.tag() != Tag::MODULE || !matches!(self.heap.view(module), View::Other) {
            return Err(Signal::error(
                Ty::ImportError,
                "name each tool or agent to import, or call tools.NAME(...)",
            ));
        }
        for name in self.heap.exports(module.slot()).into_iter().map(CompactString::new).collect::<Vec<_>>() {
            let name = self.heap.intern(&name)?;
            let value = self.import_from(module, name, scope)?;
            self.heap.set_global(scope.module, name, value);
        }
        self.proceed()
    }
}
