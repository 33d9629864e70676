//! Writes values as JSON.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use super::scan::plain_length;
use crate::{
    builtins::Args,
    engine::{
        Heap, Res, Signal, Table, Value, View,
        text::{
            buffer::{afford, append},
            float::write_float,
            spec::push_repeated,
        },
    },
};

/// `json.dumps(obj, **options)`.
pub fn dumps(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut encoder = Encoder::new(cx);
    let written = encoder.configure(args).and_then(|()| encoder.value(args[0], 0));
    if encoder.needs_prelude {
        return Err(cx.hand_over_with("json", "_dumps", &[args[0]], args.keywords()));
    }
    let out = written.map(|()| encoder.out)?;
    cx.new_str(out)
}

/// `_json.is_flat(value)`: whether it is a scalar of JSON's, or a container of nothing else.
pub fn is_flat(cx: &mut Heap, args: &Args) -> Res<Value> {
    let is_scalar = |value| {
        matches!(
            cx.view(value),
            View::None | View::Bool(_) | View::Int(_) | View::Big(_) | View::Float(_) | View::Str(_)
        )
    };
    Ok(Value::bool(match cx.view(args[0]) {
        View::List(items) | View::Tuple(items) => {
            cx.charge(items.len()).map(|()| items.iter().copied().all(is_scalar))?
        }
        View::Dict(table) => cx.charge(table.len()).map(|()| table.values().all(is_scalar))?,
        _ => is_scalar(args[0]),
    }))
}

struct Encoder<'a> {
    cx: &'a Heap,
    out: String,
    skip_keys: bool,
    ensure_ascii: bool,
    allow_nan: bool,
    sort_keys: bool,
    indent: Option<String>,
    item_separator: &'a str,
    key_separator: &'a str,
    has_default: bool,
    /// Set, with an error, when a script's code has to run: an encoder class, or `default`.
    needs_prelude: bool,
    /// The containers being written, outermost first.
    inside: Vec<Value>,
}

impl<'a> Encoder<'a> {
    fn new(cx: &'a Heap) -> Self {
        Encoder {
            cx,
            out: String::with_capacity(64),
            skip_keys: false,
            ensure_ascii: true,
            allow_nan: true,
            sort_keys: false,
            indent: None,
            item_separator: ", ",
            key_separator: ": ",
            has_default: false,
            needs_prelude: false,
            inside: Vec::new(),
        }
    }

    fn configure(&mut self, args: &Args) -> Res<()> {
        let cx = self.cx;
        let mut separators = None;
        for &(name, value) in args.keywords() {
            match (cx.name(name), cx.view(value)) {
                ("indent" | "separators" | "default" | "cls", View::None) => {}
                // Without the check a cycle would end in a RecursionError, which nobody asks for.
                ("check_circular", _) => {}
                ("skipkeys", _) => self.skip_keys = cx.truth(value)?,
                ("ensure_ascii", _) => self.ensure_ascii = cx.truth(value)?,
                ("allow_nan", _) => self.allow_nan = cx.truth(value)?,
                ("sort_keys", _) => self.sort_keys = cx.truth(value)?,
                ("default", _) => self.has_default = true,
                ("separators", View::List(&[item, key]) | View::Tuple(&[item, key])) => {
                    separators = Some((cx.str(item)?, cx.str(key)?));
                }
                ("separators", _) => return Err(cx.expected("a pair of separators", value)),
                ("indent", View::Str(text)) => append(cx, self.indent.insert(String::new()), text)?,
                ("indent", _) => {
                    let width = usize::try_from(cx.int(value)?).unwrap_or(0);
                    afford(cx, 0, width)?;
                    push_repeated(self.indent.insert(String::new()), ' ', width);
                }
                (name, _) => {
                    self.needs_prelude = true;
                    return Err(Signal::type_error(format!("unexpected keyword argument '{name}'")));
                }
            }
        }
        let usual = (if self.indent.is_some() { "," } else { ", " }, ": ");
        (self.item_separator, self.key_separator) = separators.unwrap_or(usual);
        Ok(())
    }

    fn value(&mut self, value: Value, depth: usize) -> Res<()> {
        afford(self.cx, self.out.len(), 32)?;
        match self.cx.view(value) {
            View::Str(text) => self.string(text),
            View::List([]) | View::Tuple([]) => append(self.cx, &mut self.out, "[]"),
            View::Dict(table) if table.is_empty() => append(self.cx, &mut self.out, "{}"),
            View::List(items) | View::Tuple(items) => self.array(value, items, depth + 1),
            View::Dict(table) => self.object(value, table, depth + 1),
            view if self.scalar(value, view)? => Ok(()),
            _ => Err(self.unserialisable(value)),
        }
    }

    #[cold]
    fn unserialisable(&mut self, value: Value) -> Signal {
        self.needs_prelude = self.has_default;
        let name = self.cx.type_name(value);
        let name = name.rsplit('.').next().unwrap_or_default();
        Signal::type_error(format!("Object of type {name} is not JSON serializable"))
    }

