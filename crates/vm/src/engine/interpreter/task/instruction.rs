//! The instructions that can meet script code, as tasks. Their operands stay alive in the frame's registers.

use alloc::{string::String, vec::Vec};

use compact_str::CompactString;

use super::Task;
use crate::{
    bytecode::{CompareOp, Conversion, Instr, Operand, Piece, Reg},
    engine::{Heap, Res, Signal, Sym, Table, Value, interpreter::execute::Scope, value::Tag},
};

/// How an instruction ends.
enum Effect {
    Store(Reg, Value),
    Branch(bool, u32),
    Proceed,
    /// The instruction is to run again, with an iterator that it can step.
    Repeat,
}

impl Task {
    /// Completes the running instruction. `is_declined` says that its operator's first method has been tried.
    pub(super) async fn run_instruction(&mut self, is_declined: bool) -> Res<()> {
        let vm = self.vm();
        let (routine, offset) = vm.place(vm.pc);
        let library = &vm.heap.library;
        let unit = library.routines[routine as usize].unit as usize;
        let (program, first) = (library.units[unit].program.clone(), library.units[unit].routines);
        let scope = Scope::new(library, unit, &program);
        let instruction = &program.functions[(routine - first) as usize].instructions[offset];
        let effect = self.execute(instruction, scope, is_declined).await?;
        let (marks, vm) = (self.read.get(), self.vm());
        match effect {
            Effect::Store(dst, value) => vm.deliver(dst, value.marked(marks)),
            Effect::Branch(taken, target) => return vm.branch(taken, target),
            Effect::Proceed => vm.pc += 1,
            Effect::Repeat => {}
        }
        Ok(())
    }

    fn register(&mut self, register: Reg) -> Value {
        self.vm().register(register)
    }

    fn operands<const N: usize>(&mut self, operands: [Operand; N], scope: Scope<'_>) -> [Value; N] {
        operands.map(|operand| self.vm().operand(operand, scope))
    }

    async fn execute(&mut self, instruction: &Instr, scope: Scope<'_>, is_declined: bool) -> Res<Effect> {
        use Effect::{Branch, Proceed, Store};
        use Operand::Reg as R;
        Ok(match *instruction {
            Instr::Unary { op, dst, src } => {
                let operand = self.register(src);
                Store(dst, self.perform([operand], |cx, [operand]| cx.unary(op, operand)).await?)
            }
            Instr::Binary { op, in_place, dst, left, right } => {
                let operands = self.operands([left, right], scope);
                let skipped = if is_declined { 1 + usize::from(in_place) } else { 0 };
                Store(dst, self.binary_from(skipped, op, in_place, operands).await?)
            }
            Instr::Compare { op, dst, left, right } => {
                let operands = self.operands([left, right], scope);
                Store(dst, self.relate(op, operands, is_declined).await?)
            }
            Instr::JumpIf { test, when, target } => {
                let test = self.register(test);
                Branch(self.truth(test).await? == when, target)
            }
            Instr::JumpCompare { op, left, right, when, target } => {
                let operands = self.operands([left, right], scope);
                let outcome = self.relate(op, operands, is_declined).await?;
                Branch(self.truth(outcome).await? == when, target)
            }
            Instr::StartLoop { state, src } => {
                let iterable = self.register(src);
                Store(state, self.steppable(iterable).await?)
            }
            Instr::GetIterator { dst, src } => {
                let iterable = self.register(src);
                Store(dst, self.iterator(iterable).await?)
            }
            Instr::GetAwaitable { dst, src } => {
                let value = self.register(src);
                Store(dst, self.awaitable(value).await?)
            }
            Instr::Delegate { source, .. } => {
                let iterable = self.register(source);
                let iterator = self.delegable(iterable).await?.marked(self.read.get());
                self.vm().set(source, iterator);
                Effect::Repeat
            }
            Instr::GetItem { dst, object, key } => {
                let [object, key] = self.operands([R(object), key], scope);
                Store(dst, self.get_item(object, key).await?)
            }
            Instr::GetSlice { dst, object, start, stop } => {
                let [object, start, stop] = self.operands([R(object), start, stop], scope);
                let slice = self.new_slice([start, stop, Value::NONE])?;
                let slice = self.kept(slice);
                Store(dst, self.get_item(object, slice).await?)
            }
            Instr::SetItem { object, key, value } => {
                let [object, key, value] = self.operands([R(object), key, R(value)], scope);
                self.set_item(object, key, Some(value)).await.map(|()| Proceed)?
            }
            Instr::DeleteItem { object, key } => {
                let [object, key] = self.operands([R(object), key], scope);
                self.set_item(object, key, None).await.map(|()| Proceed)?
            }
            Instr::GetAttr { dst, object, name }
            | Instr::ImportFrom { dst, module: object, name }
            | Instr::LoadMethod { base: dst, object, name } => {
                let (object, name) = (self.register(object), self.vm().symbol(name, scope));
                let value = self.read_attribute(object, name, scope).await?;
                if matches!(instruction, Instr::LoadMethod { .. }) {
                    self.vm().set(dst + 1, Value::UNSET);
                }
                Store(dst, value)
            }
            Instr::SetAttr { object, name, value } => {
                let ([object, value], name) =
                    (self.operands([R(object), R(value)], scope), self.vm().symbol(name, scope));
                self.set_attribute(object, name, Some(value)).await.map(|()| Proceed)?
            }
            Instr::DeleteAttr { object, name } => {
                let (object, name) = (self.register(object), self.vm().symbol(name, scope));
                self.set_attribute(object, name, None).await.map(|()| Proceed)?
            }
            Instr::LoadGlobal { dst, name } => {
                let name = self.vm().symbol(name, scope);
                Store(dst, self.perform([], |cx, []| cx.read_global(scope.module, name)).await?)
            }
            Instr::LoadPrivate { dst, module, name } => {
                Store(dst, self.perform([], |cx, []| cx.private(scope.text(module), scope.text(name))).await?)
            }
            Instr::ImportAll { module } => {
                let module = self.register(module);
                let names: Vec<_> = self.exports(module.slot()).into_iter().map(CompactString::new).collect();
                for name in names {
                    let name = self.intern(&name)?;
                    let value = self.read_attribute(module, name, scope).await?;
                    self.set_global(scope.module, name, value);
                }
                Proceed
            }
            Instr::Raise { exception: Some(exception), cause } => {
                let exception = self.instantiate(exception).await?;
                let cause = match cause {
                    Some(cause) if { self.register(cause) }.tag() == Tag::CLASS => {
                        Some(self.instantiate(cause).await?)
                    }
                    cause => cause.map(|cause| self.register(cause)),
                };
                return self.vm().raise_statement(Some(exception), cause).map(|()| Effect::Repeat);
            }
            _ => self.build(instruction, scope).await?,
        })
    }

