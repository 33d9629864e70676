//! Length, membership, indexing and slicing.

use alloc::{format, string::String, vec::Vec};

use crate::engine::{DictPart, Heap, Range, Res, Signal, Sym, Ty, Value, View, value::Tag};

/// A slice, resolved against a length.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub start: i64,
    pub stop: i64,
    pub step: i64,
}

impl Bounds {
    fn range(self) -> Range {
        Range { start: self.start, stop: self.stop, step: self.step }
    }

    pub fn len(self) -> usize {
        self.range().len() as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The positions that the slice takes, in its order.
    pub fn positions(self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
        (0..self.len()).map(move |nth| self.range().at(nth as u64) as usize)
    }

    /// The run of positions of a slice whose step is one.
    pub fn run(self) -> core::ops::Range<usize> {
        self.start as usize..self.stop.max(self.start) as usize
    }
}

impl Heap {
    /// Resolves a slice's start, stop and step against a length.
    pub fn bounds(&self, [start, stop, step]: [Value; 3], length: usize) -> Res<Bounds> {
        let part = |part| match self.is_none(part) {
            true => Ok(None),
            false => self.clamped_int(part).map(Some).map_err(|signal| match signal.is(Ty::TypeError) {
                true => {
                    Signal::type_error("slice indices must be integers or None or have an __index__ method")
                }
                false => signal,
            }),
        };
        let (step, length) =
            (part(step)?.unwrap_or(1).max(-i64::MAX), i64::try_from(length).unwrap_or(i64::MAX));
        if step == 0 {
            return Err(Signal::value_error("slice step cannot be zero"));
        }
        let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
        let place = |index: i64| if index < 0 { index + length } else { index }.clamp(low, high);
        let (first, last) = if step > 0 { (low, high) } else { (high, low) };
        Ok(Bounds { start: part(start)?.map_or(first, place), stop: part(stop)?.map_or(last, place), step })
    }

    /// The length of a builtin container.
    #[inline]
    pub fn builtin_length(&self, value: Value) -> Option<u64> {
        Some(match self.view(value) {
            View::Str(_) => self.strings.chars(self.plain(value).slot()),
            View::Bytes(bytes) => bytes.len(),
            View::List(items) | View::Tuple(items) => items.len(),
            View::Dict(table) | View::Set(table) | View::FrozenSet(table) | View::DictView(_, table) => {
                table.len()
            }
            View::Range(range) => return Some(range.len()),
            View::Object(object) => object.length()?,
            _ => return None,
        } as u64)
    }

    /// `len(value)`.
    #[inline(always)]
    pub fn length(&self, value: Value) -> Res<usize> {
        self.note(value);
        match value.tag() {
            Tag::LIST | Tag::TUPLE => Ok(self.sequence_at(value).len()),
            Tag::STR => Ok(self.strings.chars(value.slot())),
            Tag::DICT | Tag::SET => Ok(self.table_at(value).len()),
            _ => self.unusual_length(value),
        }
    }

    fn unusual_length(&self, value: Value) -> Res<usize> {
        let too_long = |_| Signal::error(Ty::OverflowError, "Python int too large to convert to C ssize_t");
        if let Some(length) = self.builtin_length(value).filter(|_| !self.is_hooked(value, Sym::LEN.hook())) {
            return Ok(i64::try_from(length).map_err(too_long)? as usize);
        }
        Err(match self.length_method(value) {
            Some(_) => Signal::needs_task(),
            None => self.misused(value, format!("object of type '{}' has no len()", self.type_name(value))),
        })
    }

    pub(in crate::engine) fn length_method(&self, value: Value) -> Option<Value> {
        self.special(value, Sym::LEN).or_else(|| self.class_hook(value, Sym::CLASS_LEN))
    }

    pub(in crate::engine) fn contains_hook(&self, container: Value) -> Option<Value> {
        self.hook(container, Sym::CONTAINS).or_else(|| self.class_hook(container, Sym::CLASS_CONTAINS))
    }

    /// `item in container`.
    pub fn contains(&mut self, container: Value, item: Value) -> Res<bool> {
        let may_have_hook = matches!(container.tag(), Tag::INSTANCE | Tag::CLASS);
        match may_have_hook.then(|| self.contains_hook(container)).flatten() {
            Some(_) => Err(Signal::needs_task()),
            None => self.builtin_contains(container, item),
        }
    }

