//! The loop in which scripts spend their time.

use super::{
    Interpreter,
    frame::{Frame, HEADER, Then, WINDOW},
    op::{Linked, Op, Source, Test},
    quick::{order, order_ints, real},
};
use crate::{
    builtins,
    bytecode::BinaryOp,
    engine::{
        ClassId, Res, Value,
        heap::{GeneratorState, Kind},
        value::Tag,
    },
    gate::call_builtin,
};

/// Why the loop stopped.
pub enum Stop {
    /// The instruction at `pc` needs the general implementation.
    Unusual,
    /// The slice is spent, or a collection is due.
    SafePoint,
}

#[inline(always)]
fn fetch(registers: &[Value; WINDOW], constants: &[Value], source: Source) -> Value {
    match registers.get(source as usize) {
        Some(value) => *value,
        None => constants[source as usize - WINDOW],
    }
}

#[inline(always)]
fn both_ints(a: Value, b: Value) -> bool {
    (a.meta | b.meta) as u8 == Tag::INT.0
}

#[inline(always)]
fn both_floats(a: Value, b: Value) -> bool {
    a.tag() == Tag::FLOAT && b.tag() == Tag::FLOAT
}

impl Interpreter {
    /// Runs linked ops until one needs more than the loop has. A native's signal leaves `pc` at its call.
    #[inline(never)]
    pub(super) fn run_fast(&mut self) -> Res<Stop> {
        let Self { heap, linked: Linked { ops, sources, caches, .. }, stack, frames, .. } = self;
        let (ops, stack, depth) = (&ops[..], &mut stack[..], heap.limits().call_depth);
        let (mut pc, mut base) = (self.pc as usize, self.base);

        // A value is written as two words, and a processor stalls if it is read back as one. Joining this
        // keeps the compiler from doing so.
        let apart = core::hint::black_box(0);

        let stop = 'frame: loop {
            let Some(registers) = stack.get_mut(base..).and_then(|above| above.first_chunk_mut::<WINDOW>())
            else {
                break Ok(Stop::Unusual);
            };
            macro_rules! r {
                ($register:expr) => {
                    registers[usize::from($register)]
                };
            }
            macro_rules! source {
                ($source:expr) => {
                    fetch(registers, &heap.library.constants, $source)
                };
            }
            macro_rules! unusual {
                () => {{
                    core::hint::cold_path();
                    break 'frame Ok(Stop::Unusual);
                }};
            }
            macro_rules! usually {
                ($option:expr) => {
                    match $option {
                        Some(value) => value,
                        None => unusual!(),
                    }
                };
            }
            macro_rules! stop_if {
                ($due:expr) => {
                    if $due {
                        core::hint::cold_path();
                        break 'frame Ok(Stop::SafePoint);
                    }
                };
            }

            loop {
                macro_rules! jump {
                    ($target:expr) => {{
                        let (from, to) = (pc, $target as usize);
                        pc = to;
                        stop_if!(to <= from && heap.meter.spend((from - to) as u32 + 1));
                        continue;
                    }};
                }
                // Ends an op that may have allocated.
                macro_rules! allocated {
                    () => {{
                        pc += 1;
                        stop_if!(heap.meter.wants_collection());
                        continue;
                    }};
                }
                macro_rules! arithmetic {
                    ($dst:expr, $a:expr, $b:expr, $op:ident, $checked:ident, $sign:tt) => {{
                        let (a, b) = (r!($a), r!($b));
                        if both_ints(a, b) {
                            r!($dst) = Value { meta: a.meta | b.meta, bits: usually!(a.as_int().$checked(b.as_int())) as u64 };
                        } else if both_floats(a, b) {
                            r!($dst) = Value { meta: a.meta | b.meta, bits: (a.as_float() $sign b.as_float()).to_bits() };
                        } else {
                            r!($dst) = usually!(heap.quick_binary(BinaryOp::$op, a, b).present());
                            allocated!();
                        }
                    }};
                }
                macro_rules! with_int {
                    ($dst:expr, $a:expr, |$number:ident| $result:expr, $otherwise:expr) => {{
                        let a = r!($a);
                        r!($dst) = if a.tag() == Tag::INT {
                            let $number = a.as_int();
                            Value { meta: a.meta, bits: $result as u64 }
                        } else {
                            usually!($otherwise(a))
                        };
                    }};
                }
                macro_rules! jump_by_int {
                    ($a:expr, $b:expr, $outcomes:expr, $target:expr, |$number:ident| $holds:expr) => {{
                        let a = r!($a);
                        let $number = a.as_int();
                        let holds = match a.tag() {
                            Tag::INT => $holds,
                            _ => {
                                usually!(heap.quick_test(Test::Order($outcomes), a, Value::int($b.into())))
                                    .bits
                                    != 0
                            }
                        };
                        if holds {
                            jump!($target);
                        }
                    }};
                }
                macro_rules! call_function {
                    ($dst:expr, $callee:expr, $first:expr, $count:expr $(, $finish:expr)?) => {
                        // Compared whole, so that a function that labelled data chose is unusual.
                        if $callee.meta == u64::from(Tag::FUNCTION.0) {
                            let function = &heap.functions[$callee.slot()];
                            if $count != function.door.arity as usize {
                                usually!(function.fill_defaults($count, &mut registers[$first..]));
                            }
                            if frames.len() > depth || base + $first + WINDOW > stack.len() {
                                unusual!();
                            }
                            frames.push(Frame { pc: pc as u32, base: base as u32, dst: $dst, then: Then::Value });
                            (pc, base) = (function.door.entry as usize, base + $first);
                            $($finish;)?
                            stop_if!(heap.meter.spend(function.door.cost));
                            continue 'frame;
                        }
                    };
                }
                macro_rules! call_native {
                    ($dst:expr, $callee:expr, $native:expr, $first:expr, $count:expr) => {{
                        heap.begin($callee);
                        match call_builtin(heap, $native, &registers[$first..$first + $count], &[]) {
                            Ok(result) => r!($dst) = result.marked(apart),
                            Err(signal) => break 'frame Err(signal),
                        }
                        heap.close_inquiry();
                        allocated!();
                    }};
                }
                macro_rules! leave {
                    ($value:expr) => {{
                        let (mut value, frame) = ($value, *usually!(frames.last()));
                        if frame.then != Then::Value {
                            value = usually!(
                                (frame.then == Then::Instance && value.marks() == 0).then(|| stack[base - 2])
                            );
                        }
                        frames.pop();
                        (pc, base) = (frame.pc as usize + 1, frame.base as usize);
                        stack[base + usize::from(frame.dst)] = value;
                        continue 'frame;
                    }};
                }
                let never = |_: Value| None::<Value>;

                match ops[pc] {
                    Op::General => break 'frame Ok(Stop::Unusual),
                    Op::Move { dst, src } => r!(dst) = r!(src).marked(apart),
                    Op::MoveTwo { dst, src, next_dst, next_src } => {
                        r!(dst) = r!(src).marked(apart);
                        r!(next_dst) = r!(next_src).marked(apart);
                        pc += 1;
                    }
                    Op::LoadTwoGlobals { dst, slot, next_dst, next_slot } => {
                        r!(dst) = usually!(heap.library.globals[slot as usize].present());
                        pc += 1;
                        r!(next_dst) = usually!(heap.library.globals[next_slot as usize].present());
                    }
                    Op::Load { dst, tag, bits } => r!(dst) = Value::new(tag, bits),
                    Op::CheckBound { reg } => _ = usually!(r!(reg).present()),
                    Op::LoadGlobal { dst, slot } => {
                        r!(dst) = usually!(heap.library.globals[slot as usize].present())
                    }
                    Op::StoreGlobal { src, slot } => {
                        heap.library.globals[slot as usize] = r!(src).marked(apart)
                    }
                    Op::LoadCapture { dst, index } => {
                        stack[base + usize::from(dst)] =
                            heap.functions[stack[base - 1].slot()].captures[usize::from(index)];
                        pc += 1;
                        continue 'frame;
                    }
                    Op::LoadCell { dst, cell } => r!(dst) = usually!(heap.cells[r!(cell).slot()].present()),
                    Op::StoreCell { cell, src } => heap.cells[r!(cell).slot()] = r!(src).marked(apart),
                    Op::Join { dst, src } => {
                        let value = r!(src);
                        r!(dst).meta |=
                            if value.tag() <= Tag::STR { value.marks() } else { heap.surface(value) };
                    }
                    Op::Truth { dst, src, negate } => {
                        let value = r!(src);
                        let marks = if value.tag() <= Tag::STR { value.marks() } else { heap.surface(value) };
                        r!(dst) = Value::bool(usually!(heap.quick_truth(value)) != negate).marked(marks);
                    }
                    Op::Negate { dst, src } => {
                        with_int!(dst, src, |a| usually!(a.checked_neg()), |a: Value| {
                            (a.tag() == Tag::FLOAT).then(|| Value::float(-a.as_float()).marked(a.marks()))
                        })
                    }

                    Op::Add { dst, a, b } => arithmetic!(dst, a, b, Add, checked_add, +),
                    Op::Sub { dst, a, b } => arithmetic!(dst, a, b, Sub, checked_sub, -),
                    Op::Mul { dst, a, b } => arithmetic!(dst, a, b, Mul, checked_mul, *),
                    Op::Div { dst, a, b } => {
                        let (a, b) = (r!(a), r!(b));
                        let divisor = usually!(real(b).filter(|&divisor| divisor != 0.0));
                        r!(dst) = Value::float(usually!(real(a)) / divisor).marked(a.marks() | b.marks());
                    }
                    Op::AddInt { dst, a, b } => {
                        with_int!(dst, a, |a| usually!(a.checked_add(b)), |a| heap
                            .quick_binary(BinaryOp::Add, a, Value::int(b))
                            .present());
                    }
                    Op::MulInt { dst, a, b } => {
                        with_int!(dst, a, |a| usually!(a.checked_mul(b)), |a| heap
                            .quick_binary(BinaryOp::Mul, a, Value::int(b))
                            .present());
                    }
                    Op::MulFloat { dst, a, b } => {
                        r!(dst) = Value::float(usually!(real(r!(a))) * b).marked(r!(a).marks())
                    }
                    Op::FloorDivInt { dst, a, b } => {
                        with_int!(dst, a, |a| usually!(a.checked_div_euclid(b)), never)
                    }
                    Op::ModInt { dst, a, b } => {
                        with_int!(dst, a, |a| usually!(a.checked_rem_euclid(b)), never)
                    }
                    Op::ShiftRight { dst, a, b } => with_int!(dst, a, |a| a.wrapping_shr(b.into()), never),
                    Op::Mask { dst, a, b } => with_int!(dst, a, |a| a & b, never),
                    Op::Binary { op, dst, a, b } => {
                        let (a, b) = (source!(a), source!(b));
                        r!(dst) = usually!(heap.quick_binary(op, a, b).present());
                        allocated!();
                    }
                    Op::Compare { test, dst, a, b } => {
                        r!(dst) = usually!(heap.quick_test(test, source!(a), source!(b)))
                    }

                    Op::Jump { target } => jump!(target),
                    Op::JumpIf { test, when, target } => {
                        if usually!(heap.quick_truth(r!(test))) == when {
                            jump!(target);
                        }
                    }
                    Op::JumpOrder { outcomes, a, b, target } => {
                        let (a, b) = (r!(a), r!(b));
                        let holds = match both_ints(a, b) {
                            true => order_ints(a.as_int(), b.as_int()) & outcomes != 0,
                            false if both_floats(a, b) => order(a.as_float(), b.as_float()) & outcomes != 0,
                            false => usually!(heap.quick_test(Test::Order(outcomes), a, b)).bits != 0,
                        };
                        if holds {
                            jump!(target);
                        }
                    }
                    Op::JumpBelow { outcomes, a, b, past, when, target } => {
                        jump_by_int!(a, b, outcomes, target, |a| (a < i64::from(b) + i64::from(past))
                            == when);
                    }
                    Op::JumpEqual { outcomes, a, b, when, target } => {
                        jump_by_int!(a, b, outcomes, target, |a| (a == i64::from(b)) == when)
                    }
                    Op::JumpOrderFloat { outcomes, a, b, target } => {
                        if order(usually!(real(r!(a))), b) & outcomes != 0 {
                            jump!(target);
                        }
                    }
                    Op::JumpNone { a, when, target } => {
                        if (r!(a).tag() == Tag::NONE) == when {
                            jump!(target);
                        }
                    }
                    Op::JumpTest { test, a, b, target } => {
                        if usually!(heap.quick_test(test, source!(a), source!(b))).bits != 0 {
                            jump!(target);
                        }
                    }

                    Op::StartLoop { state, src } => {
                        let iterable = r!(src);
                        (r!(state), r!(state.wrapping_add(1))) = match iterable.tag() {
                            Tag::LIST | Tag::TUPLE => (iterable, Value::int(0)),
                            Tag::OTHER => match heap.others[iterable.slot()].kind {
                                Kind::Range(range) if range.step == 1 => {
                                    (Value::int(range.stop).marked(iterable.marks()), Value::int(range.start))
                                }
                                Kind::Iter(_) => (iterable, Value::NONE),
                                _ => unusual!(),
                            },
                            _ => unusual!(),
                        };
                    }
                    Op::NextItem { dst, state, top, body } | Op::NextPair { dst, state, top, body, .. } => {
                        let (iterable, position) = (r!(state), &mut r!(state.wrapping_add(1)).bits);
                        let item = match iterable.tag() {
                            Tag::INT => ((*position as i64) < iterable.as_int())
                                .then_some(Value { meta: iterable.meta, bits: *position }),
                            Tag::LIST | Tag::TUPLE => {
                                let sequence = &heap.sequences[iterable.slot()];
                                sequence
                                    .items
                                    .get(*position as usize)
                                    .map(|item| item.marked(iterable.marks() | sequence.shape))
                            }
                            Tag::OTHER => {
                                stop_if!(heap.meter.wants_collection());
                                if let Op::NextPair { first, second, .. } = ops[pc]
                                    && let Some(pair) = heap.quick_pair(iterable)
                                {
                                    (r!(first), r!(second)) = pair;
                                    jump!(body + 1);
                                }
                                if let Some(item) = heap.quick_advance(iterable).present() {
                                    r!(dst) = item;
                                    jump!(body);
                                }
                                heap.begin(Value::NONE);
                                match heap.advance(iterable) {
                                    Ok(Some(item)) => {
                                        r!(dst) = item;
                                        jump!(body);
                                    }
                                    Ok(None) => None,
                                    Err(signal) => break 'frame Err(signal),
                                }
                            }
                            _ => {
                                let (generator, inner) =
                                    (&heap.generators[iterable.slot()], base + usize::from(top) + HEADER);
                                let Op::Yield { dst: sent, .. } = ops[generator.pc as usize] else {
                                    unusual!()
                                };
                                if generator.state != GeneratorState::Suspended
                                    || frames.len() > depth
                                    || inner + WINDOW > stack.len()
                                {
                                    unusual!();
                                }
                                frames.push(Frame {
                                    pc: pc as u32,
                                    base: base as u32,
                                    dst,
                                    then: Then::Loop,
                                });
                                (pc, base) = (heap.thaw(iterable, stack, inner) as usize + 1, inner);
                                stack[base + usize::from(sent)] = Value::NONE;
                                continue 'frame;
                            }
                        };
                        if let Some(item) = item {
                            *position = position.wrapping_add(1);
                            r!(dst) = item;
                            jump!(body);
                        }
                    }
                    Op::Yield { src, .. } => {
                        let (value, frame) =
                            (r!(src), usually!(frames.pop_if(|frame| frame.then == Then::Loop)));
                        let generator = heap.freeze(stack, base, pc as u32);
                        base = frame.base as usize;
                        stack[base + usize::from(frame.dst)] = value.marked(generator.marks());
                        if let Op::NextItem { body, .. } | Op::NextPair { body, .. } = ops[frame.pc as usize]
                        {
                            pc = body as usize;
                        }
                        stop_if!(heap.meter.spend(frame.pc.abs_diff(pc as u32) + 1));
                        continue 'frame;
                    }

                    Op::BuildSequence { dst, tag, count, first } => {
                        let (slot, sequence) = heap.sequences.claim();
                        let items = sources[first as usize..][..count as usize].iter();
                        heap.meter.used += sequence.fill(
                            items.map(|&item| fetch(registers, &heap.library.constants, item).marked(apart)),
                        );
                        r!(dst) = Value::new(tag, slot);
                        allocated!();
                    }
                    Op::BuildDict { dst, count, first } => {
                        let constants = core::mem::take(&mut heap.library.constants);
                        let pairs = sources[first as usize..][..count as usize].chunks_exact(2);
                        let dict = heap.quick_dict(pairs.map(|pair| {
                            (fetch(registers, &constants, pair[0]), fetch(registers, &constants, pair[1]))
                        }));
                        heap.library.constants = constants;
                        r!(dst) = usually!(dict);
                        allocated!();
                    }
                    Op::Append { target, item } => {
                        let list = usually!(
                            (r!(target).tag() == Tag::LIST).then(|| &mut heap.sequences[r!(target).slot()])
                        );
                        if list.items.len() == list.items.capacity() {
                            unusual!();
                        }
                        list.items.push(r!(item).marked(apart));
                        list.shape |= r!(target).marks();
                    }
                    Op::Unpack { src, count, first } => {
                        let value = r!(src);
                        let sequence = usually!(
                            matches!(value.tag(), Tag::LIST | Tag::TUPLE)
                                .then(|| &heap.sequences[value.slot()])
                        );
                        if sequence.items.len() != count as usize {
                            unusual!();
                        }
                        for (&target, item) in sources[first as usize..].iter().zip(&sequence.items) {
                            r!(target as u8) = item.marked(value.marks() | sequence.shape);
                        }
                    }
                    Op::GetItem { dst, object, key } => {
                        let key = source!(key);
                        r!(dst) = usually!(heap.quick_get_item(r!(object), key));
                    }
                    Op::GetField { dst, object, ref hint, key, hash } => {
                        let (object, key) = (r!(object), Value::new(Tag::STR, key.into()));
                        r!(dst) = match object.tag() {
                            Tag::DICT => {
                                let table = &heap.tables[object.slot()];
                                usually!(table.field(heap, key, hash, hint))
                                    .marked(object.marks() | table.shape)
                            }
                            _ => usually!(heap.quick_get_item(object, key)),
                        };
                    }
                    Op::SetItem { object, value, key } => {
                        let key = source!(key);
                        usually!(heap.quick_set_item(r!(object), key, r!(value).marked(apart)));
                    }
                    Op::GetAttr { dst, object, name, ref hint } => {
                        r!(dst) = usually!(heap.quick_get_attribute(r!(object), name, hint))
                    }
                    Op::SetAttr { object, value, name, ref hint } => {
                        usually!(heap.quick_set_attribute(r!(object), name, r!(value).marked(apart), hint))
                    }

                    Op::LoadMethod { base, object, name, cache } => {
                        (r!(base), r!(base.wrapping_add(1))) =
                            usually!(heap.quick_method(r!(object), name, &mut caches[cache as usize]));
                    }
                    Op::Call { dst, base: place, count, cache } => {
                        let (callee, first, count) = (r!(place), usize::from(place) + 1, usize::from(count));
                        call_function!(dst, callee, first, count);
                        let native = match callee.tag() {
                            Tag::NATIVE => callee.slot(),
                            Tag::CLASS => match ClassId(callee.bits as u32).builtin() {
                                Some(ty) => usually!(builtins::constructor(ty)),
                                None => {
                                    let (above, cache) =
                                        (&mut stack[base + first..], &mut caches[cache as usize]);
                                    let door = usually!(
                                        (frames.len() <= depth)
                                            .then(|| heap.quick_construct(callee, count, above, cache))
                                            .flatten()
                                    );
                                    frames.push(Frame {
                                        pc: pc as u32,
                                        base: base as u32,
                                        dst,
                                        then: Then::Instance,
                                    });
                                    (pc, base) = (door.entry as usize, base + first + 2);
                                    stop_if!(heap.meter.spend(door.cost) || heap.meter.wants_collection());
                                    continue 'frame;
                                }
                            },
                            _ => unusual!(),
                        };
                        call_native!(dst, callee, native, first, count);
                    }
                    Op::CallMethod { dst, base: place, count } => {
                        let (callee, mut first, mut count) =
                            (r!(place), usize::from(place) + 1, usize::from(count) + 1);
                        if r!(first as u8).is_unset() {
                            (first, count) = (first + 1, count - 1);
                        }
                        if callee.tag() == Tag::NATIVE {
                            call_native!(dst, callee, callee.slot(), first, count);
                        }
                        call_function!(dst, callee, first, count, stack[base - 1] = callee);
                        unusual!();
                    }
                    Op::Return { src } => leave!(r!(src).marked(apart)),
                    Op::ReturnConstant { tag, bits } => leave!(Value::new(tag, bits)),
                }
                pc += 1;
            }
        };
        (self.pc, self.base) = (pc as u32, base);
        stop
    }
}
