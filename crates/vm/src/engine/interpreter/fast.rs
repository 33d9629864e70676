//! The loop in which scripts spend their time.
//!
//! Its speed depends on the compiler keeping the position and the frame in machine registers. So an arm holds
//! no loop and few values: anything larger is a function that is never inlined.

use super::{
    Interpreter,
    frame::{Frame, Then, WINDOW},
    op::{Linked, Op, Test},
    quick::{Advanced, builtin_method_key, fetch, order, order_ints, real},
};
use crate::{
    bytecode::BinaryOp,
    engine::{ClassId, Res, Value, value::Tag},
};

/// Why the loop stopped.
enum Stop {
    /// The instruction at `pc` needs the general implementation.
    Unusual,
    /// The slice is spent, or a collection is due.
    SafePoint,
    /// The adaptor that the instruction at `pc` has stepped wants something.
    Waiting,
}

#[inline(always)]
fn both_ints(a: Value, b: Value) -> bool {
    (a.meta | b.meta).get() as u8 == Tag::INT.0
}

#[inline(always)]
fn both_floats(a: Value, b: Value) -> bool {
    a.tag() == Tag::FLOAT && b.tag() == Tag::FLOAT
}

#[inline(always)]
fn window(stack: &mut [Value], base: usize) -> Option<&mut [Value; WINDOW]> {
    stack.get_mut(base..)?.first_chunk_mut()
}

impl Interpreter {
    /// Runs instructions until one signals, a safe point is due, or a task or the machine has to go on.
    #[inline(never)]
    pub(super) fn run_fast(&mut self) -> Res<()> {
        loop {
            match self.run_ops()? {
                Stop::SafePoint => return Ok(()),
                Stop::Unusual => self.run_unusual()?,
                Stop::Waiting => self.serve()?,
            }
            if self.is_interrupted() {
                return Ok(());
            }
        }
    }

