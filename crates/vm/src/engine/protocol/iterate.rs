//! Iterators that need no script code, and the way to those that do.

use alloc::{format, string::String, vec::Vec};

use crate::{
    bytecode::CodeKind,
    engine::{
        DictPart, Heap, Res, Signal, Sym, Table, Ty, Value, View,
        heap::Kind,
        signal::{Callee, Fault},
        value::Tag,
    },
};

/// How a generator is resumed.
#[derive(Clone, Copy)]
pub enum Resumption {
    /// For its next item. At its end the result is `default`, or if there is none, `StopIteration`.
    Next {
        default: Option<Value>,
    },
    Send(Value),
    Throw(Value),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Walk {
    /// Over anything with items at positions.
    Forwards,
    /// Over a deque that had this length.
    Deque(u32),
    /// The position counts the items that are left.
    Backwards,
    /// The position is a byte offset.
    Text,
    /// Over a dict or a set that had this length. The position is that of [`Table::next_counted`].
    Table(DictPart, u32),
    /// The position is the byte offset at which the text that is left ends.
    TextBackwards,
    /// Over a dict that had this length. The position is that of the entry that was given last.
    TableBackwards(DictPart, u32),
    /// Over another iterator. The position is the next number.
    Enumerate,
    /// Over a tuple of other iterators.
    Zip,
    /// An awaitable whose result is the source.
    Ready,
    Spent,
}

/// The state of a native iterator.
#[derive(Clone, Copy)]
pub struct Iter {
    pub(in crate::engine) source: Value,
    pub(in crate::engine) position: u64,
    pub(in crate::engine) walk: Walk,
}

impl Iter {
    pub(in crate::engine) fn ty(&self) -> Ty {
        match self.walk {
            Walk::Enumerate => Ty::Enumerate,
            Walk::Zip => Ty::Zip,
            Walk::Backwards | Walk::TextBackwards | Walk::TableBackwards(..) => Ty::Reversed,
            _ => Ty::Iterator,
        }
    }
}

impl Heap {
    fn walk(&mut self, source: Value, position: u64, walk: Walk) -> Res<Value> {
        self.new_iterator(Iter { source, position, walk })
    }

    #[inline(always)]
    pub(in crate::engine) fn native_iter(&self, value: Value) -> Option<&Iter> {
        match (value.tag() == Tag::OTHER).then(|| &self.others[value.slot()].kind) {
            Some(Kind::Iter(iter)) => Some(iter),
            _ => None,
        }
    }

    /// Whether this is an iterator that [`advance`](Self::advance) can step, though an adaptor may signal first.
    pub fn is_native_iterator(&self, value: Value) -> bool {
        self.note(value);
        self.native_iter(value).is_some() || self.is_adaptor(value)
    }

    /// Whether this is a generator of the plain kind.
    pub fn is_generator(&self, value: Value) -> bool {
        self.note(value);
        value.tag() == Tag::GENERATOR && self.generators[value.slot()].kind == CodeKind::Generator
    }

    /// An iterator over a builtin container, whatever `__iter__` its class may add.
    pub fn builtin_iterator(&mut self, value: Value) -> Res<Option<Value>> {
        let mut source = self.plain(value);
        let walk = match self.view(value) {
            View::List(_) | View::Tuple(_) | View::Range(_) | View::Bytes(_) => Walk::Forwards,
            View::Object(object) if object.ty() == Ty::Deque => {
                Walk::Deque(object.length().unwrap_or(0) as u32)
            }
            View::Object(object) if object.length().is_some() => Walk::Forwards,
            View::Str(_) => Walk::Text,
            View::Dict(table) | View::Set(table) | View::FrozenSet(table) => {
                if value.tag() == Tag::INSTANCE && self.class_name(self.class_of(value)) == "OrderedDict" {
                    source = value;
                }
                Walk::Table(DictPart::Keys, table.len() as u32)
            }
            View::DictView(part, table) => {
                if let Kind::DictView(_, dict) = self.others[source.slot()].kind {
                    source = dict.marked(source.marks());
                }
                Walk::Table(part, table.len() as u32)
            }
            _ => return Ok((self.is_native_iterator(value) || self.is_generator(value)).then_some(value)),
        };
        self.walk(source, 0, walk).map(Some)
    }