    /// Writes `None`, a bool or a number, and says whether the value was one.
    #[inline]
    fn scalar(&mut self, value: Value, view: View) -> Res<bool> {
        match view {
            View::None => self.out.push_str("null"),
            View::Bool(truth) => self.out.push_str(if truth { "true" } else { "false" }),
            View::Int(number) => self.out.push_str(itoa::Buffer::new().format(number)),
            View::Big(_) => self.cx.repr(self.cx.plain(value), &mut self.out)?,
            View::Float(x) if x.is_finite() => write_float(&mut self.out, x),
            View::Float(_) if !self.allow_nan => {
                return Err(Signal::value_error("Out of range float values are not JSON compliant"));
            }
            View::Float(x) => self.out.push_str(if x.is_nan() {
                "NaN"
            } else if x > 0.0 {
                "Infinity"
            } else {
                "-Infinity"
            }),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn string(&mut self, mut text: &str) -> Res<()> {
        self.out.push('"');
        loop {
            let (plain, rest) = text.split_at(plain_length(text.as_bytes(), self.ensure_ascii));
            append(self.cx, &mut self.out, plain)?;
            let Some(c) = rest.chars().next() else { break };
            match c {
                '"' => self.out.push_str("\\\""),
                '\\' => self.out.push_str("\\\\"),
                '\n' => self.out.push_str("\\n"),
                '\r' => self.out.push_str("\\r"),
                '\t' => self.out.push_str("\\t"),
                '\x08' => self.out.push_str("\\b"),
                '\x0c' => self.out.push_str("\\f"),
                _ => {
                    c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(self.out, "\\u{unit:04x}"))
                }
            }
            text = &rest[c.len_utf8()..];
        }
        self.out.push('"');
        Ok(())
    }

    fn open(&mut self, container: Value, bracket: char, depth: usize) -> Res<()> {
        self.cx.charge(4 + depth / 4)?;
        if self.inside.iter().any(|&outer| self.cx.identical(outer, container)) {
            return Err(Signal::value_error("Circular reference detected"));
        }
        self.cx.check_depth(depth)?;
        self.inside.push(container);
        self.out.push(bracket);
        self.new_line(depth)
    }

    fn close(&mut self, bracket: char, depth: usize) -> Res<()> {
        self.inside.pop();
        self.new_line(depth - 1).map(|()| self.out.push(bracket))
    }

    #[inline]
    fn new_line(&mut self, depth: usize) -> Res<()> {
        let Some(indent) = &self.indent else { return Ok(()) };
        self.out.push('\n');
        (0..depth).try_for_each(|_| append(self.cx, &mut self.out, indent))
    }

    /// Writes a separator. The usual two are constants here, which saves a call to copy each.
    #[inline(always)]
    fn punctuate(&mut self, separator: &str) -> Res<()> {
        match separator {
            ", " => self.out.push_str(", "),
            ": " => self.out.push_str(": "),
            _ => append(self.cx, &mut self.out, separator)?,
        }
        Ok(())
    }

    #[inline]
    fn between_items(&mut self, depth: usize) -> Res<()> {
        self.punctuate(self.item_separator).and_then(|()| self.new_line(depth))
    }

    fn array(&mut self, container: Value, items: &[Value], depth: usize) -> Res<()> {
        self.open(container, '[', depth)?;
        for (index, &item) in items.iter().enumerate() {
            if index > 0 {
                self.between_items(depth)?;
            }
            self.value(item, depth)?;
        }
        self.close(']', depth)
    }

    fn object(&mut self, container: Value, table: &Table, depth: usize) -> Res<()> {
        self.open(container, '{', depth)?;
        let sorted = if self.sort_keys { sorted_entries(self.cx, table)? } else { Vec::new() };
        let (mut sorted, mut entries, mut is_first) = (sorted.into_iter(), table.iter(), true);
        while let Some((key, value)) = if self.sort_keys { sorted.next() } else { entries.next() } {
            if self.key(key, is_first, depth)? {
                self.value(value, depth)?;
                is_first = false;
            }
        }
        self.close('}', depth)
    }

    /// Writes a key with the punctuation around it, unless it is one to skip.
    fn key(&mut self, key: Value, is_first: bool, depth: usize) -> Res<bool> {
        let start = self.out.len();
        if !is_first {
            self.between_items(depth)?;
        }
        match self.cx.view(key) {
            View::Str(text) => self.string(text)?,
            view => {
                self.cx.charge(2)?;
                self.out.push('"');
                if !self.scalar(key, view)? {
                    self.out.truncate(start);
                    let message =
                        format!("keys must be str, int, float, bool or None, not {}", self.cx.type_name(key));
                    return if self.skip_keys { Ok(false) } else { Err(Signal::type_error(message)) };
                }
                self.out.push('"');
            }
        }
        self.punctuate(self.key_separator).map(|()| true)
    }
}

/// The entries in the order of their keys, which must be all strings or all numbers.
fn sorted_entries(cx: &Heap, table: &Table) -> Res<Vec<(Value, Value)>> {
    cx.reserve_items(table.len() * 6)?;
    let mut entries = Vec::with_capacity(table.len());
    let first = table.keys().next().unwrap_or_default();
    for (key, value) in table.iter() {
        let text = if let View::Str(text) = cx.view(key) { Some(text) } else { None };
        // Python's own comparison raises the error for a key that doesn't go with the first.
        if text.is_some() != matches!(cx.view(first), View::Str(_)) || (cx.is_none(key) && table.len() > 1) {
            match cx.less(cx.plain(key), cx.plain(first)) {
                // Such a key is refused when it is written.
                Err(signal) if signal.needs_script() => {}
                compared => _ = compared?,
            }
        }
        let number = match cx.view(key) {
            View::Int(number) => (number as f64, number),
            View::Bool(_) | View::Big(_) | View::Float(_) => (cx.float(key)?, 0),
            _ => (0.0, 0),
        };
        cx.charge((4 + text.map_or(0, str::len) / 32) * (table.len().ilog2() as usize + 1))?;
        entries.push((text, number, key, value));
    }
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.0.total_cmp(&b.1.0)).then(a.1.1.cmp(&b.1.1)));
    Ok(entries.into_iter().map(|(_, _, key, value)| (key, value)).collect())
}
