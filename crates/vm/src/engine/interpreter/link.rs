//! Turning a routine's instructions into ops, on its first call.

use core::cell::Cell;

use super::{
    Interpreter,
    op::{EQUAL, GREATER, LESS, Linked, MethodCache, Op, Sink, Source, Test, UNORDERED},
};
use crate::{
    bytecode::{BinaryOp, CodeKind, CompareOp, Instr, Operand, Reg, UnaryOp},
    engine::{
        Heap, Res, Value,
        heap::{EntryPoint, Routine, UNLINKED},
        value::Tag,
    },
};

/// The bytes that one linked instruction counts as.
const OP_SIZE: usize = 32;

impl Interpreter {
    /// A routine, linked.
    #[inline(always)]
    pub(super) fn link(&mut self, number: u32) -> Res<Routine> {
        let routine = self.heap.library.routines[number as usize];
        if routine.entry_point.pc != UNLINKED {
            return Ok(routine);
        }
        self.heap.reserve(self.heap.library.code(number).instructions.len() * OP_SIZE)?;
        Ok(self.link_regardless(number))
    }

    /// Links a routine that is not linked, whatever the memory limit says.
    pub(super) fn link_regardless(&mut self, number: u32) -> Routine {
        let mut routine = self.heap.library.routines[number as usize];
        let unit = &self.heap.library.units[routine.unit as usize];
        let program = unit.program.clone();
        let code = &program.functions[(number - unit.routines) as usize];
        let size = code.instructions.len() * OP_SIZE;
        self.heap.meter.used += size;
        self.heap.meter.permanent += size;

        let signature = &code.signature;
        let is_simple = !signature.star_args
            && !signature.star_keywords
            && signature.names.len() == usize::from(signature.positional);
        let arity =
            if is_simple && code.kind == CodeKind::Function { signature.positional.into() } else { u32::MAX };
        routine.entry_point =
            EntryPoint { pc: self.linked.ops.len() as u32, cost: code.instructions.len() as u32, arity };
        self.linked.ops.reserve(code.instructions.len());
        let mut linker = Linker { heap: &mut self.heap, linked: &mut self.linked, routine };
        for instruction in &code.instructions {
            let op = linker.translate(instruction);
            linker.linked.ops.push(op);
        }
        fuse(&mut self.linked, routine.entry_point.pc as usize);
        self.linked.owners.resize(self.linked.ops.len(), number);
        self.heap.library.routines[number as usize] = routine;
        routine
    }
}

struct Linker<'a> {
    heap: &'a mut Heap,
    linked: &'a mut Linked,
    routine: Routine,
}

