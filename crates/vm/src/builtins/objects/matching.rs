//! What a `match` statement asks about its subject. The prelude's `_syntax` answers for unusual classes.

use smallvec::SmallVec;

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Sym, Ty, Value, View},
};

pub const NATIVES: &[Native] = &[
    Native::new("_matching.attributes", "subject, class, names, /", attributes),
    Native::new("_matching.is_mapping", "subject, /", |cx, args| match cx.view(args[0]) {
        View::Dict(_) => Ok(Value::TRUE),
        _ if is_common(cx, args[0]) => Ok(Value::FALSE),
        _ => Err(cx.hand_over("_syntax", "is_mapping", &[args[0]])),
    }),
    Native::new("_matching.is_sequence", "subject, length, is_open_ended, /", is_sequence),
];

/// Whether a value is of a builtin type whose kind is plain from its view.
fn is_common(cx: &Heap, value: Value) -> bool {
    use Ty::{Bool, Bytes, Dict, Float, Int, List, NoneType, Set, Str, Tuple};
    matches!(
        cx.class_of(value).builtin(),
        Some(NoneType | Bool | Int | Float | Str | Bytes | List | Tuple | Dict | Set)
    )
}

fn is_sequence(cx: &mut Heap, args: &Args) -> Res<Value> {
    if !is_common(cx, args[0]) {
        return Err(cx.hand_over("_syntax", "is_sequence", args.given_from(0)));
    }
    let (View::List(items) | View::Tuple(items)) = cx.view(args[0]) else { return Ok(Value::FALSE) };
    let (length, wanted) = (items.len() as i64, cx.int(args[1])?);
    Ok(Value::bool(if cx.truth(args[2])? { length >= wanted } else { length == wanted }))
}

/// The values that a class pattern's arguments match. A positional one has `None` for its name.
fn attributes(cx: &mut Heap, args: &Args) -> Res<Value> {
    match stored_attributes(cx, args[0], args[1], args[2])? {
        Some(values) => cx.list_of(&values),
        None => Err(cx.hand_over("_syntax", "attributes", args.given_from(0))),
    }
}

fn stored_attributes(
    cx: &mut Heap,
    subject: Value,
    class: Value,
    names: Value,
) -> Res<Option<SmallVec<[Value; 4]>>> {
    let View::Class(class) = cx.view(class) else { return Ok(None) };
    let (order, mut values) = (cx.member(class, Sym::MATCH_ARGS), SmallVec::new());
    for position in 0..cx.sequence(names)?.len() {
        cx.charge(8)?;
        let name = match (cx.sequence(names)?[position], order.map(|order| cx.view(order))) {
            (name, _) if !cx.is_none(name) => name,
            (_, Some(View::Tuple(order))) if let Some(&name) = order.get(position) => name,
            (_, None)
                if position == 0
                    && class.builtin().is_some_and(|ty| ty != Ty::Object && ty != Ty::NoneType)
                    && is_common(cx, subject) =>
            {
                values.push(subject);
                continue;
            }
            _ => return Ok(None),
        };
        let name = cx.symbol(name)?;
        if cx.is_computed(subject, name) {
            return Ok(None);
        }
        let Some(value) = cx.declared_attribute(subject, name)? else { return Ok(None) };
        values.push(value);
    }
    Ok(Some(values))
}