    /// Whether a value's class defines `__iter__`, so that a copy of a dict must go through its methods.
    pub fn has_own_order(&self, value: Value) -> bool {
        self.is_hooked(value, Sym::ITER.hook())
    }

    /// `iter(value)`.
    pub fn iterator(&mut self, value: Value) -> Res<Value> {
        if !self.is_hooked(value, Sym::ITER.hook())
            && let Some(iterator) = self.builtin_iterator(value)?
        {
            return Ok(iterator);
        }
        if let Some(method) = self.iter_method(value) {
            let iterator = self.invoke(method, &[value]).map_err(Signal::for_task)?;
            return self.require_iterator(iterator);
        }
        match self.hook(value, Sym::GETITEM) {
            Some(_) => Err(Signal::needs_task()),
            None if value.tag() == Tag::OTHER && self.special(value, Sym::NEXT).is_some() => Ok(value),
            None => Err(self.misused(value, format!("'{}' object is not iterable", self.type_name(value)))),
        }
    }

    /// Whether `iter()` has a way to iterate over a value.
    pub fn is_iterable(&self, value: Value) -> bool {
        self.builtin_length(value).is_some()
            || self.is_steppable(value)
            || self.iter_method(value).or_else(|| self.hook(value, Sym::GETITEM)).is_some()
    }

    pub(in crate::engine) fn iter_method(&self, value: Value) -> Option<Value> {
        self.special(value, Sym::ITER).or_else(|| self.class_hook(value, Sym::CLASS_ITER))
    }

    /// Checks what an `__iter__` has returned.
    pub(in crate::engine) fn require_iterator(&self, iterator: Value) -> Res<Value> {
        if self.is_steppable(iterator) || self.special(iterator, Sym::NEXT).is_some() {
            return Ok(iterator);
        }
        Err(Signal::type_error(format!(
            "iter() returned non-iterator of type '{}'",
            self.type_name(iterator)
        )))
    }

    pub(in crate::engine) fn is_steppable(&self, iterator: Value) -> bool {
        self.is_native_iterator(iterator) || self.is_generator(iterator)
    }

    /// A `TypeError` about a value, which points out a forgotten `await`.
    #[cold]
    pub(super) fn misused(&self, value: Value, message: String) -> Signal {
        let advice = if self.is_instance(value, Ty::Coroutine) { "`await` it first" } else { "" };
        Signal::advised(Ty::TypeError, message, advice.into())
    }

    /// An iterator that a loop can step by itself: a native one, or a generator.
    pub fn steppable(&mut self, value: Value) -> Res<Value> {
        let iterator = self.iterator(value)?;
        if self.is_steppable(iterator) { Ok(iterator) } else { Err(Signal::needs_task()) }
    }

    /// A native iterator that can go inside another one without deep nesting.
    fn inner_iterator(&mut self, value: Value) -> Res<Option<Value>> {
        if self.is_hooked(value, Sym::ITER.hook()) {
            return Ok(None);
        }
        let iterator = self.builtin_iterator(value)?;
        Ok(iterator.filter(|&inner| {
            self.native_iter(inner).is_some_and(|iter| !matches!(iter.walk, Walk::Enumerate | Walk::Zip))
        }))
    }

    /// `enumerate`, if it needs no script code.
    pub fn enumerate(&mut self, iterable: Value, start: i64) -> Res<Option<Value>> {
        self.inner_iterator(iterable)?
            .map(|inner| self.walk(inner, start as u64, Walk::Enumerate))
            .transpose()
    }

    /// `zip`, if it needs no script code.
    pub fn zip(&mut self, iterables: &[Value]) -> Res<Option<Value>> {
        self.charge(iterables.len())?;
        let inner = iterables
            .iter()
            .map(|&iterable| self.inner_iterator(iterable))
            .collect::<Res<Option<Vec<_>>>>()?;
        let Some(inner) = inner else { return Ok(None) };
        let inner = self.new_tuple(inner)?;
        self.walk(inner, 0, if iterables.is_empty() { Walk::Spent } else { Walk::Zip }).map(Some)
    }