    /// `item in container`, whatever `__contains__` the container's class may add.
    pub fn builtin_contains(&mut self, container: Value, item: Value) -> Res<bool> {
        match self.view(container) {
            View::Dict(table)
            | View::Set(table)
            | View::FrozenSet(table)
            | View::DictView(DictPart::Keys, table) => {
                return Ok(table.get(self, item)?.is_some());
            }
            View::Str(text) => {
                let wrong = |_| {
                    Signal::type_error(format!(
                        "'in <string>' requires string as left operand, not {}",
                        self.type_name(item)
                    ))
                };
                self.charge(text.len() / 16)?;
                let needle = self.str(item).map_err(wrong)?;
                return Ok(match *needle.as_bytes() {
                    [byte] => text.as_bytes().contains(&byte),
                    [first, second, ..] if text.len() <= 64 => (text.as_bytes().windows(needle.len()))
                        .any(|part| part[0] == first && part[1] == second && part == needle.as_bytes()),
                    _ => text.contains(needle),
                });
            }
            View::Bytes(bytes) => {
                self.charge(bytes.len() / 16)?;
                return Ok(match self.view(item) {
                    View::Int(byte) => bytes.contains(
                        &u8::try_from(byte)
                            .map_err(|_| Signal::value_error("byte must be in range(0, 256)"))?,
                    ),
                    _ => memchr::memmem::find(bytes, self.bytes(item)?).is_some(),
                });
            }
            View::List(items) | View::Tuple(items) if !self.is_hooked(item, Sym::EQ.hook()) => {
                for part in items.chunks(16) {
                    self.charge(part.len())?;
                    for &candidate in part {
                        if self.equal(candidate, item)? {
                            return Ok(true);
                        }
                    }
                }
                return Ok(false);
            }
            View::Range(range) if item.tag() <= Tag::BOOL => {
                return Ok(range.position(self.int(item)?).is_some());
            }
            View::DictView(DictPart::Items, table) => {
                let View::Tuple(&[key, value]) = self.view(item) else { return Ok(false) };
                return table.get(self, key)?.map_or(Ok(false), |found| self.equal(found, value));
            }
            View::None | View::Bool(_) | View::Int(_) | View::Big(_) | View::Float(_) => {
                return Err(Signal::type_error(format!(
                    "argument of type '{}' is not iterable",
                    self.type_name(container)
                )));
            }
            _ => {}
        }
        let method = self.inner_special(container, Sym::CONTAINS).ok_or_else(Signal::needs_task)?;
        self.invoke(method, &[container, item]).and_then(|found| self.truth(found)).map_err(Signal::for_task)
    }

    /// A special method of a native object, or of the one inside an instance.
    pub(in crate::engine) fn inner_special(&self, object: Value, name: Sym) -> Option<Value> {
        Some(self.plain(object))
            .filter(|inner| inner.tag() == Tag::OTHER)
            .and_then(|inner| self.special(inner, name))
    }

    /// The position that an index names in a sequence of this length.
    fn position(&self, sequence: Value, index: Value, length: u64, action: &str) -> Res<u64> {
        let kind = || match self.class_of(self.plain(sequence)).builtin() {
            Some(Ty::Str) => "string ",
            Some(Ty::List) => "list ",
            Some(Ty::Tuple) => "tuple ",
            Some(Ty::Range) => "range object ",
            _ => "",
        };
        let number = self.clamped_int(index).map_err(|signal| match kind() {
            _ if !signal.is(Ty::TypeError) => signal,
            "string " => Signal::type_error(format!(
                "string indices must be integers, not '{}'",
                self.type_name(index)
            )),
            kind => Signal::type_error(format!(
                "{kind}indices must be integers or slices, not {}",
                self.type_name(index)
            )),
        })?;
        let position = if number < 0 { length.checked_add_signed(number) } else { Some(number as u64) };
        position.filter(|&position| position < length).ok_or_else(|| match self.view(index) {
            View::Big(_) => Signal::error(Ty::IndexError, "cannot fit 'int' into an index-sized integer"),
            _ => Signal::error(Ty::IndexError, format!("{}{action}index out of range", kind())),
        })
    }

    /// `object[key]`.
    pub fn get_item(&mut self, object: Value, key: Value) -> Res<Value> {
        match self.hook(object, Sym::GETITEM).or_else(|| self.class_hook(object, Sym::CLASS_GETITEM)) {
            Some(method) => Err(self.result_of(method, &[object, key])),
            None => self.builtin_get_item(object, key),
        }
    }

