//! `re.Pattern`: compiling, the cache, and what a pattern tells of itself.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt::Write;

use crate::{
    builtins::{
        Args,
        text::{
            arguments::int_or,
            encoding::Encoding,
            regex::{Regex, SyntaxError, flag},
            subject::{Kind, Subject},
        },
    },
    engine::{
        Comparison, Heap, Object, Res, Signal, Table, Ty, Value, View,
        text::{
            buffer::afford,
            quote::{str_repr, write_bytes_repr},
        },
    },
};

/// The cache is outside the memory limit, so it is emptied when it would hold more bytes than this.
const CACHE_SIZE: usize = 2 << 20;

/// Compiling can't be interrupted, and takes some tens of milliseconds for a pattern this long.
const MAX_LENGTH: usize = 1 << 18;

const FLAG_NAMES: [(u32, &str); 6] = [
    (flag::IGNORECASE, "IGNORECASE"),
    (flag::MULTILINE, "MULTILINE"),
    (flag::DOTALL, "DOTALL"),
    (flag::UNICODE, "UNICODE"),
    (flag::VERBOSE, "VERBOSE"),
    (flag::ASCII, "ASCII"),
];

pub struct Pattern(pub Arc<Regex>);

/// Compiled patterns by their source, each with the flags that were passed.
#[derive(Default)]
struct Cache {
    patterns: BTreeMap<Vec<u8>, Vec<(i64, Arc<Regex>)>>,
    size: usize,
}

impl Pattern {
    /// One holder's part of the memory of the program, which patterns, matches and the cache share.
    pub fn share(&self) -> usize {
        self.0.size() / Arc::strong_count(&self.0)
    }
}

impl Object for Pattern {
    fn ty(&self) -> Ty {
        Ty::Pattern
    }

    fn size(&self) -> usize {
        // The cache's share is counted nowhere else, and a program's vectors have spare room.
        2 * self.share()
    }

    fn repr(&self, _cx: &Heap, out: &mut String) -> Res<()> {
        out.push_str("re.compile(");
        if self.0.is_text {
            out.push_str(&str_repr(&self.0.source));
        } else {
            write_bytes_repr(out, &self.0.source.chars().take(200).map(|c| c as u8).collect::<Vec<_>>());
        }
        let flags = names_of(self.0.flags & !flag::UNICODE);
        let _ = write!(out, "{}{flags})", if flags.is_empty() { "" } else { ", " });
        Ok(())
    }

    fn compare(&self, cx: &Heap, other: Value, ordering: bool) -> Res<Comparison> {
        let Some(Pattern(other)) = cx.downcast(other).filter(|_| !ordering) else {
            return Ok(Comparison::Unknown);
        };
        cx.charge(self.0.source.len() / 32)?;
        let own = (self.0.flags, self.0.is_text, &self.0.source);
        Ok(Comparison::Ordered(own.cmp(&(other.flags, other.is_text, &other.source))))
    }

    fn hash(&self, cx: &Heap) -> Res<Option<i64>> {
        cx.charge(self.0.source.len() / 8)?;
        Ok(Some(crc32fast::hash(self.0.source.as_bytes()).into()))
    }
}

fn names_of(flags: u32) -> String {
    let names = FLAG_NAMES.iter().filter(|(flag, _)| flags & flag != 0).map(|(_, name)| format!("re.{name}"));
    names.collect::<Vec<_>>().join("|")
}

/// The program for a `Pattern`, or for a pattern's source with `flags`.
#[inline]
pub fn resolve(cx: &mut Heap, pattern: Value, flags: i64) -> Res<Arc<Regex>> {
    let (source, is_text) = match (cx.view(pattern), cx.downcast(pattern)) {
        (View::Str(text), _) => (text.as_bytes(), true),
        (View::Bytes(bytes), _) => (bytes, false),
        (_, Some(Pattern(regex))) if flags == 0 => return Ok(regex.clone()),
        (_, Some(_)) => {
            return Err(Signal::value_error("cannot process flags argument with a compiled pattern"));
        }
        _ => return Err(Signal::type_error("first argument must be string or compiled pattern")),
    };
    cx.charge(4 + source.len() / 16)?;
    let known = cx.stored::<Cache>().and_then(|cache| cache.patterns.get(source));
    match known.into_iter().flatten().find(|(given, regex)| *given == flags && regex.is_text == is_text) {
        Some((_, regex)) => Ok(regex.clone()),
        None => compile_anew(cx, pattern, flags),
    }
}