    /// `reversed` of a builtin container.
    pub fn reversed(&mut self, value: Value) -> Res<Option<Value>> {
        let backwards =
            |part, table: &Table| (table.end() as u64, Walk::TableBackwards(part, table.len() as u32));
        let (end, walk) = match self.view(value) {
            View::Str(text) => (text.len() as u64, Walk::TextBackwards),
            View::Dict(table) => backwards(DictPart::Keys, table),
            View::DictView(part, table) => backwards(part, table),
            View::Set(_) | View::FrozenSet(_) => return Ok(None),
            _ => match self.builtin_length(value) {
                Some(length) => (length, Walk::Backwards),
                None => return Ok(None),
            },
        };
        self.walk(self.viewed(self.plain(value)), end, walk).map(Some)
    }

    /// What `Delegate` runs for `await value`. A plain value is its own result.
    pub(in crate::engine) fn awaitable(&mut self, value: Value) -> Res<Value> {
        if value.tag() == Tag::GENERATOR && !self.is_generator(value) {
            return Ok(value);
        }
        match matches!(value.tag(), Tag::INSTANCE | Tag::OTHER)
            .then(|| self.special(value, Sym::AWAIT))
            .flatten()
        {
            Some(method) => {
                let inner = self.invoke(method, &[value]).map_err(Signal::for_task)?;
                if inner.tag() == Tag::GENERATOR { Ok(inner) } else { self.steppable(inner) }
            }
            None => self.walk(value, 0, Walk::Ready),
        }
    }

    /// The next item of a native iterator. The item carries the labels of the iterator and its source.
    pub fn advance(&mut self, iterator: Value) -> Res<Option<Value>> {
        if self.is_adaptor(iterator) {
            let item = self.step_adaptor(iterator);
            return self.outcome_of_step(item);
        }
        let Some(&Iter { source, position, walk }) = self.native_iter(iterator) else {
            return Err(Signal::type_error(format!(
                "'{}' object is not an iterator",
                self.type_name(iterator)
            )));
        };
        self.note_marks(iterator.marks() | source.marks() | self.others[iterator.slot()].shape);
        let step = match walk {
            Walk::Deque(length) if self.builtin_length(source) != Some(length.into()) => {
                return Err(Signal::error(Ty::RuntimeError, "deque mutated during iteration"));
            }
            Walk::Forwards | Walk::Deque(_) => {
                self.item_at(source, position).map(|item| (item, position + 1))
            }
            Walk::Backwards => {
                position.checked_sub(1).and_then(|last| Some((self.item_at(source, last)?, last)))
            }
            Walk::Text => match self.strings.get(source.slot())[position as usize..].chars().next() {
                Some(character) => Some((self.new_char(character)?, position + character.len_utf8() as u64)),
                None => None,
            },
            Walk::Table(part, length) => self.next_entry(source, position, part, length as usize)?,
            Walk::TextBackwards => match self.strings.get(source.slot())[..position as usize]
                .chars()
                .next_back()
            {
                Some(character) => Some((self.new_char(character)?, position - character.len_utf8() as u64)),
                None => None,
            },
            Walk::TableBackwards(part, length) => {
                self.previous_entry(source, position, part, length as usize)?
            }
            Walk::Enumerate => self.advance(source)?.map(|item| {
                (
                    self.small_sequence(Tag::TUPLE, [Value::int(position as i64), item].into_iter()),
                    position.wrapping_add(1),
                )
            }),
            Walk::Zip => self.next_row(source)?.map(|row| (row, 0)),
            Walk::Ready | Walk::Spent => return Ok(None),
        };
        // The iterator's position now depends on all that was read.
        let (marks, other) = (self.read.get(), &mut self.others[iterator.slot()]);
        other.shape |= marks;
        if let Kind::Iter(iter) = &mut other.kind {
            match step {
                Some((_, position)) => iter.position = position,
                None if matches!(walk, Walk::Enumerate | Walk::Zip) => {}
                None => iter.walk = Walk::Spent,
            }
        }
        Ok(step.map(|(item, _)| item.marked(marks)))
    }

