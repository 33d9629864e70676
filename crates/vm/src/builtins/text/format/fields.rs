//! `str.format` and `str.format_map`: templates with fields in braces.

use alloc::string::String;
use alloc::{boxed::Box, format};

use compact_str::CompactString;

use crate::{
    builtins::{Args, Native},
    bytecode::Conversion,
    engine::{
        Halt, Heap, Pending, Res, Signal, Sym, Task, Ty, Value,
        text::buffer::{afford, append},
    },
};

pub const NATIVES: &[Native] = &[Native::new("_formatting.pieces", "template, /", pieces)];

/// An iterator over a template's pieces, as `string.Formatter.parse` gives them.
fn pieces(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (length, mut start) = (cx.str(args[0])?.len(), 0);
    cx.new_adaptor(Ty::Iterator, [args[0]], move |turn, &mut [template]| {
        turn.stop_for_good(true);
        let mut rest = &turn.str(template)?[start..];
        if rest.is_empty() {
            return Err(Halt::End);
        }
        let (literal, field) = next_piece(turn, &mut rest)?;
        let end = length - rest.len();
        afford(turn, 0, end - start)?;
        let texts = [
            Some(literal.into()),
            field.map(|field| field.name.into()),
            field.map(|field| field.spec.into()),
            field.and_then(|field| field.conversion).map(|letter| CompactString::from_iter([letter])),
        ];
        let mut parts = [Value::NONE; 4];
        for (part, text) in parts.iter_mut().zip(texts) {
            *part = text.map_or(Ok(Value::NONE), |text| turn.new_str(text))?;
        }
        let piece = turn.tuple_of(&parts)?;
        start = end;
        Ok(piece)
    })
}

pub fn format(cx: &mut Heap, args: &Args) -> Res<Value> {
    Fields::of_arguments(args).fill(cx, args[0]).map_err(Signal::for_task)
}

pub fn format_map(cx: &mut Heap, args: &Args) -> Res<Value> {
    Fields::of_mapping(args[1]).fill(cx, args[0]).map_err(Signal::for_task)
}

pub fn format_task<'a>(cx: &'a mut Task, args: &'a Args<'a>) -> Pending<'a> {
    Box::pin(Fields::of_arguments(args).fill_task(cx, args[0]))
}

pub fn format_map_task<'a>(cx: &'a mut Task, args: &'a Args<'a>) -> Pending<'a> {
    Box::pin(Fields::of_mapping(args[1]).fill_task(cx, args[0]))
}

/// The conversion that a letter asks for.
pub fn conversion(letter: char) -> Res<Conversion> {
    match letter {
        's' => Ok(Conversion::Str),
        'r' => Ok(Conversion::Repr),
        'a' => Ok(Conversion::Ascii),
        _ => Err(Signal::value_error(format!("Unknown conversion specifier {letter}"))),
    }
}

/// `str(value)`, `repr(value)` or `ascii(value)`, by the letter that asks for it.
pub fn converted(cx: &Heap, value: Value, letter: char) -> Res<String> {
    let (conversion, mut text) = (conversion(letter)?, String::new());
    if conversion == Conversion::Str { cx.text(value, &mut text) } else { cx.repr(value, &mut text) }?;
    if conversion == Conversion::Ascii {
        cx.write_ascii(&core::mem::take(&mut text), &mut text)?;
    }
    Ok(text)
}

/// `{name!conversion:spec}`.
#[derive(Clone, Copy)]
struct Field<'t> {
    name: &'t str,
    conversion: Option<char>,
    spec: &'t str,
}

impl<'t> Field<'t> {
    /// The argument that it starts from, and the attributes and items that follow, as in `.name[0]`.
    fn path(self) -> (&'t str, &'t str) {
        self.name.split_at(step_length(self.name))
    }
}

/// Where a field's first value is.
enum Argument {
    Given(Value),
    /// Under this key in the mapping.
    Item(Value, Value),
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

impl<'a> Fields<'a> {
    fn of_arguments(args: &Args<'a>) -> Self {
        Self { positional: args.rest(), keywords: args.keywords(), mapping: None, numbering: None }
    }

    fn of_mapping(mapping: Value) -> Self {
        Self { positional: &[], keywords: &[], mapping: Some(mapping), numbering: None }
    }

    /// Fills a template whose fields have no steps, and no fields in their specs.
    fn fill(mut self, cx: &mut Heap, template: Value) -> Res<Value> {
        let template = copy_template(cx, template)?;
        let (mut rest, mut out) = (template.as_str(), String::with_capacity(template.len() + 16));
        while let Some(field) = next_field(cx, &mut rest, 0, &mut out)? {
            let (first, steps) = field.path();
            if !steps.is_empty() || field.spec.contains('{') {
                return Err(Signal::needs_task());
            }
            let mut value = match self.argument(cx, first)? {
                Argument::Given(value) => value,
                Argument::Item(mapping, key) => cx.get_item(mapping, key)?,
            };
            if let Some(letter) = field.conversion {
                let text = converted(cx, value, letter)?;
                value = cx.new_str(text)?;
            }
            cx.format(value, field.spec, &mut out)?;
        }
        cx.new_str(out)
    }

