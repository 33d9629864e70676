//! Loops over native iterators and generators.

use super::Registers;
use crate::{
    bytecode::{CodeKind, Reg},
    engine::{
        DictPart, Heap, Interpreter, Iter, Res, Value,
        heap::{GeneratorState, Kind},
        interpreter::{
            frame::{Frame, HEADER, Then, WINDOW},
            op::{Op, Sink},
        },
        protocol::{WAITING, Walk},
        value::Tag,
    },
};

impl Interpreter {
    /// Enters a suspended generator for the running loop, whose frame has `top` registers. No safe point is due.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn resume_for_loop(
        &mut self,
        generator: Value,
        dst: Reg,
        top: u8,
    ) -> Option<bool> {
        self.resume_quickly(generator, self.base + usize::from(top) + HEADER, dst, Then::Loop).map(|()| false)
    }

    /// Enters a generator that has not started, or stands at a plain `yield`, with its registers from `inner`.
    #[inline(always)]
    pub(in crate::engine::interpreter) fn resume_quickly(
        &mut self,
        generator: Value,
        inner: usize,
        dst: Reg,
        then: Then,
    ) -> Option<()> {
        let frozen = &self.heap.generators[generator.slot()];
        let sent = match (frozen.state, &self.linked.ops[frozen.pc as usize]) {
            (GeneratorState::Suspended, &Op::Yield { dst, .. }) => Some(dst),
            (GeneratorState::Fresh, _) => None,
            _ => return None,
        };
        (self.frames.len() <= self.heap.limits().call_depth && inner + WINDOW <= self.stack.len())
            .then_some(())?;
        let pc = self.heap.thaw(generator, &mut self.stack, inner);
        if let Some(sent) = sent {
            self.stack[inner + usize::from(sent)] = Value::NONE;
        }
        self.push_frame(inner, pc + u32::from(sent.is_some()), dst, then);
        Some(())
    }

    /// Does with a generator's item what the body of the loop in `frame` would, if that is all that it would do.
    #[inline(always)]
    fn pour(&mut self, value: Value, sink: Sink, frame: Frame) -> Option<()> {
        if matches!(sink, Sink::None) {
            return None;
        }
        let generator = self.stack[self.base - 2].by_words();
        let marks = self.heap.generators[generator.slot()].shape;
        // Labels that it has gained since it was entered reach its header only when it is entered again.
        (marks == generator.marks()).then_some(())?;
        let (item, registers) =
            (value.marked(marks), self.stack[frame.base as usize..].first_chunk_mut::<WINDOW>()?);
        let (decisions, decided) = match sink {
            Sink::List { decisions, list } => {
                self.heap.push_within_room(registers[usize::from(list)].by_words(), item, 0)?;
                (decisions, marks)
            }
            Sink::Total { decisions, total } => {
                let so_far = &mut registers[usize::from(total)];
                let sum = so_far.by_words();
                so_far.bits = match (sum.tag(), item.tag()) {
                    (Tag::INT, Tag::INT | Tag::BOOL) => sum.as_int().checked_add(item.as_int())? as u64,
                    (Tag::FLOAT, Tag::FLOAT) => (sum.as_float() + item.as_float()).to_bits(),
                    _ => return None,
                };
                so_far.meta |= item.marks();
                (decisions, marks)
            }
            Sink::While { decisions, truth } if item.tag() <= Tag::BOOL && (item.bits != 0) == truth => {
                (decisions, item.marks())
            }
            _ => return None,
        };
        registers[usize::from(decisions)].meta |= decided;
        registers[usize::from(frame.dst)] = item;
        Some(())
    }

    /// Leaves a generator for the loop or the adaptor that stepped it, and says whether a safe point is due.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn yield_to_loop(&mut self, value: Value, sent: Reg) -> Option<bool> {
        let frame = *self.frames.last()?;
        let may_go_on = frame.then == Then::Loop
            || frame.then == Then::Relayed && {
                let marks = self.heap.generators[self.stack[self.base - 2].slot()].shape;
                self.heap.pass_relayed(self.stack[self.base - HEADER].by_words(), marks)
            };
        if let (true, &Op::NextItem { sink, .. }) = (may_go_on, &self.linked.ops[frame.pc as usize])
            && self.pour(value, sink, frame).is_some()
        {
            self.deliver(sent, Value::NONE);
            return Some(self.heap.meter.spend(4));
        }
        let next = match (frame.then, &self.linked.ops[frame.pc as usize]) {
            (Then::Loop | Then::Relayed, &(Op::NextItem { body, .. } | Op::NextPair { body, .. })) => body,
            (Then::AnswerItem, _) => frame.pc,
            (Then::Next, _)
                if self.heap.generators[self.stack[self.base - 2].slot()].kind == CodeKind::Generator =>
            {
                frame.pc + 1
            }
            _ => return None,
        };
        self.frames.pop();
        let generator = self.heap.freeze(&self.stack, self.base, self.pc);
        let item = value.marked(generator.marks());
        if frame.then == Then::AnswerItem {
            self.heap.answer(self.stack[self.base - HEADER], item, generator.marks());
        } else {
            self.stack[frame.base as usize + usize::from(frame.dst)] = item;
        }
        (self.pc, self.base) = (next, frame.base as usize);
        Some(self.heap.meter.spend(frame.pc.abs_diff(next) + 1))
    }
}