    /// What follows when a dict lacks a key.
    pub(in crate::engine) fn missing(&self, dict: Value, key: Value) -> Signal {
        match self.hook(dict, Sym::MISSING) {
            Some(method) => self.result_of(method, &[dict, key]),
            None => Signal::error_with(Ty::KeyError, &[key]),
        }
    }

    /// `object[key]`, whatever `__getitem__` the object's class may add.
    pub fn builtin_get_item(&mut self, object: Value, key: Value) -> Res<Value> {
        match self.view(object) {
            View::Dict(table) => table.get(self, key)?.ok_or_else(|| self.missing(object, key)),
            View::List(_) | View::Tuple(_) | View::Str(_) | View::Bytes(_) | View::Range(_) => {
                if let View::Slice(parts) = self.view(key) {
                    return self.slice(object, parts);
                }
                let position = self.position(object, key, self.builtin_length(object).unwrap_or(0), "")?;
                if let Some(item) = self.item_at(object, position) {
                    return Ok(item);
                }
                let offset = self.byte_offset(object, position as usize)?;
                self.new_char(self.str(object)?[offset..].chars().next().unwrap_or_default())
            }
            // `list[int]` is the type itself: nothing reads the parameters.
            View::Class(class) if class.builtin().is_some() || self.is_container_class(class) => Ok(object),
            _ => match self.inner_special(object, Sym::GETITEM) {
                Some(method) => self.invoke(method, &[object, key]),
                None => {
                    Err(self
                        .misused(object, format!("'{}' object is not subscriptable", self.type_name(object))))
                }
            },
        }
    }

    /// `object[start:stop:step]`.
    pub(in crate::engine) fn get_slice(&mut self, object: Value, parts: [Value; 3]) -> Res<Value> {
        if let Some(run) = self.plain_run(object, parts) {
            if object.tag() == Tag::STR {
                return self.substring(object, run);
            }
            if run.len() <= 16 {
                let items = smallvec::SmallVec::<[Value; 16]>::from_slice(&self.sequence_at(object)[run]);
                return Ok(self.small_sequence(object.tag(), items.into_iter()));
            }
        }
        if matches!(object.tag(), Tag::STR | Tag::LIST | Tag::TUPLE) {
            return self.slice(object, parts);
        }
        let slice = self.new_slice(parts)?;
        self.get_item(object, slice)
    }

    /// The positions that plain bounds without a step take from a list, a tuple or ASCII text.
    #[inline(always)]
    fn plain_run(&self, object: Value, [start, stop, step]: [Value; 3]) -> Option<core::ops::Range<usize>> {
        self.note_marks(object.marks() | start.marks() | stop.marks() | step.marks());
        let length = match (object.tag(), step.tag()) {
            (Tag::LIST | Tag::TUPLE, Tag::NONE) => self.sequence_at(object).len(),
            (Tag::STR, Tag::NONE) => Some(self.strings.get(object.slot()).len())
                .filter(|&bytes| bytes == self.strings.chars(object.slot()))?,
            _ => return None,
        };
        let place = |bound: Value, default| match bound.tag() {
            Tag::NONE => Some(default),
            Tag::INT if bound.as_int() < 0 => {
                Some(length.saturating_sub(bound.as_int().unsigned_abs() as usize))
            }
            Tag::INT => Some(length.min(bound.slot())),
            _ => None,
        };
        let start = place(start, 0)?;
        Some(start..place(stop, length)?.max(start))
    }

    fn slice(&mut self, sequence: Value, parts: [Value; 3]) -> Res<Value> {
        let bounds = self.bounds(parts, self.builtin_length(sequence).unwrap_or(0) as usize)?;
        match self.view(sequence) {
            View::Str(_) if bounds.step == 1 => {
                let run = bounds.run();
                self.substring(
                    sequence,
                    self.byte_offset(sequence, run.start)?..self.byte_offset(sequence, run.end)?,
                )
            }
            View::Str(text) => {
                let (low, high) = if bounds.step > 0 {
                    (bounds.start, bounds.stop)
                } else {
                    (bounds.stop + 1, bounds.start + 1)
                };
                let text = &text[self.byte_offset(sequence, low as usize)?
                    ..self.byte_offset(sequence, high.max(low) as usize)?];
                self.charge(text.len())?;
                self.reserve(text.len())?;
                let stride = bounds.step.unsigned_abs() as usize;
                let taken: String = if bounds.step > 0 {
                    text.chars().step_by(stride).collect()
                } else {
                    text.chars().rev().step_by(stride).collect()
                };
                self.new_str(taken)
            }
            View::Bytes(bytes) => self.pick(bytes, bounds).and_then(|bytes| self.new_bytes(bytes)),
            View::List(items) => self.pick(items, bounds).and_then(|items| self.new_list(items)),
            View::Tuple(items) => self.pick(items, bounds).and_then(|items| self.new_tuple(items)),
            View::Range(range) => {
                let at = |position: i64| range.start.saturating_add(range.step.saturating_mul(position));
                self.new_range(Range {
                    start: at(bounds.start),
                    stop: at(bounds.stop),
                    step: range.step.saturating_mul(bounds.step),
                })
            }
            _ => Err(self.expected("a sequence", sequence)),
        }
    }

