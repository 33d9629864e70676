//! `ast.parse`: our parser's tree, as the objects that Python describes a source with. Nothing can run them.

mod definitions;
mod expressions;
mod statements;

use alloc::{format, string::String, vec::Vec};

use tidegate_grammar::{Arena, ErrorKind, MAX_TOKENS, Span, SyntaxError, Token, parse_for_reading, tokenize};

use super::{Args, Native};
use crate::engine::{Heap, Res, Signal, Sym, Ty, Value, View};

pub const TABLES: &[&[Native]] = &[&[Native::new("_ast.parse", "source, classes, /", parse)]];

/// As in CPython. The parser's actions recurse once for each bracket and block.
const MAX_NESTING: usize = 100;
/// A bound on what the parser keeps for one token.
const BYTES_PER_TOKEN: usize = 128;

/// Gives the list of statements, or for a source that is not Python, a tuple that describes the fault.
///
/// `classes` maps the name of each kind of node to its class and the names of its fields.
fn parse(cx: &mut Heap, args: &Args) -> Res<Value> {
    let source = cx.str(args[0])?;
    cx.reserve(source.len() * 8 + source.len().min(MAX_TOKENS) * BYTES_PER_TOKEN)?;
    cx.charge(source.len() * 4)?;
    let (source, arena) = (String::from(source), Arena::new());
    let parsed = tokenize(&source, MAX_NESTING)
        .and_then(|tokens| Ok((parse_for_reading(&source, &tokens, &arena)?, tokens)));
    let (body, tokens) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return describe(cx, error),
    };
    let mut place_names = [Sym::NAME; 4];
    for (place, name) in place_names.iter_mut().zip(["lineno", "col_offset", "end_lineno", "end_col_offset"])
    {
        *place = cx.intern(name)?;
    }
    let line_ends = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at as u32).collect();
    let mut tree = Converter {
        cx,
        source: &source,
        tokens,
        line_ends,
        classes: args[1],
        place_names,
        end: 0,
        depth: 0,
        misplaced: None,
    };
    let body = tree.block(body)?;
    match tree.misplaced {
        Some(span) => describe(
            cx,
            SyntaxError { kind: ErrorKind::Syntax, message: "invalid syntax".into(), help: None, span },
        ),
        None => Ok(body),
    }
}

/// The message, the byte offset, and whether indentation is at fault.
fn describe(cx: &mut Heap, error: SyntaxError) -> Res<Value> {
    if error.kind == ErrorKind::TooLong {
        return Err(Signal::error(Ty::MemoryError, format!("ast.parse() reads at most {MAX_TOKENS} tokens")));
    }
    let message = cx.new_str(&*error.message)?;
    cx.tuple_of(&[
        message,
        Value::int(error.span.start.into()),
        Value::bool(error.kind == ErrorKind::Indentation),
    ])
}

struct Converter<'a> {
    cx: &'a mut Heap,
    source: &'a str,
    tokens: Vec<Token>,
    line_ends: Vec<u32>,
    classes: Value,
    place_names: [Sym; 4],
    /// Where the last simple statement ended, which is also the end of the compound ones around it.
    end: u32,
    depth: usize,
    /// Something that the grammar admits and Python doesn't.
    misplaced: Option<Span>,
}

impl Converter<'_> {
    /// A node with these fields. Any further ones keep the class's default.
    #[inline(never)]
    fn node(&mut self, kind: &str, span: Option<Span>, fields: &[Value]) -> Res<Value> {
        self.cx.charge(24)?;
        let unknown = || Signal::type_error(format!("there is no class for {kind}"));
        let entry = self.cx.dict(self.classes)?.get_text(self.cx, kind).ok_or_else(unknown)?;
        let &[class, names] = self.cx.sequence(entry)? else { return Err(unknown()) };
        let View::Class(class) = self.cx.view(class) else { return Err(unknown()) };
        let node = self.cx.new_instance(class, None)?;
        for (index, &value) in fields.iter().enumerate() {
            let name = *self.cx.sequence(names)?.get(index).ok_or_else(unknown)?;
            let name = self.cx.symbol(name)?;
            self.cx.set_own_attribute(node, name, value)?;
        }
        if let Some(span) = span {
            let places = [self.place(span.start), self.place(span.end)];
            for (name, &number) in self.place_names.into_iter().zip(places.as_flattened()) {
                self.cx.set_own_attribute(node, name, Value::count(number))?;
            }
        }
        Ok(node)
    }

    /// A node without fields or a place, such as an operator.
    fn bare(&mut self, kind: &str) -> Res<Value> {
        self.node(kind, None, &[])
    }

    /// The line, and the column in bytes.
    fn place(&self, offset: u32) -> [usize; 2] {
        let line = self.line_ends.partition_point(|&end| end < offset);
        [line + 1, (offset - line.checked_sub(1).map_or(0, |above| self.line_ends[above] + 1)) as usize]
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut convert: impl FnMut(&mut Self, T) -> Res<Value>,
    ) -> Res<Value> {
        let mut values = Vec::new();
        for item in items {
            values.push(convert(self, item)?);
        }
        self.cx.new_list(values)
    }

    fn name(&mut self, name: Option<&str>) -> Res<Value> {
        name.map_or(Ok(Value::NONE), |name| self.cx.new_str(name))
    }

    /// Takes a step down the tree, which uses the native stack.
    fn descend(&mut self, convert: impl FnOnce(&mut Self) -> Res<Value>) -> Res<Value> {
        self.depth += 1;
        self.cx.check_depth(self.depth)?;
        let value = convert(self);
        self.depth -= 1;
        value
    }

    /// The tokens from `offset` on.
    fn tokens_from(&self, offset: u32) -> &[Token] {
        &self.tokens[self.tokens.partition_point(|token| token.span.start < offset)..]
    }

    /// `span`, with this many more tokens before it and after it.
    fn widened(&self, span: Span, before: usize, after: usize) -> Span {
        let first = self.tokens.len() - self.tokens_from(span.start).len();
        let start = first.checked_sub(before).and_then(|index| self.tokens.get(index));
        let end = after.checked_sub(1).and_then(|index| self.tokens_from(span.end).get(index));
        start.map_or(span, |token| token.span).to(end.map_or(span, |token| token.span))
    }

    /// From the start of `span` to the end of the last statement so far.
    fn through_body(&self, span: Span) -> Option<Span> {
        Some(Span { start: span.start, end: self.end })
    }
}
