//! The instructions that build containers and strings, and take them apart.

use alloc::{format, string::String, vec::Vec};

use crate::{
    bytecode::Conversion,
    engine::{Heap, Res, Signal, Sym, Table, Ty, Value, View, text, value::Tag},
};

impl Heap {
    /// Adds the items of an iterable to a list or a set, or the entries of a mapping to a dict.
    pub(super) fn extend(&mut self, target: Value, items: Value) -> Res<()> {
        match target.tag() {
            Tag::LIST => {
                let before = self.sequences[target.slot()].items.len();
                self.extend_list(target, items)?;
                // What has been spread decides where each later item stands. A call goes by these labels.
                let marks = self.read.get();
                if marks != 0 {
                    let added = &mut self.sequences[target.slot()].items[before..];
                    added.iter_mut().for_each(|item| *item = item.marked(marks));
                }
                Ok(())
            }
            Tag::DICT => {
                self.entries(items)?.into_iter().try_for_each(|(key, value)| self.insert(target, key, value))
            }
            _ => self.items(items)?.into_iter().try_for_each(|item| self.insert(target, item, Value::NONE)),
        }?;
        // That there was nothing to add also decides the shape.
        self.touch(target);
        Ok(())
    }

    /// The mapping, if it is a dict. Any other is converted to one.
    pub(super) fn as_dict(&self, mapping: Value) -> Res<Value> {
        match self.view(mapping) {
            View::Dict(_) if !self.has_own_order(mapping) => Ok(mapping),
            _ if self.has_method(mapping, Sym::KEYS) => {
                Err(self.convert(mapping, Value::ty(Ty::Dict), |_, _, dict| Ok(dict)))
            }
            _ => Err(Signal::type_error(format!("'{}' object is not a mapping", self.type_name(mapping)))),
        }
    }

    fn entries(&self, mapping: Value) -> Res<Vec<(Value, Value)>> {
        let table = self.dict(self.as_dict(mapping)?)?;
        self.charge(table.len() * 4)?;
        self.reserve(table.size())?;
        Ok(table.iter().collect())
    }

    /// Adds `**mapping` to the keywords of a call.
    pub(super) fn merge_keywords(&mut self, keywords: Value, mapping: Value) -> Res<()> {
        let (entries, marks) = (self.entries(mapping)?, self.read.get());
        for &(key, _) in &entries {
            let name = self.str(key).map_err(|_| Signal::type_error("keywords must be strings"))?;
            if self.lookup(keywords, self.plain(key))?.is_some() {
                return Err(Signal::type_error(format!("got multiple values for keyword argument '{name}'")));
            }
        }
        entries
            .into_iter()
            .try_for_each(|(key, value)| self.insert(keywords, self.plain(key), value.marked(marks)))?;
        // That there was nothing to add also decides the keywords.
        self.table_mut(keywords).map(drop)
    }

    pub(super) fn table_of(&self, mut entries: impl Iterator<Item = (Value, Value)>) -> Res<Table> {
        let mut table = Table::with_capacity(entries.size_hint().0);
        entries.try_for_each(|(key, value)| table.insert(self, key, value))?;
        Ok(table)
    }

    /// Appends one piece of an f-string.
    #[inline]
    pub(super) fn write_piece(
        &mut self,
        value: Value,
        conversion: Conversion,
        spec: Option<Value>,
        out: &mut String,
    ) -> Res<()> {
        let Some(spec) = spec else {
            return match (conversion, value.tag()) {
                (Conversion::None, Tag::STR) => self.write(self.str(value)?, out),
                (Conversion::None, Tag::INT) => {
                    out.push_str(itoa::Buffer::new().format(self.int(value)?));
                    Ok(())
                }
                (Conversion::None, _) => self.format(value, "", out),
                (Conversion::Str, _) => self.text(value, out),
                (Conversion::Repr, _) => self.repr(value, out),
                (Conversion::Ascii, _) => {
                    let mut shown = String::new();
                    self.repr(value, &mut shown)?;
                    self.write_ascii(&shown, out)
                }
            };
        };
        let mut value = value;
        if conversion != Conversion::None {
            let mut converted = String::new();
            self.write_piece(value, conversion, None, &mut converted)?;
            value = self.new_str(converted)?;
        }
        let spec = compact_str::CompactString::new(self.str(spec)?);
        self.format(value, &spec, out)
    }

    /// Appends text with an escape for each character that is not ASCII.
    pub fn write_ascii(&self, text: &str, out: &mut String) -> Res<()> {
        self.reserve(out.len() + 2 * text.len())?;
        text::quote::write_ascii(self, out, text)
    }

    /// One value for each of `count` targets. The target at `star` gets a list.
    pub(super) fn unpack(&mut self, source: Value, count: usize, star: Option<usize>) -> Res<Vec<Value>> {
        let mut items = match self.view(source) {
            View::None | View::Bool(_) | View::Int(_) | View::Big(_) | View::Float(_) => {
                return Err(Signal::type_error(format!(
                    "cannot unpack non-iterable {} object",
                    self.type_name(source)
                )));
            }
            // It may be endless, so a task takes its items one by one.
            View::Other | View::Range(_) if star.is_none() => return Err(Signal::needs_task()),
            _ => self.items(source)?,
        };
        let (found, least) = (items.len(), count - usize::from(star.is_some()));
        match star {
            _ if found < least => {
                let expected = if star.is_some() { "at least " } else { "" };
                Err(Signal::value_error(format!(
                    "not enough values to unpack (expected {expected}{least}, got {found})"
                )))
            }
            None if found > count => {
                Err(Signal::value_error(format!("too many values to unpack (expected {count})")))
            }
            None => Ok(items),
            Some(star) => {
                let middle = items.drain(star..star + found - least).collect();
                items.insert(star, self.new_list(middle)?);
                Ok(items)
            }
        }
    }

    /// An exception, from one or from its class.
    pub fn instantiate(&self, exception: Value) -> Res<Value> {
        fn require_exception(cx: &Heap, value: Value) -> Res<Value> {
            let refusal = || Signal::type_error("exceptions must derive from BaseException");
            cx.is_instance(value, Ty::BaseException).then_some(value).ok_or_else(refusal)
        }
        match self.view(exception) {
            View::Class(class) if self.native_base(class).is_a(Ty::BaseException) => {
                Err(self.convert_by_calling(exception, |cx, _, made| require_exception(cx, made)))
            }
            _ => require_exception(self, exception),
        }
    }
}
