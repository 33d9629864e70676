//! Values as text: `repr`, `str` and `format`.

use alloc::{format, string::String, vec::Vec};
use core::fmt::Write;

use crate::engine::{
    ClassId, DictPart, Heap, Res, Signal, Sym, Table, Ty, Value, View, Wrapper, text, value::Tag,
};

/// A place in some text for what a script's `__str__` or `__repr__` will give.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Gap {
    pub at: usize,
    pub value: Value,
    /// Unset for a native object whose `str()` needs a conversion.
    pub method: Value,
    /// The labels that had been read when it was reached.
    pub marks: u64,
}

/// The gaps in the text that a task is writing.
pub(in crate::engine) struct Gaps {
    /// The address of that `String`. A gap in any other could not be filled.
    pub buffer: usize,
    pub found: Vec<Gap>,
}

impl Heap {
    /// Appends `repr(value)`.
    pub fn repr(&self, value: Value, out: &mut String) -> Res<()> {
        match self.hook(value, Sym::REPR) {
            Some(method) => self.leave_gap(method, value, out),
            None => self.write_builtin_repr(value, out),
        }
    }

    /// Appends `str(value)`.
    pub fn text(&self, value: Value, out: &mut String) -> Res<()> {
        match self.hook(value, Sym::STR) {
            Some(method) => self.leave_gap(method, value, out),
            None => self.write_text(value, out),
        }
    }

    /// A `ValueError` whose message has `repr(value)` between two texts.
    #[cold]
    pub fn value_error_about(&mut self, before: &str, value: Value, after: &str) -> Signal {
        let mut message = String::from(before);
        match self.repr(value, &mut message) {
            Ok(()) => Signal::value_error(message + after),
            Err(signal) if !signal.needs_script() => signal,
            Err(_) => match (self.new_str(before), self.new_str(after)) {
                (Ok(before), Ok(after)) => {
                    self.prelude_error("_objects", "value_error", &[before, value, after])
                }
                (Err(signal), _) | (_, Err(signal)) => signal,
            },
        }
    }

    /// Appends `format(value, spec)`.
    pub fn format(&mut self, value: Value, spec: &str, out: &mut String) -> Res<()> {
        if matches!(value.tag(), Tag::INSTANCE | Tag::OTHER)
            && let Some(method) = self.special(value, Sym::FORMAT)
        {
            let spec = self.new_str(spec)?;
            let text = self.invoke(method, &[value, spec]).map_err(Signal::for_task)?;
            return self.write(self.str(text)?, out);
        }
        if spec.is_empty() {
            self.text(value, out)
        } else {
            text::format::format_value(self, value, spec, out)
        }
    }

    /// Appends text, within the limits.
    #[inline]
    pub fn write(&self, text: &str, out: &mut String) -> Res<()> {
        self.charge(1 + text.len() / 16)?;
        self.reserve(out.len() + text.len())?;
        out.push_str(text);
        Ok(())
    }

    fn leave_gap(&self, method: Value, value: Value, out: &mut String) -> Res<()> {
        self.note(method);
        match &mut *self.gaps.borrow_mut() {
            Some(gaps) if gaps.buffer == core::ptr::from_ref::<String>(out).addr() => {
                self.charge(4)?;
                self.reserve(out.len() + gaps.found.len() * size_of::<Gap>())?;
                gaps.found.push(Gap { at: out.len(), value, method, marks: self.read.get() });
                Ok(())
            }
            _ => Err(Signal::needs_task()),
        }
    }

    /// `str(value)` for a class with no `__str__` of its own.
    pub fn write_text(&self, value: Value, out: &mut String) -> Res<()> {
        match self.view(value) {
            View::Str(text) => self.write(text, out),
            View::Object(object) if !self.is_hooked(value, Sym::REPR.hook()) => {
                let start = out.len();
                match self.descend(|| object.text(self, out)) {
                    Err(signal) if signal.needs_script() && object.convertible_part().is_some() => {
                        out.truncate(start);
                        self.leave_gap(Value::UNSET, value, out)
                    }
                    written => written,
                }
            }
            View::Other if self.is_instance(value, Ty::BaseException) => {
                self.descend(|| self.write_message(value, out))
            }
            _ => self.repr(value, out),
        }
    }

    /// `repr(value)` for a class with no `__repr__` of its own.
    pub fn write_builtin_repr(&self, value: Value, out: &mut String) -> Res<()> {
        self.charge(4)?;
        self.reserve(out.len())?;
        match self.view(value) {
            View::List(items) => self.write_items(value, ["[", "]"], &mut items.iter().copied(), out),
            View::Tuple(items) => self.write_items(
                value,
                ["(", if items.len() == 1 { ",)" } else { ")" }],
                &mut items.iter().copied(),
                out,
            ),
            View::Dict(table) => self.write_entries(value, ["{", "}"], ["", ": ", ""], table, out),
            View::Set(table) if value.tag() == Tag::SET && !table.is_empty() => {
                self.write_items(value, ["{", "}"], &mut table.keys(), out)
            }
            View::Set(table) | View::FrozenSet(table) => {
                out.push_str(self.type_name(value));
                self.write_items(
                    value,
                    if table.is_empty() { ["(", ")"] } else { ["({", "})"] },
                    &mut table.keys(),
                    out,
                )
            }
            View::DictView(DictPart::Keys, table) => {
                self.write_items(value, ["dict_keys([", "])"], &mut table.keys(), out)
            }
            View::DictView(DictPart::Values, table) => {
                self.write_items(value, ["dict_values([", "])"], &mut table.values(), out)
            }
            View::DictView(DictPart::Items, table) => {
                self.write_entries(value, ["dict_items([", "])"], ["(", ", ", ")"], table, out)
            }
            View::Slice(parts) => self.write_items(value, ["slice(", ")"], &mut parts.into_iter(), out),
            View::Object(object) => self.descend(|| object.repr(self, out)),
            View::Other if self.is_instance(value, Ty::BaseException) => {
                out.push_str(self.type_name(value));
                self.write_items(value, ["(", ")"], &mut self.exception_arguments(value).iter().copied(), out)
            }
            _ => self.write_leaf(value, out),
        }
    }

