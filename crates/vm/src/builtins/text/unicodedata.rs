//! The `unicodedata` module.

use alloc::format;
use alloc::string::{String, ToString};

use icu_properties::PropertyNamesShort;
use icu_properties::props::{
    BidiClass, BidiMirrored, BinaryProperty, EastAsianWidth, EnumeratedProperty, GeneralCategory,
    NamedEnumeratedProperty,
};
use tidegate_grammar::character_named;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use crate::{
    builtins::{Args, Native},
    engine::{
        Heap, Res, Signal, Ty, Value, View,
        text::{
            buffer::afford,
            characters::{decimal_value, is_digit, is_numeric},
            quote::str_repr,
        },
    },
};

pub const NATIVES: &[Native] = &[
    Native::new("unicodedata.normalize", "form, unistr, /", |cx, args| cx.new_str(normalised(cx, args)?)),
    Native::new("unicodedata.is_normalized", "form, unistr, /", |cx, args| {
        Ok(Value::bool(normalised(cx, args)? == cx.str(args[1])?))
    }),
    Native::new("unicodedata.category", "chr, /", property::<GeneralCategory>),
    Native::new("unicodedata.bidirectional", "chr, /", property::<BidiClass>),
    Native::new("unicodedata.east_asian_width", "chr, /", property::<EastAsianWidth>),
    Native::new("unicodedata.combining", "chr, /", |cx, args| {
        let c = character(cx, args)?;
        Ok(Value::int(if c.is_ascii() { 0 } else { canonical_combining_class(c).into() }))
    }),
    Native::new("unicodedata.mirrored", "chr, /", |cx, args| {
        Ok(Value::int(BidiMirrored::for_char(character(cx, args)?).into()))
    }),
    Native::new("unicodedata.decimal", "chr, default=, /", decimal),
    Native::new("unicodedata.digit", "chr, default=, /", digit),
    Native::new("unicodedata.numeric", "chr, default=, /", numeric),
    Native::new("unicodedata.name", "chr, default=, /", name),
    Native::new("unicodedata.lookup", "name, /", lookup),
];

/// Normalising sorts each run of combining marks in one step, so the length of a run is bounded.
const MAX_MARKS: usize = 10_000;

fn character(cx: &Heap, args: &Args) -> Res<char> {
    let single = if let View::Str(text) = cx.view(args[0]) { text.parse().ok() } else { None };
    single.ok_or_else(|| {
        Signal::type_error(format!("argument must be a unicode character, not {}", cx.type_name(args[0])))
    })
}

fn normalised(cx: &Heap, args: &Args) -> Res<String> {
    let (form, text) = (cx.str(args[0])?, cx.str(args[1])?);
    let (compatible, composed) = match form {
        "NFC" => (false, true),
        "NFD" => (false, false),
        "NFKC" => (true, true),
        "NFKD" => (true, false),
        _ => return Err(Signal::value_error("invalid normalization form")),
    };
    afford(cx, 0, text.len())?;
    if text.is_ascii() {
        return Ok(text.into());
    }
    let mut marks = 0;
    for c in text.chars() {
        cx.charge(4)?;
        marks = if !c.is_ascii() && c.nfkd().next().is_some_and(|first| canonical_combining_class(first) > 0)
        {
            marks + 1
        } else {
            0
        };
        if marks > MAX_MARKS {
            return Err(Signal::value_error(format!(
                "can't normalize more than {MAX_MARKS} combining marks in a row"
            )));
        }
    }
    let mut out = String::new();
    let push = |c| afford(cx, out.len(), 64).map(|()| out.push(c));
    match (compatible, composed) {
        (false, true) => text.nfc().try_for_each(push),
        (false, false) => text.nfd().try_for_each(push),
        (true, true) => text.nfkc().try_for_each(push),
        (true, false) => text.nfkd().try_for_each(push),
    }?;
    Ok(out)
}

fn property<P: EnumeratedProperty + NamedEnumeratedProperty>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let value = P::for_char(character(cx, args)?);
    cx.new_str(PropertyNamesShort::<P>::new().get(value).unwrap_or_default())
}

fn or_default(args: &Args, found: Option<Value>, problem: &str) -> Res<Value> {
    found.or(args.get(1)).ok_or_else(|| Signal::value_error(problem))
}

fn decimal(cx: &mut Heap, args: &Args) -> Res<Value> {
    or_default(
        args,
        decimal_value(character(cx, args)?).map(|value| Value::int(value.into())),
        "not a decimal",
    )
}

/// The value of a number that is a form of ASCII digits, such as `²`, `⑫` or `¾`.
fn spelled_value(c: char) -> Option<f64> {
    let spelling: String = c.nfkd().filter(|&c| c.is_ascii_digit() || c == '⁄').collect();
    let (above, below) = spelling.split_once('⁄').unwrap_or((&spelling, "1"));
    Some(above.parse::<f64>().ok()? / below.parse().unwrap_or(1.0))
}

/// The value of a character that is numeric. Only those that spell theirs out are known.
fn value_of(c: char) -> Res<f64> {
    decimal_value(c).map(f64::from).or_else(|| spelled_value(c)).ok_or_else(|| {
        let message = format!("the value of {c} is not known: only digits, their forms and fractions are");
        Signal::error(Ty::NotImplementedError, message)
    })
}

fn digit(cx: &mut Heap, args: &Args) -> Res<Value> {
    let value = Some(character(cx, args)?).filter(|&c| is_digit(c)).map(value_of).transpose()?;
    or_default(args, value.map(|value| Value::int(value as i64)), "not a digit")
}

fn numeric(cx: &mut Heap, args: &Args) -> Res<Value> {
    let value = Some(character(cx, args)?).filter(|&c| is_numeric(c)).map(value_of).transpose()?;
    or_default(args, value.map(Value::float), "not a numeric character")
}

fn name(cx: &mut Heap, args: &Args) -> Res<Value> {
    let name = unicode_names2::name(character(cx, args)?).map(|name| cx.new_str(name.to_string()));
    or_default(args, name.transpose()?, "no such name")
}

fn lookup(cx: &mut Heap, args: &Args) -> Res<Value> {
    let name = cx.str(args[0])?;
    let unknown = || Signal::error(Ty::KeyError, format!("undefined character name {}", str_repr(name)));
    cx.new_char(character_named(name).ok_or_else(unknown)?)
}
