//! `isalpha` and the other methods that ask what a text is made of.

use crate::{
    builtins::{
        Args,
        text::subject::{Kind, Subject},
    },
    engine::{
        Heap, Res, Value,
        text::characters::{self, is_cased, is_titlecase},
    },
};

/// Whether every character passes; `None` for empty text. Bytes beyond ASCII are tested as `?`.
#[inline]
fn every(cx: &Heap, value: Value, mut test: impl FnMut(char) -> bool) -> Res<Option<bool>> {
    let (Subject { kind, .. }, text) = Subject::of(cx, value)?;
    let mut at = 0;
    while let Some((c, length)) = kind.char_at(text, at) {
        cx.charge(1)?;
        if !test(if kind == Kind::Str || matches!(c, '\0'..='\x1b' | ' '..='\x7f') { c } else { '?' }) {
            return Ok(Some(false));
        }
        at += length;
    }
    Ok((at > 0).then_some(true))
}

macro_rules! made_of {
    ($($method:ident: $test:ident, $if_empty:literal;)*) => {$(
        pub fn $method(cx: &mut Heap, args: &Args) -> Res<Value> {
            Ok(Value::bool(every(cx, args[0], characters::$test)?.unwrap_or($if_empty)))
        }
    )*};
}

made_of! {
    isalpha: is_letter, false;
    isalnum: is_alphanumeric, false;
    isdecimal: is_decimal, false;
    isdigit: is_digit, false;
    isnumeric: is_numeric, false;
    isspace: is_space, false;
    isprintable: is_printable, true;
}

pub fn isascii(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    if subject.kind == Kind::Str {
        return Ok(Value::bool(subject.length(cx)? == text.len()));
    }
    cx.charge(text.len() / 32).map(|()| Value::bool(text.is_ascii()))
}

pub fn isidentifier(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut first = true;
    let passes = every(cx, args[0], |c| characters::suits_identifier(c, core::mem::take(&mut first)))?;
    Ok(Value::bool(passes == Some(true)))
}

/// Whether there is a cased letter, and each passes `test`, given whether the character before was one.
fn cased_letters(cx: &Heap, value: Value, test: impl Fn(char, bool) -> bool) -> Res<Value> {
    let (mut any, mut previous) = (false, false);
    let passes = every(cx, value, |c| {
        let follows = core::mem::replace(&mut previous, is_cased(c));
        any |= previous;
        !previous || test(c, follows)
    })?;
    Ok(Value::bool(any && passes == Some(true)))
}

pub fn islower(cx: &mut Heap, args: &Args) -> Res<Value> {
    cased_letters(cx, args[0], |c, _| c.is_lowercase())
}

pub fn isupper(cx: &mut Heap, args: &Args) -> Res<Value> {
    cased_letters(cx, args[0], |c, _| c.is_uppercase())
}

pub fn istitle(cx: &mut Heap, args: &Args) -> Res<Value> {
    cased_letters(cx, args[0], |c, follows| (c.is_uppercase() || is_titlecase(c)) != follows)
}