    /// A value with no others inside. It is apart, to keep the frames of the recursion small.
    #[inline(never)]
    fn write_leaf(&self, value: Value, out: &mut String) -> Res<()> {
        match self.view(value) {
            View::None => out.push_str("None"),
            View::Bool(truth) => out.push_str(if truth { "True" } else { "False" }),
            View::Int(number) => out.push_str(itoa::Buffer::new().format(number)),
            View::Big(number) => crate::engine::numbers::big::write_big(self, number, out)?,
            View::Float(number) => text::float::write_float(out, number),
            View::Str(string) => text::quote::quote_str(self, out, string)?,
            View::Bytes(bytes) => text::quote::quote_bytes(self, out, bytes)?,
            view => self.write_description(value, view, out)?,
        }
        Ok(())
    }

    /// Writes a container between its brackets, or `...` if it is inside itself.
    fn enclose(
        &self,
        container: Value,
        brackets: [&str; 2],
        out: &mut String,
        inside: impl FnOnce(&mut String) -> Res<()>,
    ) -> Res<()> {
        out.push_str(brackets[0]);
        if self.showing.borrow().iter().any(|outer| outer.same(container)) {
            out.push_str("...");
        } else {
            self.showing.borrow_mut().push(container);
            let written = self.descend(|| inside(out));
            self.showing.borrow_mut().pop();
            written?;
        }
        out.push_str(brackets[1]);
        Ok(())
    }

    pub(super) fn write_items(
        &self,
        container: Value,
        brackets: [&str; 2],
        items: &mut dyn Iterator<Item = Value>,
        out: &mut String,
    ) -> Res<()> {
        self.enclose(container, brackets, out, |out| {
            for (position, item) in items.enumerate() {
                out.push_str(if position > 0 { ", " } else { "" });
                self.repr(item, out)?;
            }
            Ok(())
        })
    }

    fn write_entries(
        &self,
        container: Value,
        brackets: [&str; 2],
        pair: [&str; 3],
        table: &Table,
        out: &mut String,
    ) -> Res<()> {
        self.enclose(container, brackets, out, |out| {
            for (position, (key, value)) in table.iter().enumerate() {
                out.extend([if position > 0 { ", " } else { "" }, pair[0]]);
                self.repr(key, out)?;
                out.push_str(pair[1]);
                self.repr(value, out)?;
                out.push_str(pair[2]);
            }
            Ok(())
        })
    }

    /// A class's name after its module's, unless that is `builtins`.
    pub fn class_path(&self, class: ClassId) -> String {
        let part = |name| self.own_member(class, name).and_then(|part| self.str(part).ok());
        let name = part(Sym::QUALNAME).unwrap_or(self.class_name(class));
        match (class.builtin(), part(Sym::MODULE).unwrap_or("__main__")) {
            (Some(ty), _) => ty.path().into(),
            (None, "builtins") => name.into(),
            (None, module) => format!("{module}.{name}"),
        }
    }

    fn write_description(&self, value: Value, view: View<'_>, out: &mut String) -> Res<()> {
        let (slot, address) = (value.slot(), self.identity(value));
        let _ = match (view, value.tag()) {
            (View::Range(range), _) if range.step == 1 => {
                write!(out, "range({}, {})", range.start, range.stop)
            }
            (View::Range(range), _) => write!(out, "range({}, {}, {})", range.start, range.stop, range.step),
            (View::Class(class), _) => match self.class_hook(value, Sym::CLASS_REPR) {
                Some(method) => return self.leave_gap(method, value, out),
                None => write!(out, "<class '{}'>", self.class_path(class)),
            },
            (View::Wrapper(Wrapper::Method { receiver, .. }), _) => {
                write!(out, "<bound method of {} object>", self.type_name(receiver))
            }
            (_, Tag::ELLIPSIS) => write!(out, "Ellipsis"),
            (_, Tag::NOT_IMPLEMENTED) => write!(out, "NotImplemented"),
            (_, Tag::NATIVE) => write!(out, "<built-in function {}>", self.native_at(slot).short_name()),
            (_, Tag::MODULE) => write!(out, "<module '{}'>", self.library.modules[slot].name),
            (_, Tag::FUNCTION) => {
                write!(
                    out,
                    "<function {} at {address:#x}>",
                    self.library.code(self.functions[slot].routine).qualified_name
                )
            }
            (_, Tag::GENERATOR) => {
                let name = &self.library.code(self.generators[slot].routine).qualified_name;
                write!(out, "<{} object {name} at {address:#x}>", self.type_name(value))
            }
            _ => write!(out, "<{} object at {address:#x}>", self.class_path(self.class_of(value))),
        };
        Ok(())
    }
}