    /// Runs linked ops until one needs more than the loop has. A signal leaves `pc` at its op.
    #[inline(always)]
    fn run_ops(&mut self) -> Res<Stop> {
        // A value is written as two words, and a processor stalls if it is read back as one. Joining this
        // keeps the compiler from doing so.
        let apart = core::hint::black_box(0);

        'frame: loop {
            let Self { heap, linked: Linked { ops, sources, caches, .. }, stack, frames, pc, base, .. } =
                self;
            let room = stack.len();
            let Some(mut registers) = window(stack, *base) else { return Ok(Stop::Unusual) };
            // The ops after the running one.
            let mut code = ops[*pc as usize..].iter();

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
            macro_rules! here {
                () => {
                    (ops.len() - code.len() - 1) as u32
                };
            }
            macro_rules! stop {
                ($outcome:expr) => {{
                    core::hint::cold_path();
                    *pc = here!();
                    return $outcome;
                }};
            }
            macro_rules! usually {
                ($option:expr) => {
                    match $option {
                        Some(value) => value,
                        None => stop!(Ok(Stop::Unusual)),
                    }
                };
            }
            macro_rules! or_signal {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(signal) => stop!(Err(signal)),
                    }
                };
            }
            // Hands the op to a method that changes the frame.
            macro_rules! switch {
                ($method:ident $arguments:tt) => {{
                    *pc = here!();
                    match self.$method $arguments {
                        Some(false) => continue 'frame,
                        Some(true) => return Ok(Stop::SafePoint),
                        None => return Ok(Stop::Unusual),
                    }
                }};
            }

            loop {
                // Stops before the next op.
                macro_rules! pause {
                    ($stop:expr) => {{
                        core::hint::cold_path();
                        *pc = (ops.len() - code.len()) as u32;
                        return Ok($stop);
                    }};
                }
                macro_rules! jump {
                    ($target:expr) => {{
                        let from = code.as_slice().as_ptr().addr();
                        code = ops[$target as usize..].iter();
                        let to = code.as_slice().as_ptr().addr();
                        if to < from && heap.meter.spend(((from - to) / size_of::<Op>()) as u32) {
                            pause!(Stop::SafePoint);
                        }
                        continue;
                    }};
                }
                // Goes on at `$pc`, with the registers at `base`.
                macro_rules! enter {
                    ($pc:expr) => {{
                        code = ops[$pc as usize..].iter();
                        let Some(entered) = window(stack, *base) else { pause!(Stop::Unusual) };
                        registers = entered;
                    }};
                }
                // Ends an op that may have allocated.
                macro_rules! allocated {
                    () => {{
                        if heap.meter.wants_collection() {
                            pause!(Stop::SafePoint);
                        }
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
                            core::hint::cold_path();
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
                            core::hint::cold_path();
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
                macro_rules! test {
                    ($test:expr, $a:expr, $b:expr) => {{
                        let (a, b) = (source!($a), source!($b));
                        match $test {
                            Test::Identity(when) => {
                                Value::bool(a.same(b) == when).marked(a.marks() | b.marks())
                            }
                            _ if let Some(truth) = heap.quick_test($test, a, b) => truth,
                            Test::Membership(when) if b.tag() != Tag::INSTANCE => or_signal!(
                                heap.attempt(move |heap| Ok(Value::bool(heap.contains(b, a)? == when)))
                            ),
                            _ => stop!(Ok(Stop::Unusual)),
                        }
                    }};
                }
                // Stores a truth. The prelude's branches go on to join it and jump on it, which is done here too.
                macro_rules! decide {
                    ($dst:expr, $truth:expr) => {{
                        let truth: Value = $truth;
                        r!($dst) = truth;
                        if let [Op::Join { dst, src, .. }, Op::JumpIf { test, when, target }, ..] =
                            *code.as_slice()
                            && src == $dst
                            && test == $dst
                        {
                            r!(dst).meta |= truth.marks();
                            code.nth(1);
                            if (truth.bits != 0) == when {
                                jump!(target);
                            }
                        }
                    }};
                }
                macro_rules! call_function {
                    ($dst:expr, $callee:expr, $first:expr, $count:expr $(, $finish:expr)?) => {
                        // Compared whole, so that a function that labelled data chose is unusual.
                        if $callee.is_bare(Tag::FUNCTION) {
                            let (entry_point, inner) = (heap.functions[$callee.slot()].entry_point, *base + $first);
                            let has_room = frames.len() <= heap.meter.limits.call_depth
                                && frames.len() < frames.capacity()
                                && inner + WINDOW <= room;
                            if $count != entry_point.arity as usize || !has_room {
                                core::hint::cold_path();
                                switch!(call_laid_out());
                            }
                            frames.push(Frame { pc: here!(), base: *base as u32, dst: $dst, then: Then::Value });
                            $($finish;)?
                            *base = inner;
                            enter!(entry_point.pc);
                            if heap.meter.spend(entry_point.cost) {
                                pause!(Stop::SafePoint);
                            }
                            continue;
                        }
                    };
                }
                macro_rules! leave {
                    ($value:expr) => {{
                        let (mut value, frame) = ($value, *usually!(frames.last()));
                        if frame.then != Then::Value {
                            value = usually!(frame.then.result(value, &stack[..*base]));
                        }
                        frames.pop();
                        *base = frame.base as usize;
                        enter!(frame.pc + 1);
                        r!(frame.dst) = value;
                    }};
                }
                macro_rules! next_item {
                    ($dst:expr, $state:expr, $top:expr, $body:expr, |$iterator:ident| $first_try:block) => {{
                        let ($iterator, position) = (r!($state), &mut r!($state.wrapping_add(1)).bits);
                        let item = match $iterator.tag() {
                            Tag::INT => ((*position as i64) < $iterator.as_int())
                                .then_some(Value { meta: $iterator.meta, bits: *position }),
                            Tag::LIST | Tag::TUPLE => {
                                let sequence = &heap.sequences[$iterator.slot()];
                                let item = sequence.items.get(*position as usize);
                                item.map(|item| item.marked($iterator.marks() | sequence.shape))
                            }
                            Tag::OTHER => {
                                if heap.meter.wants_collection() {
                                    stop!(Ok(Stop::SafePoint));
                                }
                                $first_try
                                match or_signal!(heap.advance_into($iterator, &mut r!($dst))) {
                                    Advanced::Item => jump!($body),
                                    Advanced::End => continue,
                                    Advanced::Waiting => stop!(Ok(Stop::Waiting)),
                                }
                            }
                            _ => switch!(resume_for_loop($iterator, $dst, $top)),
                        };
                        if let Some(item) = item {
                            *position = position.wrapping_add(1);
                            r!($dst) = item;
                            jump!($body);
                        }
                    }};
                }
                macro_rules! load_method {
                    ($base:expr, $object:expr, $name:expr, $cache:expr) => {{
                        let (object, cache) = ($object, &mut caches[$cache as usize]);
                        if cache.key == builtin_method_key(object.tag(), heap.class_epoch) {
                            (r!($base), r!($base.wrapping_add(1))) = (cache.method.marked(apart), object);
                        } else {
                            usually!(heap.quick_method(object, $name, cache, (registers, $base)));
                        }
                    }};
                }
                let never = |_: Value| None::<Value>;

                let Some(op) = code.next() else { pause!(Stop::Unusual) };
                match *op {
                    Op::General | Op::Delegate { .. } => {
                        *pc = here!();
                        return Ok(Stop::Unusual);
                    }
                    Op::Move { dst, src } => r!(dst) = r!(src).marked(apart),
                    Op::MoveTwo { dst, src, next_dst, next_src } => {
                        r!(dst) = r!(src).marked(apart);
                        r!(next_dst) = r!(next_src).marked(apart);
                        code.next();
                    }
                    Op::LoadTwoGlobals { dst, slot, next_dst, next_slot } => {
                        r!(dst) = usually!(heap.library.globals[slot as usize].present());
                        code.next();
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
                        let function = stack[*base - 1].slot();
                        registers = usually!(window(stack, *base));
                        r!(dst) = heap.functions[function].captures[usize::from(index)];
                    }
                    Op::LoadCell { dst, cell } => r!(dst) = usually!(heap.cells[r!(cell).slot()].present()),
                    Op::StoreCell { cell, src } => heap.cells[r!(cell).slot()] = r!(src).marked(apart),
                    Op::MakeCell { reg } => {
                        r!(reg) = heap.quick_cell(r!(reg).marked(apart));
                        allocated!();
                    }
                    Op::Join { dst, src, more } => {
                        let value = r!(src);
                        if value.is_bare(Tag::NONE) {
                            code = code.as_slice()[more.into()..].iter();
                            continue;
                        }
                        r!(dst).meta |=
                            if value.tag() <= Tag::STR { value.marks() } else { heap.surface(value) };
                    }
                    Op::Truth { dst, src, negate } => {
                        let value = r!(src);
                        let marks = if value.tag() <= Tag::STR { value.marks() } else { heap.surface(value) };
                        decide!(dst, Value::bool(usually!(heap.quick_truth(value)) != negate).marked(marks));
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
                    Op::Order { outcomes, dst, a, b } => {
                        let (a, b) = (source!(a), source!(b));
                        let truth = match both_ints(a, b) {
                            true => Value::bool(order_ints(a.as_int(), b.as_int()) & outcomes != 0)
                                .marked(a.marks() | b.marks()),
                            false => usually!(heap.quick_test(Test::Order(outcomes), a, b)),
                        };
                        decide!(dst, truth);
                    }
                    Op::Compare { test, dst, a, b } => decide!(dst, test!(test, a, b)),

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
                    Op::JumpTag { a, tag, when, target } => {
                        if (r!(a).tag() == tag) == when {
                            jump!(target);
                        }
                    }
                    Op::JumpTest { test, a, b, target } => {
                        if test!(test, a, b).bits != 0 {
                            jump!(target);
                        }
                    }

                    Op::StartLoop { state, src } => {
                        if heap.quick_start_loop(registers, state, src).is_none() {
                            let iterable = usually!(Some(r!(src)).filter(|own| own.tag() != Tag::INSTANCE));
                            r!(state) = or_signal!(heap.attempt(move |heap| heap.steppable(iterable)));
                            allocated!();
                        }
                    }
                    Op::NextItem { dst, state, top, body, .. } => {
                        next_item!(dst, state, top, body, |iterator| {})
                    }
                    Op::NextPair { dst, state, top, first, second, body } => {
                        next_item!(dst, state, top, body, |iterator| {
                            if heap.quick_pair_into(iterator, registers, first, second) {
                                jump!(body + 1);
                            }
                        })
                    }
                    Op::Yield { src, dst } => {
                        let value = r!(src);
                        switch!(yield_to_loop(value, dst))
                    }

                    Op::BuildSequence { dst, tag, count, first } => {
                        r!(dst) =
                            heap.quick_sequence(tag, registers, &sources[first as usize..][..count as usize]);
                        allocated!();
                    }
                    Op::BuildDict { dst, is_record, count, first } => {
                        let items = &sources[first as usize..][..count as usize];
                        r!(dst) = usually!(heap.quick_dict(registers, items, is_record).present());
                        allocated!();
                    }
                    Op::Append { target, item } => {
                        let (target, item) = (r!(target), r!(item).marked(apart));
                        if heap.push_within_room(target, item, 0).is_none() {
                            or_signal!(heap.attempt(move |heap| heap.add_item(target, item).map(|()| item)));
                            allocated!();
                        }
                    }
                    Op::Unpack { src, count, first } => {
                        usually!(heap.quick_unpack(
                            registers,
                            src,
                            &sources[first as usize..][..count as usize]
                        ))
                    }
                    Op::GetItem { dst, object, key } => {
                        let (object, key) = (r!(object), source!(key));
                        let Some(item) = heap.quick_get_item(object, key) else {
                            if object.tag() == Tag::INSTANCE {
                                stop!(Ok(Stop::Unusual));
                            }
                            r!(dst) = or_signal!(heap.attempt(move |heap| heap.get_item(object, key)))
                                .marked(apart);
                            allocated!();
                        };
                        r!(dst) = item;
                    }
                    Op::GetField { dst, object, ref hint, key, hash } => {
                        r!(dst) = usually!(heap.quick_get_field(r!(object), key, hash, hint))
                    }
                    Op::GetSlice { dst, object, start, stop } => {
                        let (object, parts) = (r!(object), [source!(start), source!(stop), Value::NONE]);
                        r!(dst) =
                            or_signal!(heap.attempt(move |heap| heap.get_slice(object, parts))).marked(apart);
                        allocated!();
                    }
                    Op::SetItem { object, value, key } => {
                        let (object, key, value) = (r!(object), source!(key), r!(value).marked(apart));
                        if heap.quick_set_item(object, key, value).is_none() {
                            if object.tag() == Tag::INSTANCE {
                                stop!(Ok(Stop::Unusual));
                            }
                            or_signal!(heap.attempt(move |heap| {
                                heap.set_item(object, key, Some(value)).map(|()| Value::NONE)
                            }));
                            allocated!();
                        }
                    }
                    Op::GetAttr { dst, object, name, ref hint } => {
                        r!(dst) = usually!(heap.quick_get_attribute(r!(object), name, hint))
                    }
                    Op::SetAttr { object, value, name, ref hint } => {
                        usually!(heap.quick_set_attribute(r!(object), name, r!(value).marked(apart), hint))
                    }

                    Op::LoadMethod { base, object, name, cache } => {
                        load_method!(base, r!(object).marked(apart), name, cache)
                    }
                    Op::LoadGlobalMethod { dst, slot, base, name, cache } => {
                        let object = usually!(heap.library.globals[slot as usize].present());
                        r!(dst) = object;
                        code.next();
                        load_method!(base, object, name, cache)
                    }
                    Op::LoadGlobalField { dst, slot } => {
                        let object = usually!(heap.library.globals[slot as usize].present());
                        r!(dst) = object;
                        if let Some(&Op::GetField { dst, ref hint, key, hash, .. }) = code.next() {
                            r!(dst) = usually!(heap.quick_get_field(object, key, hash, hint))
                        }
                    }
                    Op::Call { dst, base: place, count, .. } => {
                        let (callee, first, count) = (r!(place), usize::from(place) + 1, usize::from(count));
                        call_function!(dst, callee, first, count);
                        let native = match callee.tag() {
                            Tag::NATIVE => callee.slot(),
                            Tag::CLASS if let Some(ty) = ClassId(callee.bits as u32).builtin() => {
                                usually!(heap.natives().constructor(ty))
                            }
                            _ => switch!(call_laid_out()),
                        };
                        heap.begin(callee);
                        or_signal!(heap.call_native(native, registers, first, count, dst));
                        allocated!();
                    }
                    Op::CallMethod { dst, base: place, count, .. } => {
                        let (callee, mut first, mut count) =
                            (r!(place), usize::from(place) + 1, usize::from(count) + 1);
                        if r!(first as u8).is_unset() {
                            (first, count) = (first + 1, count - 1);
                        }
                        if callee.tag() == Tag::NATIVE {
                            heap.begin(callee);
                            or_signal!(heap.call_native(callee.slot(), registers, first, count, dst));
                            allocated!();
                        }
                        call_function!(dst, callee, first, count, r!((first - 1) as u8) = callee);
                        switch!(call_laid_out());
                    }
                    Op::CallByName { .. } => switch!(call_laid_out()),
                    Op::Return { src } => leave!(r!(src).marked(apart)),
                    Op::ReturnConstant { tag, bits } => leave!(Value::new(tag, bits)),
                }
            }
        }
    }
}