    #[inline]
    pub(super) fn item_at(&self, source: Value, position: u64) -> Option<Value> {
        match self.view(source) {
            View::List(items) | View::Tuple(items) => items.get(position as usize).copied(),
            View::Range(range) => (position < range.len()).then(|| Value::int(range.at(position))),
            View::Bytes(bytes) => bytes.get(position as usize).map(|&byte| Value::int(byte.into())),
            View::Object(object) => object.item(position as usize),
            _ => None,
        }
    }

    fn next_entry(
        &mut self,
        source: Value,
        position: u64,
        part: DictPart,
        length: usize,
    ) -> Res<Option<(Value, u64)>> {
        let table = self.table(source)?;
        let Some((next, key, value)) = table.next_counted(position, length) else {
            let is_resized = table.len() != length;
            let has_more = table.next_from(position as u32 as usize).is_some();
            let change = match source.tag() {
                Tag::INSTANCE if is_resized || has_more => "OrderedDict mutated",
                Tag::DICT if is_resized => "dictionary changed size",
                Tag::DICT if has_more => "dictionary keys changed",
                _ if is_resized => "Set changed size",
                _ => return Ok(None),
            };
            return Err(Signal::error(Ty::RuntimeError, format!("{change} during iteration")));
        };
        Ok(Some((self.entry_part(part, key, value), next)))
    }

    fn previous_entry(
        &mut self,
        dict: Value,
        position: u64,
        part: DictPart,
        length: usize,
    ) -> Res<Option<(Value, u64)>> {
        let table = self.table(dict)?;
        if table.len() != length {
            return Err(Signal::error(Ty::RuntimeError, "dictionary changed size during iteration"));
        }
        let entry = table.last_before(position as usize);
        Ok(entry.map(|(found, key, value)| (self.entry_part(part, key, value), found as u64)))
    }

    fn entry_part(&mut self, part: DictPart, key: Value, value: Value) -> Value {
        match part {
            DictPart::Keys => key,
            DictPart::Values => value,
            DictPart::Items => self.small_sequence(Tag::TUPLE, [key, value].into_iter()),
        }
    }

    fn next_row(&mut self, iterators: Value) -> Res<Option<Value>> {
        let mut row = smallvec::SmallVec::<[Value; 4]>::from_slice(self.sequence(iterators)?);
        self.charge(row.len())?;
        for place in &mut row {
            let Some(item) = self.advance(*place)? else { return Ok(None) };
            *place = item;
            // A step that has been taken must not be taken again after a collection.
            self.touch(iterators);
        }
        Ok(Some(self.small_sequence(Tag::TUPLE, row.into_iter())))
    }

    /// The items of any iterable. One that can be read only once, or only by script code, is converted to a
    /// list first, so it must be an argument.
    pub fn items(&mut self, source: Value) -> Res<Vec<Value>> {
        self.note(source);
        if self.native_iter(source).is_some() {
            return Err(self.convert_natively(source, |cx, iterator, _| {
                cx.touch(iterator);
                cx.drain(iterator, 0).and_then(|items| cx.new_list(items))
            }));
        }
        if self.is_hooked(source, Sym::ITER.hook()) || self.builtin_length(source).is_none() {
            return Err(self.replace(source, Callee::Prelude("_objects", "drain")));
        }
        let length = self.builtin_length(source).unwrap_or(0) as usize;
        self.reserve_items(length)?;
        self.charge(length)?;
        Ok(match self.view(source) {
            View::List(items) | View::Tuple(items) => items.to_vec(),
            View::Dict(table)
            | View::Set(table)
            | View::FrozenSet(table)
            | View::DictView(DictPart::Keys, table) => table.keys().collect(),
            View::DictView(DictPart::Values, table) => table.values().collect(),
            View::Range(range) => (0..range.len()).map(|position| Value::int(range.at(position))).collect(),
            _ => self.iterator(source).and_then(|iterator| self.drain(iterator, length))?,
        })
    }