#[cold]
fn compile_anew(cx: &mut Heap, pattern: Value, flags: i64) -> Res<Arc<Regex>> {
    let (Subject { kind, .. }, bytes) = Subject::of(cx, pattern)?;
    let bits = checked_flags(flags, kind)?;
    if bytes.len() > MAX_LENGTH {
        let message =
            format!("pattern is longer than {MAX_LENGTH} bytes: split it, or look words up in a set");
        return Err(syntax_error(cx, SyntaxError { message, position: None }, Value::NONE));
    }
    afford(cx, 0, bytes.len() * Regex::COST_PER_CHAR)?;
    let key = bytes.to_vec();
    let regex = match Regex::new(&as_text(cx, kind, bytes)?, bits, kind == Kind::Str) {
        Ok(regex) => Arc::new(regex),
        Err(error) => return Err(syntax_error(cx, error, pattern)),
    };
    let cache = cx.store::<Cache>();
    if cache.size + regex.size() > CACHE_SIZE {
        *cache = Cache::default();
    }
    // One that is larger than the whole cache stays until the next is compiled, so a loop compiles it once.
    cache.size += regex.size();
    cache.patterns.entry(key).or_default().push((flags, regex.clone()));
    Ok(regex)
}

fn checked_flags(flags: i64, kind: Kind) -> Res<u32> {
    let known = FLAG_NAMES.iter().fold(0, |all, (flag, _)| all | flag);
    let problem = match u32::try_from(flags).ok().filter(|bits| bits & !known == 0) {
        None => "unsupported flags: use re.ASCII, re.IGNORECASE, re.MULTILINE, re.DOTALL and re.VERBOSE",
        Some(bits) if bits & flag::UNICODE == 0 => return Ok(bits),
        Some(_) if kind != Kind::Str => "cannot use UNICODE flag with a bytes pattern",
        Some(bits) if bits & flag::ASCII != 0 => "ASCII and UNICODE flags are incompatible",
        Some(bits) => return Ok(bits),
    };
    Err(Signal::value_error(problem))
}

/// A pattern or a template as the parser takes it: bytes become one character each.
pub fn as_text(cx: &Heap, kind: Kind, source: &[u8]) -> Res<String> {
    let encoding = if kind == Kind::Str { Encoding::Utf8 } else { Encoding::Latin1 };
    encoding.decode(cx, source)
}

/// An `re.error` about `source`.
pub fn syntax_error(cx: &mut Heap, error: SyntaxError, source: Value) -> Signal {
    match cx.new_str(error.message) {
        Ok(message) => cx.prelude_error(
            "re",
            "error",
            &[message, source, error.position.map_or(Value::NONE, Value::count)],
        ),
        Err(signal) => signal,
    }
}

pub fn compile(cx: &mut Heap, args: &Args) -> Res<Value> {
    let regex = resolve(cx, args[0], int_or(cx, args, 1, 0)?)?;
    if cx.downcast::<Pattern>(args[0]).is_some() { Ok(args[0]) } else { cx.new_object(Pattern(regex)) }
}

pub fn purge(cx: &mut Heap, _args: &Args) -> Res<Value> {
    *cx.store::<Cache>() = Cache::default();
    Ok(Value::NONE)
}

pub fn escape(cx: &mut Heap, args: &Args) -> Res<Value> {
    if !matches!(cx.view(args[0]), View::Str(_)) && cx.bytes(args[0]).is_err() {
        return Err(cx.expected("str or bytes", args[0]));
    }
    let (Subject { kind, .. }, text) = Subject::of(cx, args[0])?;
    let mut out = vec![];
    for &byte in text {
        afford(cx, out.len(), 2)?;
        if matches!(byte, b'\t'..=b'\r' | b' ' | b'#' | b'$' | b'&' | b'('..=b'+' | b'-' | b'.' | b'?' | b'['..=b'^' | b'{'..=b'~')
        {
            out.push(b'\\');
        }
        out.push(byte);
    }
    kind.make(cx, out)
}

pub fn flag_names(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.new_str(names_of(cx.int(args[0])? as u32))
}

pub fn source(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Pattern(regex) = cx.object(args[0])?;
    let (kind, encoding) =
        if regex.is_text { (Kind::Str, Encoding::Utf8) } else { (Kind::Bytes, Encoding::Latin1) };
    kind.make(cx, encoding.encode(cx, &regex.source)?)
}

pub fn flags(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(Value::int(cx.object::<Pattern>(args[0])?.0.flags.into()))
}

pub fn groups(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(Value::count(cx.object::<Pattern>(args[0])?.0.groups))
}

pub fn groupindex(cx: &mut Heap, args: &Args) -> Res<Value> {
    let regex = cx.object::<Pattern>(args[0])?.0.clone();
    by_name(cx, &regex, |_, group| Ok(Value::count(group)))
}

/// A dict with an entry for each named group, in the order of their numbers.
pub fn by_name(cx: &mut Heap, regex: &Regex, value: impl Fn(&mut Heap, usize) -> Res<Value>) -> Res<Value> {
    let mut table = Table::with_capacity(regex.names.len());
    let mut names: smallvec::SmallVec<[_; 8]> = regex.names.iter().collect();
    names.sort_unstable_by_key(|(_, group)| **group);
    for (name, &group) in names {
        cx.charge(8 + name.len() / 16)?;
        // Each row of a parsed log then shares its keys with the others.
        let key = cx.intern(name).and_then(|name| cx.name_value(name))?;
        let value = value(cx, group)?;
        table.insert(cx, key, value)?;
    }
    cx.new_dict(table)
}