    fn pick<T: Copy>(&self, items: &[T], bounds: Bounds) -> Res<Vec<T>> {
        self.reserve(bounds.len() * size_of::<T>())?;
        self.charge(bounds.len() / 2)?;
        Ok(if bounds.step == 1 {
            items[bounds.run()].to_vec()
        } else {
            bounds.positions().map(|at| items[at]).collect()
        })
    }

    /// `object[key] = value`, or with `None`, `del object[key]`.
    pub fn set_item(&mut self, object: Value, key: Value, value: Option<Value>) -> Res<()> {
        let name = if value.is_some() { Sym::SETITEM } else { Sym::DELITEM };
        match self.hook(object, name) {
            Some(method) => {
                Err(self.result_of(method, &[object, key].into_iter().chain(value).collect::<Vec<_>>()))
            }
            None => self.builtin_set_item(object, key, value),
        }
    }

    /// As [`set_item`](Self::set_item), whatever special method the object's class may add.
    pub fn builtin_set_item(&mut self, object: Value, key: Value, value: Option<Value>) -> Res<()> {
        match (self.view(object), value) {
            (View::Dict(_), Some(value)) => self.insert(object, key, value),
            (View::Dict(_), None) => {
                self.remove(object, key)?.map(drop).ok_or_else(|| Signal::error_with(Ty::KeyError, &[key]))
            }
            (View::List(items), _) => {
                if let View::Slice(parts) = self.view(key) {
                    return self.splice(object, parts, value);
                }
                let position = self.position(object, key, items.len() as u64, "assignment ")? as usize;
                self.charge(if value.is_some() { 0 } else { (items.len() - position) / 4 })?;
                match value {
                    Some(value) => self.list_mut(object, 0)?[position] = value,
                    None => _ = self.list_mut(object, 0)?.remove(position),
                }
                Ok(())
            }
            _ => {
                match self.inner_special(object, if value.is_some() { Sym::SETITEM } else { Sym::DELITEM }) {
                    Some(method) => self
                        .invoke(method, &[object, key].into_iter().chain(value).collect::<Vec<_>>())
                        .map(drop),
                    None => {
                        let action = if value.is_some() {
                            "does not support item assignment"
                        } else {
                            "doesn't support item deletion"
                        };
                        Err(Signal::type_error(format!("'{}' object {action}", self.type_name(object))))
                    }
                }
            }
        }
    }

    fn splice(&mut self, list: Value, parts: [Value; 3], replacement: Option<Value>) -> Res<()> {
        let items = replacement.map(|iterable| self.items(iterable)).transpose()?;
        let length = self.list(list)?.len();
        let bounds = self.bounds(parts, length)?;
        let moved = match &items {
            Some(items) if items.len() == bounds.len() => 0,
            _ => length - bounds.start.min(bounds.stop).max(0) as usize,
        };
        self.charge(moved / 4)?;
        match items {
            _ if bounds.step == 1 => {
                let items = items.unwrap_or_default();
                self.list_mut(list, items.len().saturating_sub(bounds.len()))?.splice(bounds.run(), items);
            }
            Some(items) if items.len() == bounds.len() => {
                let target = self.list_mut(list, 0)?;
                bounds.positions().zip(items).for_each(|(position, item)| target[position] = item);
            }
            Some(items) => {
                let (given, wanted) = (items.len(), bounds.len());
                return Err(Signal::value_error(format!(
                    "attempt to assign sequence of size {given} to extended slice of size {wanted}"
                )));
            }
            None => {
                let target = self.list_mut(list, 0)?;
                bounds.positions().for_each(|position| target[position] = Value::UNSET);
                target.retain(|item| !item.is_unset());
            }
        }
        Ok(())
    }
}
