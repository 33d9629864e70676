//! `re.Match`.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::ops::Range;

use super::pattern::{Pattern, by_name};
use crate::{
    builtins::{
        Args,
        text::{
            regex::{Registers, UNSET},
            subject::{Kind, Subject},
        },
    },
    engine::{
        Heap, Object, Res, Signal, Ty, Value, View,
        text::quote::{write_bytes_repr, write_str_repr},
    },
};

pub struct Match {
    pub pattern: Pattern,
    pub subject: Subject,
    /// The bytes between `pos` and `endpos`.
    pub window: Range<usize>,
    pub registers: Registers,
}

/// The bytes that a group captured.
#[inline]
pub fn span_of(registers: &[u32], group: usize) -> Option<Range<usize>> {
    let (start, end) = (registers[group * 2], registers[group * 2 + 1]);
    (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
}

impl Object for Match {
    fn ty(&self) -> Ty {
        Ty::Match
    }

    fn size(&self) -> usize {
        self.pattern.share() + if self.registers.spilled() { self.registers.len() * 4 } else { 0 }
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.subject.value);
    }

    fn repr(&self, cx: &Heap, out: &mut String) -> Res<()> {
        let [start, end] = self.positions(cx, 0)?;
        let span = span_of(&self.registers, 0).unwrap_or_default();
        let mut shown = String::new();
        if self.subject.kind == Kind::Str {
            write_str_repr(
                &mut shown,
                &cx.str(self.subject.value)?[span].chars().take(50).collect::<String>(),
            );
        } else {
            let bytes = cx.bytes(self.subject.value)?.get(span).unwrap_or_default();
            write_bytes_repr(&mut shown, &bytes[..bytes.len().min(50)]);
        }
        let _ = write!(out, "<re.Match object; span=({start}, {end}), match={shown:.50}>");
        Ok(())
    }
}

impl Match {
    /// The number of the group that a script names; with no name, the whole match.
    #[inline]
    fn number(&self, cx: &Heap, name: Option<Value>) -> Res<usize> {
        let regex = &self.pattern.0;
        let number = match name.map(|name| cx.view(name)) {
            None => Some(0),
            Some(View::Int(number)) => usize::try_from(number).ok().filter(|&number| number <= regex.groups),
            Some(View::Bool(one)) => Some(usize::from(one)).filter(|&number| number <= regex.groups),
            Some(View::Str(name)) => regex.names.get(name).copied(),
            Some(_) => None,
        };
        number.ok_or_else(|| Signal::error(Ty::IndexError, "no such group"))
    }

    /// Where a group starts and ends, in characters.
    fn positions(&self, cx: &Heap, group: usize) -> Res<[i64; 2]> {
        let Some(span) = span_of(&self.registers, group) else { return Ok([-1, -1]) };
        Ok([self.subject.position(cx, span.start)? as i64, self.subject.position(cx, span.end)? as i64])
    }

    fn last_group(&self) -> Option<usize> {
        self.registers.last().filter(|&&group| group != UNSET).map(|&group| group as usize)
    }
}

fn captured(cx: &mut Heap, found: Value, group: usize, default: Value) -> Res<Value> {
    let Match { subject, registers, .. } = cx.object(found)?;
    let (subject, span) = (*subject, span_of(registers, group));
    span.map_or(Ok(default), |span| subject.part(cx, span))
}

fn named(cx: &mut Heap, found: Value, name: Option<Value>) -> Res<Value> {
    let found: &Match = cx.object(found)?;
    let (subject, span) = (found.subject, span_of(&found.registers, found.number(cx, name)?));
    span.map_or(Ok(Value::NONE), |span| subject.part(cx, span))
}

pub fn group(cx: &mut Heap, args: &Args) -> Res<Value> {
    match args.rest() {
        names @ ([] | [_]) => named(cx, args[0], names.first().copied()),
        names => {
            let items = names.iter().map(|&name| named(cx, args[0], Some(name))).collect::<Res<_>>()?;
            cx.new_tuple(items)
        }
    }
}

pub fn getitem(cx: &mut Heap, args: &Args) -> Res<Value> {
    named(cx, args[0], Some(args[1]))
}

pub fn groups(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (count, default) =
        (cx.object::<Match>(args[0])?.pattern.0.groups, args.get(1).unwrap_or(Value::NONE));
    cx.charge(count)?;
    let mut items = smallvec::SmallVec::<[Value; 8]>::new();
    for group in 1..=count {
        items.push(captured(cx, args[0], group, default)?);
    }
    cx.tuple_of(&items)
}

pub fn groupdict(cx: &mut Heap, args: &Args) -> Res<Value> {
    let regex = cx.object::<Match>(args[0])?.pattern.0.clone();
    by_name(cx, &regex, |cx, group| captured(cx, args[0], group, args.get(1).unwrap_or(Value::NONE)))
}

fn positions(cx: &Heap, args: &Args) -> Res<[Value; 2]> {
    let found: &Match = cx.object(args[0])?;
    Ok(found.positions(cx, found.number(cx, args.get(1))?)?.map(Value::int))
}

pub fn start(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(positions(cx, args)?[0])
}

pub fn end(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(positions(cx, args)?[1])
}

pub fn span(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.tuple_of(&positions(cx, args)?)
}

pub fn regs(cx: &mut Heap, args: &Args) -> Res<Value> {
    let found: &Match = cx.object(args[0])?;
    cx.charge(found.registers.len() * 4)?;
    let spans =
        (0..=found.pattern.0.groups).map(|group| found.positions(cx, group)).collect::<Res<Vec<_>>>()?;
    let spans = spans.into_iter().map(|span| cx.tuple_of(&span.map(Value::int))).collect::<Res<_>>()?;
    cx.new_tuple(spans)
}

pub fn string(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(cx.object::<Match>(args[0])?.subject.value)
}

pub fn pattern(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.new_object(Pattern(cx.object::<Match>(args[0])?.pattern.0.clone()))
}

/// `pos`, or `endpos`.
pub fn bound<const END: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Match { subject, window, .. } = cx.object(args[0])?;
    subject.position(cx, if END { window.end } else { window.start }).map(Value::count)
}

pub fn lastindex(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(cx.object::<Match>(args[0])?.last_group().map_or(Value::NONE, Value::count))
}

pub fn lastgroup(cx: &mut Heap, args: &Args) -> Res<Value> {
    let found: &Match = cx.object(args[0])?;
    let names = &found.pattern.0.names;
    cx.charge(names.len())?;
    let name = names.iter().find(|(_, group)| Some(**group) == found.last_group());
    name.map(|(name, _)| compact_str::CompactString::new(name))
        .map_or(Ok(Value::NONE), |name| cx.new_str(name))
}
