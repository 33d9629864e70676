//! `str.format` and `str.format_map`: templates with fields in braces.

use alloc::format;
use alloc::string::String;

use compact_str::CompactString;

use super::quote::write_code_escape;
use crate::builtins::Args;
use crate::builtins::text::buffer::{afford, append, map_chars};
use crate::engine::{Heap, Res, Signal, Sym, Ty, Value};

pub fn format(cx: &mut Heap, args: &Args) -> Res<Value> {
    Fields { positional: args.rest(), keywords: args.keywords(), mapping: None, numbering: None }
        .fill(cx, args[0])
}

pub fn format_map(cx: &mut Heap, args: &Args) -> Res<Value> {
    Fields { positional: &[], keywords: &[], mapping: Some(args[1]), numbering: None }.fill(cx, args[0])
}

/// `str(value)`, `repr(value)` or `ascii(value)`, by the letter that asks for it.
pub fn converted(cx: &Heap, value: Value, letter: char) -> Res<String> {
    let mut text = String::new();
    match letter {
        's' => cx.text(value, &mut text)?,
        'r' | 'a' => cx.repr(value, &mut text)?,
        _ => return Err(Signal::value_error(format!("Unknown conversion specifier {letter}"))),
    }
    if letter != 'a' {
        return Ok(text);
    }
    map_chars(cx, &text, |out, _, c| if c.is_ascii() { out.push(c) } else { write_code_escape(out, c) })
}

#[derive(Clone, Copy)]
enum Numbering {
    Manual,
    Automatic { next: usize },
}

struct Fields<'a> {
    positional: &'a [Value],
    keywords: &'a [(Sym, Value)],
    mapping: Option<Value>,
    numbering: Option<Numbering>,
}