impl Linker<'_> {
    fn source(&self, operand: Operand) -> Source {
        match operand {
            Operand::Reg(register) => register.into(),
            Operand::Const(number) => {
                256 + self.heap.library.units[self.routine.unit as usize].constants as u32 + number
            }
        }
    }

    /// The value of a constant operand, and the unset value for a register.
    fn constant(&self, operand: Operand) -> Value {
        (self.source(operand) as usize)
            .checked_sub(256)
            .map_or(Value::UNSET, |number| self.heap.library.constants[number])
    }

    /// The count and the first position of some new sources.
    fn sources(&mut self, operands: impl ExactSizeIterator<Item = Operand>) -> (u32, u32) {
        let span = (operands.len() as u32, self.linked.sources.len() as u32);
        for operand in operands {
            self.linked.sources.push(self.source(operand));
        }
        span
    }

    fn is_record(&self, items: &[Operand]) -> bool {
        let mut hashes = alloc::collections::BTreeSet::new();
        let mut keys = items.iter().step_by(2).map(|&key| self.constant(key));
        keys.all(|key| key.tag() == Tag::STR && hashes.insert(self.heap.str_hash(key.slot())))
    }

    fn cache(&mut self) -> u32 {
        self.linked.caches.push(MethodCache::default());
        self.linked.caches.len() as u32 - 1
    }

    fn translate(&mut self, instruction: &Instr) -> Op {
        let (entry, unit) =
            (self.routine.entry_point.pc, &self.heap.library.units[self.routine.unit as usize]);
        let (module, symbol) = (unit.module, |name: u32| unit.symbols[name as usize]);
        match *instruction {
            Instr::Move { dst, src: Operand::Reg(src) } => Op::Move { dst, src },
            Instr::Move { dst, src } => {
                Op::Load { dst, tag: self.constant(src).tag(), bits: self.constant(src).bits }
            }
            Instr::Unbind { reg } => Op::Load { dst: reg, tag: Tag::UNSET, bits: 0 },
            Instr::CheckBound { reg, .. } => Op::CheckBound { reg },
            Instr::LoadGlobal { dst, name } => Op::LoadGlobal {
                dst,
                slot: {
                    let name = symbol(name);
                    self.heap.variable(module, name).slot
                },
            },
            Instr::StoreGlobal { name, src } => Op::StoreGlobal {
                src,
                slot: {
                    let name = symbol(name);
                    self.heap.variable(module, name).slot
                },
            },
            Instr::LoadCapture { dst, index } => Op::LoadCapture { dst, index },
            Instr::LoadCell { dst, cell, .. } => Op::LoadCell { dst, cell },
            Instr::StoreCell { cell, src } => Op::StoreCell { cell, src },
            Instr::Join { dst, src } => Op::Join { dst, src, more: 0 },
            Instr::MakeCell { reg } => Op::MakeCell { reg },
            Instr::Unary { op: op @ (UnaryOp::Not | UnaryOp::Truth), dst, src } => {
                Op::Truth { dst, src, negate: op == UnaryOp::Not }
            }
            Instr::Unary { op: UnaryOp::Neg, dst, src } => Op::Negate { dst, src },
            Instr::Binary { op, dst, left, right, .. } => self.binary(op, dst, left, right),
            Instr::Compare { op, dst, left, right } => {
                let (a, b) = (self.source(left), self.source(right));
                match test(op, true) {
                    Test::Order(outcomes) => Op::Order { outcomes, dst, a, b },
                    test => Op::Compare { test, dst, a, b },
                }
            }
            Instr::Jump { target } => Op::Jump { target: entry + target },
            Instr::JumpIf { test, when, target } => Op::JumpIf { test, when, target: entry + target },
            Instr::JumpCompare { op, left, right, when, target } => {
                self.branch(test(op, when), left, right, entry + target)
            }
            Instr::JumpIfUnbound { reg, target } => {
                Op::JumpTag { a: reg, tag: Tag::UNSET, when: true, target: entry + target }
            }
            Instr::JumpIfPlain { reg, is_dict, target } => {
                let tag = if is_dict { Tag::DICT } else { Tag::TUPLE };
                Op::JumpTag { a: reg, tag, when: true, target: entry + target }
            }
            Instr::StartLoop { state, src } => Op::StartLoop { state, src },
            Instr::NextItem { dst, state, body } => Op::NextItem {
                dst,
                state,
                top: self.routine.registers as u8,
                sink: Sink::None,
                body: entry + body,
            },
            Instr::BuildList { dst, ref items } | Instr::BuildTuple { dst, ref items } => {
                let (count, first) = self.sources(items.iter().copied());
                Op::BuildSequence {
                    dst,
                    tag: if matches!(instruction, Instr::BuildList { .. }) { Tag::LIST } else { Tag::TUPLE },
                    count,
                    first,
                }
            }
            Instr::BuildDict { dst, ref items } => {
                let (count, first) = self.sources(items.iter().copied());
                Op::BuildDict { dst, is_record: self.is_record(items), count, first }
            }
            Instr::Unpack { src, ref targets, star: None } => {
                let (count, first) = self.sources(targets.iter().copied().map(Operand::Reg));
                Op::Unpack { src, count, first }
            }
            Instr::Append { target, item } => Op::Append { target, item },
            Instr::GetItem { dst, object, key } => match self.constant(key) {
                text if text.tag() == Tag::STR => Op::GetField {
                    dst,
                    object,
                    hint: Cell::new(0),
                    key: text.bits as u32,
                    hash: self.heap.str_hash(text.slot()),
                },
                _ => Op::GetItem { dst, object, key: self.source(key) },
            },
            Instr::SetItem { object, key, value } => Op::SetItem { object, value, key: self.source(key) },
            Instr::GetAttr { dst, object, name } => {
                Op::GetAttr { dst, object, name: symbol(name), hint: Cell::new(0) }
            }
            Instr::SetAttr { object, name, value } if !self.heap.name(symbol(name)).starts_with("__") => {
                Op::SetAttr { object, value, name: symbol(name), hint: Cell::new(0) }
            }
            Instr::LoadMethod { base, object, name } => {
                Op::LoadMethod { base, object, name: symbol(name), cache: self.cache() }
            }
            Instr::Call { dst, base, count, method, ref keywords } if keywords.is_empty() => match method {
                true => Op::CallMethod { dst, base, count, cache: self.cache() },
                false => Op::Call { dst, base, count, cache: self.cache() },
            },
            Instr::Call { dst, base, count, method, ref keywords } => {
                let (named, names) = (keywords.len() as u8, self.linked.sources.len() as u32);
                self.linked.sources.extend(keywords.iter().map(|&name| symbol(name).0));
                Op::CallByName { dst, base, count, method, named, names, cache: self.cache() }
            }
            Instr::GetSlice { dst, object, start, stop } => {
                Op::GetSlice { dst, object, start: self.source(start), stop: self.source(stop) }
            }
            Instr::Return { src: Operand::Reg(src) } => Op::Return { src },
            Instr::Return { src } => {
                Op::ReturnConstant { tag: self.constant(src).tag(), bits: self.constant(src).bits }
            }
            Instr::Yield { dst, src } => Op::Yield { dst, src },
            Instr::Delegate { dst, source } => Op::Delegate { dst, source },
            _ => Op::General,
        }
    }

    /// An op deals only with numbers, so it may swap the operands of a sum or a product.
    fn binary(&self, op: BinaryOp, dst: Reg, left: Operand, right: Operand) -> Op {
        let general = Op::Binary { op, dst, a: self.source(left), b: self.source(right) };
        let (a, constant) = match (op, left, right) {
            (BinaryOp::Add, Operand::Reg(a), Operand::Reg(b)) => return Op::Add { dst, a, b },
            (BinaryOp::Sub, Operand::Reg(a), Operand::Reg(b)) => return Op::Sub { dst, a, b },
            (BinaryOp::Mul, Operand::Reg(a), Operand::Reg(b)) => return Op::Mul { dst, a, b },
            (BinaryOp::Div, Operand::Reg(a), Operand::Reg(b)) => return Op::Div { dst, a, b },
            (_, Operand::Reg(a), other) | (BinaryOp::Add | BinaryOp::Mul, other, Operand::Reg(a)) => {
                (a, self.constant(other))
            }
            _ => return general,
        };
        let b = constant.as_int();
        let is_power = b > 0 && b.count_ones() == 1;
        match (op, constant.tag()) {
            (BinaryOp::Mul, Tag::FLOAT) => Op::MulFloat { dst, a, b: constant.as_float() },
            (BinaryOp::Add, Tag::INT) => Op::AddInt { dst, a, b },
            (BinaryOp::Sub, Tag::INT) if b > 0 => Op::AddInt { dst, a, b: -b },
            (BinaryOp::Mul, Tag::INT) => Op::MulInt { dst, a, b },
            (BinaryOp::FloorDiv, Tag::INT) if is_power => Op::ShiftRight { dst, a, b: b.ilog2() as u8 },
            (BinaryOp::FloorDiv, Tag::INT) if b > 0 => Op::FloorDivInt { dst, a, b },
            (BinaryOp::Mod, Tag::INT) if is_power => Op::Mask { dst, a, b: b - 1 },
            (BinaryOp::Mod, Tag::INT) if b > 0 => Op::ModInt { dst, a, b },
            (BinaryOp::Shr, Tag::INT) if b >= 0 => Op::ShiftRight { dst, a, b: b.min(63) as u8 },
            (BinaryOp::And, Tag::INT) => Op::Mask { dst, a, b },
            _ => general,
        }
    }

    fn branch(&self, test: Test, left: Operand, right: Operand, target: u32) -> Op {
        let constant = self.constant(right);
        match (test, left, right, constant.tag()) {
            (Test::Order(outcomes), Operand::Reg(a), Operand::Reg(b), _) => {
                Op::JumpOrder { outcomes, a, b, target }
            }
            (Test::Order(outcomes), Operand::Reg(a), _, Tag::INT)
                if constant.as_int() == i64::from(constant.as_int() as i32) =>
            {
                let (b, [less, equal, greater]) =
                    (constant.as_int() as i32, [LESS, EQUAL, GREATER].map(|outcome| outcomes & outcome != 0));
                match less == greater {
                    true => Op::JumpEqual { outcomes, a, b, when: equal, target },
                    false => Op::JumpBelow { outcomes, a, b, past: less == equal, when: less, target },
                }
            }
            (Test::Order(outcomes), Operand::Reg(a), _, Tag::FLOAT) => {
                Op::JumpOrderFloat { outcomes, a, b: constant.as_float(), target }
            }
            (Test::Identity(when), Operand::Reg(a), _, Tag::NONE) => {
                Op::JumpTag { a, tag: Tag::NONE, when, target }
            }
            _ => Op::JumpTest { test, a: self.source(left), b: self.source(right), target },
        }
    }
}