    /// The instructions that make or fill an object, or take one apart.
    async fn build(&mut self, instruction: &Instr, scope: Scope<'_>) -> Res<Effect> {
        Ok(match *instruction {
            Instr::BuildSet { dst, ref items } => {
                let set = self.new_set(Table::new())?;
                self.keep(&[set]);
                for item in self.vm().operands(items, scope) {
                    self.insert(set, item.into(), Value::NONE).await?;
                }
                Effect::Store(dst, set)
            }
            Instr::BuildDict { dst, ref items } => {
                let (dict, items) = (self.new_dict(Table::new())?, self.vm().operands(items, scope));
                self.keep(&[dict]);
                for &[key, value] in items.as_chunks().0 {
                    self.insert(dict, key.into(), value).await?;
                }
                Effect::Store(dst, dict)
            }
            Instr::BuildString { dst, ref pieces } => {
                let mut text = String::new();
                for piece in pieces {
                    self.write_piece(piece, scope, &mut text).await?;
                }
                Effect::Store(dst, self.finish_text(text).await?)
            }
            Instr::Append { target, item } => {
                let (set, item) = (self.register(target), self.register(item));
                self.insert(set, item.into(), Value::NONE).await.map(|()| Effect::Proceed)?
            }
            Instr::Extend { target, items } => {
                let (target, items) = (self.register(target), self.register(items));
                match target.tag() {
                    Tag::LIST => self.plainly([items], |cx, [items]| cx.extend(target, items)).await?,
                    Tag::DICT => {
                        let source = self.plainly([items], |cx, [mapping]| cx.as_dict(mapping)).await?;
                        self.keep(&[source]);
                        self.merge(target, source).await?;
                    }
                    _ => self.add_all(target, items).await?,
                }
                Effect::Proceed
            }
            Instr::MergeKeywords { target, items } => {
                let (target, mapping) = (self.register(target), self.register(items));
                self.plainly([mapping], |cx, [mapping]| cx.merge_keywords(target, mapping)).await?;
                Effect::Proceed
            }
            Instr::Unpack { src, ref targets, star } => {
                let mut source = self.register(src);
                if star.is_none() {
                    // One item too many is enough to tell.
                    source = self.take(source, targets.len() + 1).await?;
                }
                let unpack = |cx: &mut Heap, [source]: [Value; 1]| {
                    cx.unpack(source, targets.len(), star.map(usize::from))
                };
                let (items, marks) = (self.plainly([source], unpack).await?, self.read.get());
                targets
                    .iter()
                    .zip(items)
                    .for_each(|(&target, item)| self.vm().set(target, item.marked(marks)));
                Effect::Proceed
            }
            _ => return Err(Signal::needs_task()),
        })
    }

    async fn relate(&mut self, op: CompareOp, [left, right]: [Value; 2], is_declined: bool) -> Res<Value> {
        match op {
            CompareOp::In | CompareOp::NotIn => {
                Ok(Value::bool(self.contains(right, left).await? == (op == CompareOp::In)))
            }
            _ => self.compare_from(is_declined.into(), op, left, right).await,
        }
    }

    async fn read_attribute(&mut self, object: Value, name: Sym, scope: Scope<'_>) -> Res<Value> {
        let read = |cx: &mut Heap, []: [Value; 0]| {
            cx.find_attribute(object, name, scope.is_trusted()).and_then(|found| cx.bound(found))
        };
        self.perform([], read).await
    }

    async fn instantiate(&mut self, exception: Reg) -> Res<Value> {
        let exception = self.register(exception);
        let exception = self.plainly([exception], |cx, [exception]| cx.instantiate(exception)).await?;
        Ok(self.kept(exception))
    }

    async fn write_piece(&mut self, piece: &Piece, scope: Scope<'_>, out: &mut String) -> Res<()> {
        let [mut value] = self.operands([piece.value], scope);
        if piece.conversion != Conversion::None {
            let text = self.converted(value, piece.conversion).await?;
            value = self.finish_text(text).await?;
        }
        let spec = piece.spec.map(|spec| self.vm().operand(spec, scope));
        let spec = CompactString::new(spec.map_or(Ok(""), |spec| self.str(spec))?);
        self.format(value, &spec, out).await
    }

    /// A tuple of at most `count` items from the start of an iterable.
    async fn take(&mut self, iterable: Value, count: usize) -> Res<Value> {
        let (iterator, mut items) = (self.steppable(iterable).await?, Vec::with_capacity(count));
        self.keep(&[iterator]);
        while items.len() < count
            && let Some(item) = self.next(iterator).await?
        {
            items.push(self.kept(item));
        }
        self.new_tuple(items)
    }
}
