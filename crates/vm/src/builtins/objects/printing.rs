//! `print` and `repr`.

use alloc::{string::String, vec::Vec};

use tidegate_capability::Labels;

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Stream, Value},
};

pub const NATIVES: &[Native] = &[
    Native::new("print", "*values, sep=, end=, file=, flush=", print),
    Native::new("repr", "object, /", |cx, args| {
        let mut text = String::new();
        cx.repr(args[0], &mut text)?;
        cx.new_str(text)
    }),
];

/// Each value is printed with its own labels, so that a secret hides only itself.
fn print(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let redirected = cx
        .imported("sys", "stdout")
        .filter(|&out| !cx.imported("sys", "__stdout__").is_some_and(|own| cx.identical(out, own)));
    if let Some(file) = Some(args[2]).filter(|&file| !cx.is_none(file)).or(redirected) {
        let values = cx.tuple_of(args.rest())?;
        return Err(cx.hand_over("_objects", "print_to", &[file, values, args[0], args[1]]));
    }
    let (mut text, mut pieces, context) = (String::new(), Vec::<(usize, Labels)>::new(), cx.labels_read());
    let mut add = |value: Value, default: Option<&str>| {
        let (written, labels) = cx.labels_of(|| match default {
            Some(default) if cx.is_none(value) => cx.write(default, &mut text),
            Some(_) => cx.write(cx.str(value)?, &mut text),
            None => cx.text(value, &mut text),
        });
        pieces.push((text.len(), labels | context));
        // What is past the limit will never be shown.
        written.map(|()| text.len() <= cx.limits().output)
    };
    for (position, &value) in args.rest().iter().enumerate() {
        if position > 0 {
            add(args[0], Some(" "))?;
        }
        if !add(value, None)? {
            break;
        }
    }
    add(args[1], Some("\n"))?;
    let mut start = 0;
    for (end, labels) in pieces {
        cx.print(Stream::Out, &text[start..end], labels)?;
        start = end;
    }
    Ok(Value::NONE)
}