    async fn fill_task(mut self, cx: &mut Task, template: Value) -> Res<Value> {
        let (template, mut out) = (copy_template(cx, template)?, String::new());
        self.expand(cx, &template, 0, &mut out).await?;
        cx.finish_text(out).await
    }

    /// `depth` counts the specs that `rest` is inside.
    fn expand<'t>(
        &'t mut self,
        cx: &'t mut Task,
        mut rest: &'t str,
        depth: usize,
        out: &'t mut String,
    ) -> Pending<'t, ()> {
        Box::pin(async move {
            while let Some(field) = next_field(cx, &mut rest, depth, out)? {
                let kept = cx.keep(&[]);
                let (first, steps) = field.path();
                let mut value = self.resolve(cx, first, steps).await?;
                if let Some(letter) = field.conversion {
                    let text = cx.converted(value, conversion(letter)?).await?;
                    value = cx.finish_text(text).await?;
                }
                cx.keep(&[value]);
                let mut spec = String::new();
                if field.spec.contains('{') {
                    self.expand(cx, field.spec, depth + 1, &mut spec).await?;
                } else {
                    spec.push_str(field.spec);
                }
                cx.format(value, &spec, out).await?;
                cx.release(kept);
            }
            Ok(())
        })
    }

    /// The value of a name like `0`, `user.name` or `row[total]`.
    async fn resolve(&mut self, cx: &mut Task, first: &str, mut rest: &str) -> Res<Value> {
        let mut value = match self.argument(cx, first)? {
            Argument::Given(value) => value,
            Argument::Item(mapping, key) => item(cx, mapping, key).await?,
        };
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
            value = if is_attribute {
                let name = cx.intern(step)?;
                cx.attribute(value, name).await?
            } else {
                let key = index_in(step).map_or_else(|| cx.new_str(step), |index| Ok(Value::count(index)))?;
                item(cx, value, key).await?
            };
        }
        Ok(value)
    }

    fn argument(&mut self, cx: &mut Heap, name: &str) -> Res<Argument> {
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
        self.positional.get(index).copied().map(Argument::Given).ok_or_else(|| match self.mapping {
            Some(_) => Signal::value_error("Format string contains positional fields"),
            None => Signal::error(
                Ty::IndexError,
                format!("Replacement index {index} out of range for positional args tuple"),
            ),
        })
    }

    fn keyword(&self, cx: &mut Heap, name: &str) -> Res<Argument> {
        cx.charge(self.keywords.len())?;
        if let Some((_, value)) = self.keywords.iter().find(|(keyword, _)| cx.name(*keyword) == name) {
            return Ok(Argument::Given(*value));
        }
        let key = cx.new_str(name)?;
        let in_mapping = self.mapping.map(|mapping| Argument::Item(mapping, key));
        in_mapping.ok_or_else(|| Signal::error_with(Ty::KeyError, &[key]))
    }
}

async fn item(cx: &mut Task, container: Value, key: Value) -> Res<Value> {
    cx.keep(&[container, key]);
    cx.get_item(container, key).await
}

fn copy_template(cx: &Heap, template: Value) -> Res<CompactString> {
    let template = cx.str(template)?;
    afford(cx, 0, template.len()).map(|()| CompactString::new(template))
}

/// Writes the text before the next field, and takes that from `rest`, which is inside `depth` specs.
fn next_field<'t>(cx: &Heap, rest: &mut &'t str, depth: usize, out: &mut String) -> Res<Option<Field<'t>>> {
    while !rest.is_empty() {
        let (literal, field) = next_piece(cx, rest)?;
        append(cx, out, literal)?;
        match field {
            Some(_) if depth > 1 => return Err(Signal::value_error("Max string recursion exceeded")),
            Some(_) => return Ok(field),
            None => {}
        }
    }
    Ok(None)
}

/// Takes some plain text from `rest`, and the field after it. A doubled brace ends a piece that has no field.
#[inline]
fn next_piece<'t>(cx: &Heap, rest: &mut &'t str) -> Res<(&'t str, Option<Field<'t>>)> {
    let text = core::mem::take(rest);
    let Some(at) = memchr::memchr2(b'{', b'}', text.as_bytes()) else { return Ok((text, None)) };
    let (brace, after) = text[at..].split_at(1);
    if let Some(later) = after.strip_prefix(brace) {
        *rest = later;
        return Ok((&text[..=at], None));
    }
    if brace == "}" || after.is_empty() {
        return Err(Signal::value_error(format!("Single '{brace}' encountered in format string")));
    }
    let (name, conversion, spec);
    (name, conversion, spec, *rest) = split_field(after).map_err(Signal::value_error)?;
    cx.charge(8 + after.len() - rest.len())?;
    Ok((&text[..at], Some(Field { name, conversion, spec })))
}

fn step_length(text: &str) -> usize {
    text.find(['.', '[']).unwrap_or(text.len())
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
