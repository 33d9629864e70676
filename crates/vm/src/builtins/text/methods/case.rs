//! Methods that change the case of letters. Bytes know only the ASCII ones.

use alloc::string::String;
use alloc::vec::Vec;

use compact_str::CompactString;
use icu_properties::props::{BinaryProperty, CaseIgnorable};

use crate::{
    builtins::{
        Args,
        text::subject::{Kind, Subject},
    },
    engine::{
        Heap, Res, Value, View,
        text::{
            buffer::{afford, map_chars},
            characters::{is_cased, is_titlecase},
        },
    },
};

#[derive(Clone, Copy)]
enum Case {
    Lower,
    Upper,
    Title,
    Folded,
}

/// Converts each character to the case that `choose` picks, given it and the one before.
fn convert(cx: &mut Heap, value: Value, choose: impl Fn(char, Option<char>) -> Case) -> Res<Value> {
    let (Subject { kind, .. }, bytes) = Subject::of(cx, value)?;
    let mut previous = None;
    if kind == Kind::Str && !bytes.is_ascii() {
        let text = cx.str(value)?;
        let out = map_chars(cx, text, |out, at, c| write(out, text, at, c, choose(c, previous.replace(c))))?;
        return cx.new_str(out);
    }
    cx.charge(bytes.len())?;
    cx.reserve(bytes.len())?;
    let out: Vec<u8> = (bytes.iter())
        .map(|&byte| {
            let c = if byte.is_ascii() { char::from(byte) } else { '?' };
            match choose(c, previous.replace(c)) {
                Case::Lower | Case::Folded => byte.to_ascii_lowercase(),
                Case::Upper | Case::Title => byte.to_ascii_uppercase(),
            }
        })
        .collect();
    kind.make(cx, out)
}

/// Appends `c`, which stands at `at` in `text`, in another case.
#[inline]
fn write(out: &mut String, text: &str, at: usize, c: char, case: Case) {
    match case {
        Case::Lower | Case::Folded if c.is_ascii() => out.push(c.to_ascii_lowercase()),
        Case::Lower if c == 'Σ' && ends_word(text, at) => out.push('ς'),
        Case::Lower => out.extend(c.to_lowercase()),
        Case::Upper => out.extend(c.to_uppercase()),
        Case::Title => write_title(out, c),
        Case::Folded => match c {
            'ı' => out.push(c),
            // Cherokee folds to its capitals, which Unicode had first.
            '\u{13a0}'..='\u{13fd}' | '\u{ab70}'..='\u{abbf}' => out.extend(c.to_uppercase()),
            _ => out.extend(c.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase)),
        },
    }
}

/// Whether the sigma at `at` takes its final form.
fn ends_word(text: &str, at: usize) -> bool {
    let counts = |c: &char| !CaseIgnorable::for_char(*c);
    text[..at].chars().rfind(counts).is_some_and(is_cased)
        && !text[at..].chars().skip(1).find(counts).is_some_and(is_cased)
}

fn write_title(out: &mut String, c: char) {
    let shifted = |by: u32| char::from_u32(c as u32 + by).unwrap_or(c);
    match c {
        _ if is_titlecase(c) => out.push(c),
        // Georgian has capitals, but doesn't start words with them.
        '\u{10d0}'..='\u{10ff}' => out.push(c),
        'Ǆ' | 'ǆ' => out.push('ǅ'),
        'Ǉ' | 'ǉ' => out.push('ǈ'),
        'Ǌ' | 'ǌ' => out.push('ǋ'),
        'Ǳ' | 'ǳ' => out.push('ǲ'),
        'ŉ' => out.extend(c.to_uppercase()),
        // Greek keeps an iota below the letter in title case, where upper case spells it out.
        '\u{1f80}'..='\u{1faf}' => out.push(shifted(8)),
        'ᾳ' | 'ῃ' | 'ῳ' => out.push(shifted(9)),
        _ => {
            let mut upper = c.to_uppercase();
            out.extend(upper.next());
            out.extend(upper.flat_map(|rest| if rest == 'Ι' { '\u{345}' } else { rest }.to_lowercase()));
        }
    }
}

/// `lower`, or `upper`.
pub fn uniform<const UPPER: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    if let View::Str(text) = cx.view(args[0]) {
        afford(cx, 0, text.len())?;
        // Most text has no letter beyond ASCII to change, even if it is not all ASCII.
        let unchanged =
            |c: char| if UPPER { !is_cased(c) || c.is_uppercase() } else { !is_cased(c) || c.is_lowercase() };
        if text.is_ascii() || (text.len() < 4096 && text.chars().all(|c| c.is_ascii() || unchanged(c))) {
            let mut out = CompactString::new(text);
            if UPPER {
                out.make_ascii_uppercase()
            } else {
                out.make_ascii_lowercase()
            }
            return cx.new_str(out);
        }
    }
    convert(cx, args[0], |_, _| if UPPER { Case::Upper } else { Case::Lower })
}

pub fn casefold(cx: &mut Heap, args: &Args) -> Res<Value> {
    convert(cx, args[0], |_, _| Case::Folded)
}

pub fn swapcase(cx: &mut Heap, args: &Args) -> Res<Value> {
    convert(cx, args[0], |c, _| match c {
        _ if is_titlecase(c) => Case::Title,
        _ if c.is_uppercase() => Case::Lower,
        _ => Case::Upper,
    })
}

pub fn capitalize(cx: &mut Heap, args: &Args) -> Res<Value> {
    convert(cx, args[0], |_, previous| if previous.is_some() { Case::Lower } else { Case::Title })
}

pub fn title(cx: &mut Heap, args: &Args) -> Res<Value> {
    convert(cx, args[0], |_, previous| if previous.is_some_and(is_cased) { Case::Lower } else { Case::Title })
}
