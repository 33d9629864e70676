//! `translate` and `maketrans`.

use alloc::string::String;
use alloc::vec::Vec;

use crate::{
    builtins::{
        Args,
        text::{arguments::given, subject::Subject},
    },
    engine::{
        Heap, Res, Signal, Table, Ty, Value, View,
        text::{
            buffer::{afford, append},
            characters::char_of,
        },
    },
};

pub fn translate_str(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (text, table) = (cx.str(args[0])?, args[1]);
    let in_prelude = || cx.hand_over("_text", "translate", &[args[0], args[1]]);
    if !matches!(cx.view(table), View::Dict(_)) || !cx.identical(cx.plain(table), table) {
        return Err(in_prelude());
    }
    let table = cx.dict(table)?;
    let mut out = String::new();
    for c in text.chars() {
        afford(cx, out.len(), 64)?;
        let found = table.get(cx, Value::count(c as usize));
        match found
            .map_err(|signal| if signal.needs_script() { in_prelude() } else { signal })?
            .map(|found| cx.view(found))
        {
            None => out.push(c),
            Some(View::None) => {}
            Some(View::Str(replacement)) => append(cx, &mut out, replacement)?,
            Some(View::Int(code)) => out.push(char_of(code)?),
            Some(_) => return Err(Signal::type_error("character mapping must return integer, None or str")),
        }
    }
    cx.new_str(out)
}

pub fn maketrans_str(cx: &mut Heap, args: &Args) -> Res<Value> {
    let code = |c: char| Value::count(c as usize);
    let mut table = Table::new();
    let mut insert = |key, value| cx.charge(8).and_then(|()| table.insert(cx, key, value));
    if let Some(to) = args.get(1) {
        let (from, to) = (cx.str(args[0])?, cx.str(to)?);
        if from.chars().count() != to.chars().count() {
            return Err(Signal::value_error("the first two maketrans arguments must have equal length"));
        }
        from.chars().zip(to.chars()).try_for_each(|(from, to)| insert(code(from), code(to)))?;
        args.get(2)
            .map_or(Ok(""), |deleted| cx.str(deleted))?
            .chars()
            .try_for_each(|c| insert(code(c), Value::NONE))?;
        return cx.new_dict(table);
    }
    let View::Dict(entries) = cx.view(args[0]) else {
        return Err(Signal::type_error("if you give only one argument to maketrans it must be a dict"));
    };
    for (key, value) in entries.iter() {
        let key = match cx.view(key) {
            View::Int(_) => cx.plain(key),
            View::Str(text) => (text.parse().map(code)).map_err(|_| {
                Signal::error(Ty::ValueError, "string keys in translate table must be of length 1")
            })?,
            _ => return Err(Signal::type_error("keys in translate table must be strings or integers")),
        };
        insert(key, value)?;
    }
    cx.new_dict(table)
}

pub fn translate_bytes(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (Subject { kind, .. }, bytes) = Subject::of(cx, args[0])?;
    let mut table: [Option<u8>; 256] = core::array::from_fn(|byte| Some(byte as u8));
    if let Some(given) = given(cx, args, 1) {
        let given = <[u8; 256]>::try_from(cx.bytes(given)?);
        table = given
            .map_err(|_| Signal::value_error("translation table must be 256 characters long"))?
            .map(Some);
    }
    let deleted = args.get(2).map_or(Ok(&[][..]), |deleted| cx.bytes(deleted))?;
    cx.charge((bytes.len() + deleted.len()) / 4)?;
    cx.reserve(bytes.len())?;
    deleted.iter().for_each(|&byte| table[usize::from(byte)] = None);
    let out = bytes.iter().filter_map(|&byte| table[usize::from(byte)]).collect();
    kind.make(cx, out)
}

pub fn maketrans_bytes(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (from, to) = (cx.bytes(args[0])?, cx.bytes(args[1])?);
    if from.len() != to.len() {
        return Err(Signal::value_error("maketrans arguments must have same length"));
    }
    cx.charge(32 + from.len() / 4)?;
    let mut table: Vec<u8> = (0..=255).collect();
    from.iter().zip(to).for_each(|(&from, &to)| table[usize::from(from)] = to);
    cx.new_bytes(table)
}