/// Has some ops do the work of their successors too. Those stay, for jumps and for the unusual cases.
fn fuse(Linked { ops, sources, .. }: &mut Linked, entry: usize) {
    for pc in (entry..ops.len() - 1).rev() {
        if let [Op::Join { src, more, .. }, Op::Join { src: next, more: further, .. }, ..] = &mut ops[pc..]
            && src == next
        {
            *more = further.saturating_add(1);
        }
    }
    for pc in entry..ops.len() - 1 {
        ops[pc] = match (&ops[pc], &ops[pc + 1]) {
            (&Op::Move { dst, src }, &Op::Move { dst: next_dst, src: next_src }) => {
                Op::MoveTwo { dst, src, next_dst, next_src }
            }
            (&Op::LoadGlobal { dst, slot }, &Op::LoadGlobal { dst: next_dst, slot: next_slot }) => {
                Op::LoadTwoGlobals { dst, slot, next_dst, next_slot }
            }
            (&Op::LoadGlobal { dst, slot }, &Op::LoadMethod { base, object, name, cache })
                if object == dst =>
            {
                Op::LoadGlobalMethod { dst, slot, base, name, cache }
            }
            (&Op::LoadGlobal { dst, slot }, &Op::GetField { object, .. }) if object == dst => {
                Op::LoadGlobalField { dst, slot }
            }
            (&Op::NextItem { dst, state, top, body, .. }, _)
                if let Some(sink) = sink(ops, pc, dst, state, body) =>
            {
                Op::NextItem { dst, state, top, sink, body }
            }
            // The pair is in a temporary if it lies above the loop's state, and then nothing else reads it.
            (&Op::NextItem { dst, state, top, body, .. }, _) if dst > state => match ops[body as usize] {
                Op::Unpack { src, count: 2, first } if src == dst => {
                    let [first, second] = [first, first + 1].map(|target| sources[target as usize] as Reg);
                    Op::NextPair { dst, state, top, first, second, body }
                }
                _ => continue,
            },
            _ => continue,
        };
    }
}