impl Fields<'_> {
    fn fill(&mut self, cx: &mut Heap, template: Value) -> Res<Value> {
        afford(cx, 0, cx.str(template)?.len())?;
        let template = CompactString::new(cx.str(template)?);
        let mut out = String::with_capacity(template.len() + 16);
        self.expand(cx, &template, 0, &mut out)?;
        cx.new_str(out)
    }

    /// `depth` counts the specs that `rest` is inside.
    fn expand(&mut self, cx: &mut Heap, mut rest: &str, depth: usize, out: &mut String) -> Res<()> {
        while let Some(at) = memchr::memchr2(b'{', b'}', rest.as_bytes()) {
            append(cx, out, &rest[..at])?;
            let (brace, after) = rest[at..].split_at(1);
            rest = if after.starts_with(brace) {
                out.push_str(brace);
                &after[1..]
            } else if brace == "}" || after.is_empty() {
                return Err(Signal::value_error(format!("Single '{brace}' encountered in format string")));
            } else if depth > 1 {
                return Err(Signal::value_error("Max string recursion exceeded"));
            } else {
                self.field(cx, after, depth, out)?
            };
        }
        append(cx, out, rest)
    }

    /// Writes the field that `text` starts with, after its brace, and gives what follows it.
    fn field<'t>(&mut self, cx: &mut Heap, text: &'t str, depth: usize, out: &mut String) -> Res<&'t str> {
        let (name, conversion, spec, rest) = split_field(text).map_err(Signal::value_error)?;
        cx.charge(8 + text.len() - rest.len())?;
        let mut value = self.resolve(cx, name)?;
        if let Some(letter) = conversion {
            let text = converted(cx, value, letter)?;
            value = cx.new_str(text)?;
        }
        if spec.contains('{') {
            let mut expanded = String::new();
            self.expand(cx, spec, depth + 1, &mut expanded)?;
            cx.format(value, &expanded, out)?;
        } else {
            cx.format(value, spec, out)?;
        }
        Ok(rest)
    }

    /// The value of a name like `0`, `user.name` or `row[total]`.
    fn resolve(&mut self, cx: &mut Heap, name: &str) -> Res<Value> {
        let step_length = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
        let (first, mut rest) = name.split_at(step_length(name));
        let mut value = self.argument(cx, first)?;
        while !rest.is_empty() {
            let (step, is_attribute);
            (step, rest, is_attribute) = if let Some(after) = rest.strip_prefix('.') {
                let (step, rest) = after.split_at(step_length(after));
                (step, rest, true)
            } else {
                let (step, rest) = (rest.strip_prefix('[').and_then(|after| after.split_once(']')))
                    .ok_or_else(|| {
                        Signal::value_error("Only '.' or '[' may follow ']' in format field specifier")
                    })?;
                (step, rest, false)
            };
            if step.is_empty() {
                return Err(Signal::value_error("Empty attribute in format string"));
            }
            value = match index_in(step) {
                _ if is_attribute => cx.intern(step).and_then(|name| cx.attribute(value, name))?,
                Some(index) => cx.get_item(value, Value::count(index))?,
                None => cx.new_str(step).and_then(|key| cx.get_item(value, key))?,
            };
        }
        Ok(value)
    }

    fn argument(&mut self, cx: &mut Heap, name: &str) -> Res<Value> {
        let (index, numbering) = match (index_in(name), self.numbering) {
            (None, _) if !name.is_empty() => return self.keyword(cx, name),
            (None, None) => (0, Numbering::Automatic { next: 1 }),
            (None, Some(Numbering::Automatic { next })) => (next, Numbering::Automatic { next: next + 1 }),
            (Some(index), None | Some(Numbering::Manual)) => (index, Numbering::Manual),
            (index, _) => {
                let styles = ["manual field specification", "automatic field numbering"];
                let (from, to) = (styles[usize::from(index.is_some())], styles[usize::from(index.is_none())]);
                return Err(Signal::value_error(format!("cannot switch from {from} to {to}")));
            }
        };
        self.numbering = Some(numbering);
        self.positional.get(index).copied().ok_or_else(|| match self.mapping {
            Some(_) => Signal::value_error("Format string contains positional fields"),
            None => Signal::error(
                Ty::IndexError,
                format!("Replacement index {index} out of range for positional args tuple"),
            ),
        })
    }

    fn keyword(&self, cx: &mut Heap, name: &str) -> Res<Value> {
        cx.charge(self.keywords.len())?;
        if let Some((_, value)) = self.keywords.iter().find(|(keyword, _)| cx.name(*keyword) == name) {
            return Ok(*value);
        }
        let key = cx.new_str(name)?;
        self.mapping.map_or_else(
            || Err(Signal::error_with(Ty::KeyError, &[key])),
            |mapping| cx.get_item(mapping, key),
        )
    }
}

fn index_in(name: &str) -> Option<usize> {
    name.parse::<u32>().ok().filter(|_| !name.starts_with('+')).map(|index| index as usize)
}

/// Splits `name!conversion:spec}rest` into those four.
fn split_field(text: &str) -> Result<(&str, Option<char>, &str, &str), &'static str> {
    let mut in_brackets = false;
    let name_length = text.bytes().position(|byte| {
        in_brackets = if in_brackets { byte != b']' } else { byte == b'[' };
        !in_brackets && matches!(byte, b'{' | b'}' | b'!' | b':')
    });
    let (name, mut rest) = text.split_at(name_length.ok_or("expected '}' before end of string")?);
    let mut conversion = None;
    if let Some(after) = rest.strip_prefix('!') {
        let letter = after.chars().next().ok_or("end of string while looking for conversion specifier")?;
        (conversion, rest) = (Some(letter), &after[letter.len_utf8()..]);
    }
    let spec = match rest.as_bytes().first() {
        Some(b'}') => return Ok((name, conversion, "", &rest[1..])),
        Some(b':') => &rest[1..],
        None => rest,
        Some(_) if conversion.is_some() => return Err("expected ':' after conversion specifier"),
        Some(_) => return Err("unexpected '{' in field name"),
    };
    let mut depth = 1usize;
    let length = spec.bytes().position(|byte| {
        depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        depth == 0
    });
    let length = length.ok_or("unmatched '{' in format spec")?;
    Ok((name, conversion, &spec[..length], &spec[length + 1..]))
}