/// What came of stepping a native iterator.
#[derive(Clone, Copy)]
pub enum Advanced {
    Item,
    End,
    /// It is an adaptor, and wants something first.
    Waiting,
}

impl Heap {
    /// Puts the state of a loop over `src` in `state` and the next register.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn quick_start_loop(
        &self,
        registers: &mut Registers,
        state: Reg,
        src: Reg,
    ) -> Option<()> {
        let iterable = registers[usize::from(src)].by_words();
        (registers[usize::from(state)], registers[usize::from(state.wrapping_add(1))]) = match iterable.tag()
        {
            Tag::LIST | Tag::TUPLE => (iterable, Value::int(0)),
            Tag::OTHER => match self.others[iterable.slot()].kind {
                Kind::Range(range) if range.step == 1 => {
                    (Value::int(range.stop).marked(iterable.marks()), Value::int(range.start))
                }
                Kind::Iter(_) | Kind::Adaptor(..) => (iterable, Value::NONE),
                _ => return None,
            },
            _ => (self.is_generator(iterable).then_some(iterable)?, Value::NONE),
        };
        Some(())
    }

    /// Steps a native iterator, and puts its item in `place`.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn advance_into(
        &mut self,
        iterator: Value,
        place: &mut Value,
    ) -> Res<Advanced> {
        let mut item = self.quick_item(iterator);
        if item.is_unset() {
            self.begin(Value::NONE);
            item = match self.is_adaptor(iterator) {
                true => self.step_adaptor(iterator),
                false => self.advance(iterator)?.unwrap_or(Value::UNSET),
            };
            if item.same(WAITING) {
                return Ok(Advanced::Waiting);
            } else if item.is_unset() {
                return self.outcome_of_step(item).map(|_| Advanced::End);
            }
        }
        *place = item;
        Ok(Advanced::Item)
    }

    /// Puts the parts of an iterator's next pair in two registers, if the pair need not be made.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn quick_pair_into(
        &mut self,
        iterator: Value,
        registers: &mut Registers,
        first: Reg,
        second: Reg,
    ) -> bool {
        let Some(pair) = self.quick_pair(iterator) else { return false };
        (registers[usize::from(first)], registers[usize::from(second)]) = pair;
        true
    }

    /// The next item of an iterator over a list, a tuple, a range, ASCII text or one side of a dict, or the unset value.
    #[inline(always)]
    pub(in crate::engine) fn quick_advance(&mut self, iterator: Value) -> Value {
        let Some((item, next)) = self.peek(iterator) else { return Value::UNSET };
        self.step_to(iterator, next, item)
    }

    /// As [`quick_advance`](Self::quick_advance), and also for the iterators that give pairs.
    #[inline(always)]
    pub(in crate::engine) fn quick_item(&mut self, iterator: Value) -> Value {
        match self.native_iter(iterator).map(|iter| iter.walk) {
            None => Value::UNSET,
            Some(Walk::Enumerate | Walk::Zip | Walk::Table(DictPart::Items, _)) => self.quick_tuple(iterator),
            Some(_) => self.quick_advance(iterator),
        }
    }

    #[inline(never)]
    fn quick_tuple(&mut self, iterator: Value) -> Value {
        let Some((first, second)) = self.quick_pair(iterator) else { return Value::UNSET };
        let marks = self.others[iterator.slot()].shape;
        self.small_sequence(Tag::TUPLE, [first, second].into_iter()).marked(marks)
    }

    /// The parts of the next item of `enumerate`, of `zip` over two, or of a dict's items.
    #[inline(always)]
    pub(in crate::engine) fn quick_pair(&mut self, iterator: Value) -> Option<(Value, Value)> {
        let Iter { source, position, walk } = *self.native_iter(iterator)?;
        let marks = iterator.marks() | source.marks() | self.others[iterator.slot()].shape;
        let (first, second, next) = match walk {
            Walk::Enumerate => {
                let item = self.quick_advance(source.marked(marks)).present()?;
                (Value::int(position as i64).marked(self.others[source.slot()].shape), item, position + 1)
            }
            Walk::Table(DictPart::Items, length) => {
                let table = &self.tables[source.slot()];
                let (next, key, value) = table.next_counted(position, length as usize)?;
                (key, value.marked(table.shape), next)
            }
            Walk::Zip => {
                let [a, b] = *self.sequences[source.slot()].items else { return None };
                let ((first, after_first), (second, after_second)) =
                    (self.peek(a).filter(|_| !a.same(b))?, self.peek(b)?);
                let marks = marks | self.iterator_marks(a) | self.iterator_marks(b);
                (
                    self.step_to(a.marked(marks), after_first, first),
                    self.step_to(b.marked(marks), after_second, second),
                    0,
                )
            }
            _ => return None,
        };
        Some((self.step_to(iterator, next, first), second.marked(marks)))
    }

    /// An iterator's next item and position, without moving it.
    #[inline(always)]
    fn peek(&self, iterator: Value) -> Option<(Value, u64)> {
        let Iter { source, position, walk } = *self.native_iter(iterator)?;
        match (walk, source.tag()) {
            (Walk::Forwards, Tag::LIST | Tag::TUPLE) => {
                Some((*self.sequences[source.slot()].items.get(position as usize)?, position + 1))
            }
            (Walk::Backwards, Tag::LIST | Tag::TUPLE) => {
                let last = position.checked_sub(1)?;
                Some((*self.sequences[source.slot()].items.get(last as usize)?, last))
            }
            (Walk::Forwards, Tag::OTHER) => {
                let Kind::Range(range) = self.others[source.slot()].kind else { return None };
                let item = range.start.checked_add(range.step.checked_mul(position.try_into().ok()?)?)?;
                let is_within = if range.step > 0 { item < range.stop } else { item > range.stop };
                is_within.then_some((Value::int(item), position + 1))
            }
            (Walk::Text, _) => Some((
                self.known_char(*self.strings.get(source.slot()).as_bytes().get(position as usize)?)?,
                position + 1,
            )),
            (Walk::Table(part @ (DictPart::Keys | DictPart::Values), length), tag)
                if tag != Tag::INSTANCE =>
            {
                let (next, key, value) =
                    self.tables[source.slot()].next_counted(position, length as usize)?;
                Some((if part == DictPart::Keys { key } else { value }, next))
            }
            _ => None,
        }
    }

    /// The labels of an iterator and of what it runs over.
    #[inline(always)]
    fn iterator_marks(&self, iterator: Value) -> u64 {
        let source = self.native_iter(iterator).map_or(Value::NONE, |iter| iter.source);
        let shape = match source.tag() {
            Tag::LIST | Tag::TUPLE => self.sequences[source.slot()].shape,
            Tag::DICT | Tag::SET | Tag::FROZENSET => self.tables[source.slot()].shape,
            _ => 0,
        };
        iterator.marks() | source.marks() | shape | self.others[iterator.slot()].shape
    }

    /// Moves an iterator on, and gives its item with the iterator's labels.
    #[inline(always)]
    fn step_to(&mut self, iterator: Value, position: u64, item: Value) -> Value {
        let marks = self.iterator_marks(iterator);
        let other = &mut self.others[iterator.slot()];
        other.shape = marks;
        if let Kind::Iter(iter) = &mut other.kind {
            iter.position = position;
        }
        item.marked(marks)
    }
}
