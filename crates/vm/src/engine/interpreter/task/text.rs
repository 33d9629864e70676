//! Values as text, with a script's `__repr__`, `__str__` and `__format__`.
//!
//! The heap's own walk writes all that it can, and leaves a gap for each such method. The task fills them in order.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use super::{Pending, Task};
use crate::{
    bytecode::Conversion,
    engine::{
        Heap, Res, Signal, Sym, Value, View,
        protocol::{Gap, Gaps},
        value::Tag,
    },
};

impl Task {
    /// Appends `repr(value)`.
    pub fn repr<'a>(&'a mut self, value: Value, out: &'a mut String) -> Pending<'a, ()> {
        self.write_with(Heap::repr, value, out)
    }

    /// Appends `str(value)`.
    pub fn text<'a>(&'a mut self, value: Value, out: &'a mut String) -> Pending<'a, ()> {
        self.write_with(Heap::text, value, out)
    }

    /// `str(value)`, `repr(value)` or `ascii(value)`.
    pub async fn converted(&mut self, value: Value, conversion: Conversion) -> Res<String> {
        let mut text = String::new();
        match conversion {
            Conversion::None | Conversion::Str => self.text(value, &mut text).await?,
            Conversion::Repr | Conversion::Ascii => self.repr(value, &mut text).await?,
        }
        if conversion == Conversion::Ascii {
            self.write_ascii(&core::mem::take(&mut text), &mut text)?;
        }
        Ok(text)
    }

    /// Appends `format(value, spec)`.
    pub async fn format(&mut self, value: Value, spec: &str, out: &mut String) -> Res<()> {
        let may_have_method = matches!(value.tag(), Tag::INSTANCE | Tag::OTHER);
        if let Some(method) = may_have_method.then(|| self.special(value, Sym::FORMAT)).flatten() {
            let spec = self.new_str(spec)?;
            let text = self.invoke(method, [value, spec]).await?;
            return self.write(self.str(text)?, out);
        }
        if spec.is_empty() {
            return self.text(value, out).await;
        }
        let start = out.len();
        let write = |cx: &mut Heap, [value]: [Value; 1]| {
            out.truncate(start);
            cx.format(value, spec, out)
        };
        self.plainly([value], write).await
    }

    /// Makes a string, after a collection if it would not otherwise fit.
    pub async fn finish_text(&mut self, text: String) -> Res<Value> {
        self.plainly([], |cx, []| cx.reserve(text.capacity())).await?;
        self.new_str(text)
    }

    /// Appends what one of the heap's ways of showing a value writes.
    pub fn write_with<'a>(
        &'a mut self,
        write: fn(&Heap, Value, &mut String) -> Res<()>,
        value: Value,
        out: &'a mut String,
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let start = out.len();
            let walk = |cx: &mut Heap, [value]: [Value; 1]| {
                out.truncate(start);
                cx.gaps.replace(Some(Gaps {
                    buffer: core::ptr::from_ref::<String>(out).addr(),
                    found: Vec::new(),
                }));
                let written = write(cx, value, out);
                let gaps = cx.gaps.take();
                written.map(|()| gaps.map(|gaps| gaps.found).unwrap_or_default())
            };
            let gaps = self.plainly([value], walk).await?;
            let Some(mut from) = gaps.first().map(|gap| gap.at) else { return Ok(()) };
            let (offset, around, kept) = (from, out.split_off(from), self.keep(&[]));
            gaps.iter().for_each(|gap| _ = self.keep(&[gap.value, gap.method]));
            for gap in gaps {
                self.write(around.get(from - offset..gap.at - offset).unwrap_or_default(), out)?;
                self.fill(gap, out).await?;
                from = gap.at;
            }
            self.release(kept);
            self.write(around.get(from - offset..).unwrap_or_default(), out)
        })
    }

    async fn fill(&mut self, Gap { value, method, marks, .. }: Gap, out: &mut String) -> Res<()> {
        if method.is_unset() {
            let start = out.len();
            let of_object = |cx: &mut Heap, [value]: [Value; 1]| {
                out.truncate(start);
                if let View::Object(object) = cx.view(value) { object.text(cx, out) } else { Ok(()) }
            };
            return self.plainly([value], of_object).await;
        }
        // The call depends on what led to this value, and not on the rest of the text.
        let rest = self.read.replace(marks);
        let result = self.call(method, &[value]).await;
        self.note_marks(rest);
        let result = result?;
        let not_text = |_| {
            let got = self.type_name(result);
            Signal::type_error(format!("__str__ or __repr__ returned non-string (type {got})"))
        };
        self.write(self.str(result).map_err(not_text)?, out)
    }
}