/// The sink of the loop whose `NextItem` is at `pc`, if it has one.
fn sink(ops: &[Op], pc: usize, item: Reg, state: Reg, body: u32) -> Option<Sink> {
    let [Op::Join { dst: decisions, src, .. }, ref rest @ ..] = *ops.get(body as usize..pc)? else {
        return None;
    };
    (src == state).then_some(())?;
    match *rest {
        [Op::Append { target: list, item: own }] if own == item => Some(Sink::List { decisions, list }),
        [Op::Add { dst: total, a, b }] if a == total && b == item && total != item => {
            Some(Sink::Total { decisions, total })
        }
        [
            Op::Truth { dst, src, negate: false },
            Op::Join { dst: joined, src: truth, .. },
            Op::JumpIf { test, when, target },
            ..,
        ] if (src, joined, truth, test, target) == (item, decisions, dst, dst, pc as u32) => {
            Some(Sink::While { decisions, truth: when })
        }
        _ => None,
    }
}

/// The test that holds when the truth of `op` is `when`.
fn test(op: CompareOp, when: bool) -> Test {
    let outcomes = match op {
        CompareOp::Is | CompareOp::IsNot => return Test::Identity((op == CompareOp::Is) == when),
        CompareOp::In | CompareOp::NotIn => return Test::Membership((op == CompareOp::In) == when),
        CompareOp::Eq => EQUAL,
        CompareOp::Ne => LESS | GREATER | UNORDERED,
        CompareOp::Lt => LESS,
        CompareOp::Le => LESS | EQUAL,
        CompareOp::Gt => GREATER,
        CompareOp::Ge => GREATER | EQUAL,
    };
    Test::Order(if when { outcomes } else { !outcomes & 15 })
}