    /// `list(iterator)`, of a native iterator or a generator. A list with all the items, or else the call that
    /// gives it, which must then be made.
    pub(in crate::engine) fn pour_out(&mut self, iterator: Value) -> Res<Result<Value, [Value; 2]>> {
        let list = self.list_of(&[])?;
        let mut items = core::mem::take(&mut self.sequences[list.slot()].items);
        let is_complete = loop {
            if iterator.tag() == Tag::GENERATOR || self.meter.wants_collection() {
                break false;
            }
            let mut item = self.quick_item(iterator);
            // The last step is always the general one, which notes the labels that the iterator has gathered.
            if item.is_unset() {
                item = match self.advance(iterator) {
                    Ok(Some(item)) => item,
                    Ok(None) => break true,
                    Err(signal) if signal.is_retried() || matches!(*signal.0, Fault::Wait) => break false,
                    Err(signal) => return Err(signal),
                };
            }
            self.charge(4)?;
            if items.len() == items.capacity() {
                self.meter.count_new(items.len().max(8) * size_of::<Value>());
                items.reserve_exact(items.len().max(8));
            }
            items.push(item);
        };
        // What has been drawn can't be drawn again after a collection.
        if !items.is_empty() {
            self.touch(list);
        }
        self.sequences[list.slot()].items = items;
        Ok(if is_complete { Ok(list) } else { Err([iterator, list]) })
    }

    /// `list(iterable)`.
    pub fn list_from(&mut self, iterable: Value) -> Res<Value> {
        // Inside an adaptor's step a builtin that signals is called again, so there it must draw nothing first.
        if self.depth.get() == 0 && self.is_steppable(iterable) {
            return self.pour_out(iterable)?.map_err(|rest| self.hand_over("_objects", "drain", &rest));
        }
        self.items(iterable).and_then(|items| self.new_list(items))
    }

    /// The items that a `zip` of two lists or tuples has still to give, side by side.
    pub fn zipped(&self, zip: Value) -> Option<[&[Value]; 2]> {
        let pair = self.native_iter(zip).filter(|iter| iter.walk == Walk::Zip)?.source;
        let [a, b] = *self.sequences[pair.slot()].items else { return None };
        let rest = |iterator: Value| {
            let Iter { source, position, walk } = *self.native_iter(iterator)?;
            (walk == Walk::Forwards && matches!(source.tag(), Tag::LIST | Tag::TUPLE)).then_some(())?;
            self.note_marks(self.surface(iterator) | source.marks());
            self.sequence_at(source).get(position as usize..)
        };
        self.note_marks(self.surface(zip) | pair.marks());
        Some([rest(a).filter(|_| !a.same(b))?, rest(b)?])
    }

    /// Moves a `zip` past the `count` rows that [`zipped`](Self::zipped) has shown, and on to its end.
    pub fn finish_zip(&mut self, zip: Value, count: usize) -> Res<()> {
        let pair = self.native_iter(zip).map_or(Value::NONE, |iter| iter.source);
        for nth in 0..self.sequence(pair)?.len() {
            let (iterator, marks) = (self.sequence_at(pair)[nth], self.read.get());
            let other = &mut self.others[iterator.slot()];
            other.shape |= marks;
            if let Kind::Iter(iter) = &mut other.kind {
                iter.position += count as u64;
            }
        }
        self.advance(zip).map(drop)
    }

    fn drain(&mut self, iterator: Value, expected: usize) -> Res<Vec<Value>> {
        let mut items = Vec::with_capacity(expected);
        loop {
            let quickly = self.quick_item(iterator);
            // The last step is always the general one, which notes the labels that the iterator has gathered.
            let item = if quickly.is_unset() { self.advance(iterator)? } else { Some(quickly) };
            let Some(item) = item else { return Ok(items) };
            self.charge(4)?;
            self.reserve_items(items.len())?;
            items.push(item);
        }
    }
}
