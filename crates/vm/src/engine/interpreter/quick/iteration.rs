//! Loops over native iterators and generators.

use super::Registers;
use crate::{
    bytecode::Reg,
    engine::{
        DictPart, Heap, Interpreter, Iter, Res, Value,
        heap::{GeneratorState, Kind},
        interpreter::{
            frame::{HEADER, Then, WINDOW},
            op::Op,
        },
        protocol::Walk,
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
        let (frozen, inner) =
            (&self.heap.generators[generator.slot()], self.base + usize::from(top) + HEADER);
        let Op::Yield { dst: sent, .. } = self.linked.ops[frozen.pc as usize] else { return None };
        let has_room =
            self.frames.len() <= self.heap.limits().call_depth && inner + WINDOW <= self.stack.len();
        (has_room && frozen.state == GeneratorState::Suspended).then_some(())?;
        let pc = self.heap.thaw(generator, &mut self.stack, inner);
        self.stack[inner + usize::from(sent)] = Value::NONE;
        self.push_frame(inner, pc + 1, dst, Then::Loop);
        Some(false)
    }

    /// Leaves a generator for the body of the loop that stepped it, and says whether a safe point is due.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn yield_to_loop(&mut self, value: Value) -> Option<bool> {
        let frame = *self.frames.last().filter(|frame| frame.then == Then::Loop)?;
        let (Op::NextItem { body, .. } | Op::NextPair { body, .. }) = self.linked.ops[frame.pc as usize]
        else {
            return None;
        };
        self.frames.pop();
        let generator = self.heap.freeze(&self.stack, self.base, self.pc);
        (self.pc, self.base) = (body, frame.base as usize);
        self.stack[self.base + usize::from(frame.dst)] = value.marked(generator.marks());
        Some(self.heap.meter.spend(frame.pc.abs_diff(body) + 1))
    }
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
                Kind::Iter(_) => (iterable, Value::NONE),
                _ => return None,
            },
            _ => (self.is_generator(iterable).then_some(iterable)?, Value::NONE),
        };
        Some(())
    }

    /// Steps a native iterator, and says whether it had an item.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn advance_into(
        &mut self,
        iterator: Value,
        place: &mut Value,
    ) -> Res<bool> {
        let mut item = self.quick_advance(iterator).present();
        if item.is_none() {
            self.begin(Value::NONE);
            item = self.advance(iterator)?;
        }
        Ok(item.map(|item| *place = item).is_some())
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
    fn quick_advance(&mut self, iterator: Value) -> Value {
        let Some((item, next)) = self.peek(iterator) else { return Value::UNSET };
        self.step_to(iterator, next, item)
    }

    /// The parts of the next item of `enumerate`, of `zip` over two, or of a dict's items.
    #[inline(always)]
    fn quick_pair(&mut self, iterator: Value) -> Option<(Value, Value)> {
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
