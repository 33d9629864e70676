//! Exception objects.

use alloc::string::String;

use crate::engine::{ClassId, Heap, Res, Sym, Ty, Value, value::Tag};

impl Heap {
    /// An exception with these `args`. The class's `__init__` is not called.
    pub fn new_exception(&mut self, class: ClassId, arguments: &[Value]) -> Res<Value> {
        let exception = self.new_instance(class, None)?;
        self.set_exception_arguments(exception, arguments)?;
        Ok(exception)
    }

    /// What `BaseException.__init__` does.
    pub fn set_exception_arguments(&mut self, exception: Value, mut arguments: &[Value]) -> Res<()> {
        if !self.is_instance(exception, Ty::BaseException) {
            return Err(self.expected("an exception", exception));
        }
        let names: &[Sym] = match arguments.len() {
            2..=3 if self.is_instance(exception, Ty::OSError) => &[Sym::ERRNO, Sym::STRERROR, Sym::FILENAME],
            _ if self.is_instance(exception, Ty::StopIteration) => &[Sym::VALUE],
            _ if self.is_instance(exception, Ty::SystemExit) => &[Sym::CODE],
            _ => &[],
        };
        let fields = names.iter().copied().zip(arguments.iter().copied());
        if names.len() == 3 {
            arguments = &arguments[..2];
        }
        let tuple = self.tuple_of(arguments)?;
        self.touch(exception);
        fields
            .chain([(Sym::ARGS, tuple)])
            .for_each(|(name, value)| self.put_attribute(exception, name, value));
        Ok(())
    }

    /// An attribute that an instance itself has, without running any script code.
    pub fn own_attribute(&self, object: Value, name: Sym) -> Option<Value> {
        self.note_marks(self.surface(object));
        (object.tag() == Tag::INSTANCE).then(|| self.instances[object.slot()].get(name))?
    }

    pub fn exception_arguments(&self, exception: Value) -> &[Value] {
        self.own_attribute(exception, Sym::ARGS)
            .and_then(|tuple| self.sequence(tuple).ok())
            .unwrap_or_default()
    }

    /// What to tell the script's author about an exception, beyond its message.
    pub fn exception_advice(&self, exception: Value) -> Option<&str> {
        self.str(self.own_attribute(exception, Sym::ADVICE)?).ok()
    }

    /// The value of an attribute that this exception has though it was never set.
    pub(super) fn exception_default(&self, exception: Value, name: Sym) -> Option<Value> {
        let owner = match name {
            Sym::CAUSE | Sym::CONTEXT | Sym::TRACEBACK | Sym::SUPPRESS_CONTEXT | Sym::ARGS | Sym::ADVICE => {
                Ty::BaseException
            }
            Sym::ERRNO | Sym::STRERROR | Sym::FILENAME | Sym::FILENAME2 => Ty::OSError,
            Sym::VALUE => Ty::StopIteration,
            Sym::CODE => Ty::SystemExit,
            _ => return None,
        };
        self.is_instance(exception, owner).then_some(if name == Sym::SUPPRESS_CONTEXT {
            Value::FALSE
        } else {
            Value::NONE
        })
    }

    /// `str(exception)` as the builtin classes give it.
    pub(super) fn write_message(&self, exception: Value, out: &mut String) -> Res<()> {
        let field =
            |name| self.own_attribute(exception, name).filter(|_| self.is_instance(exception, Ty::OSError));
        if let (Some(number), Some(reason)) = (field(Sym::ERRNO), field(Sym::STRERROR)) {
            out.push_str("[Errno ");
            self.text(number, out)?;
            out.push_str("] ");
            self.text(reason, out)?;
            let Some(path) = field(Sym::FILENAME).filter(|&path| !self.is_none(path)) else { return Ok(()) };
            out.push_str(": ");
            self.repr(path, out)?;
            let Some(other) = field(Sym::FILENAME2).filter(|&path| !self.is_none(path)) else {
                return Ok(());
            };
            out.push_str(" -> ");
            return self.repr(other, out);
        }
        match self.exception_arguments(exception) {
            [] => Ok(()),
            [key] if self.is_instance(exception, Ty::KeyError) => self.repr(*key, out),
            [message] => self.text(*message, out),
            several => self.write_items(exception, ["(", ")"], &mut several.iter().copied(), out),
        }
    }
}
