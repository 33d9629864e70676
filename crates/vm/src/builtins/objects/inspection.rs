//! The builtins that ask what a value is.

use alloc::{string::String, vec::Vec};

use super::classes::class;
use crate::{
    builtins::{Args, Native},
    engine::{ClassId, Heap, Res, Signal, Sym, Ty, Value, View},
};

pub const NATIVES: &[Native] = &[
    Native::new("type", "object, /, *definition", type_of),
    Native::new("bool", "object=, /", |cx, args| cx.truth(args[0]).map(Value::bool)),
    Native::new("len", "object, /", |cx, args| cx.length(args[0]).map(Value::count)),
    Native::new("hash", "object, /", |cx, args| cx.hash(args[0]).map(Value::int)),
    Native::new("id", "object, /", |cx, args| Ok(Value::int(cx.identity(args[0]) as i64))),
    Native::new("callable", "object, /", callable),
    Native::new("isinstance", "object, classes, /", |cx, args| {
        belongs(cx, cx.class_of(args[0]), args[1], (Sym::CLASS_INSTANCECHECK, args[0])).map(Value::bool)
    }),
    Native::new("issubclass", "class, classes, /", |cx, args| {
        let class =
            class(cx, args[0]).map_err(|_| Signal::type_error("issubclass() arg 1 must be a class"))?;
        belongs(cx, class, args[1], (Sym::CLASS_SUBCLASSCHECK, args[0])).map(Value::bool)
    }),
    Native::new("getattr", "object, name, default=, /", getattr),
    Native::new("hasattr", "object, name, /", hasattr),
    Native::new("setattr", "object, name, value, /", |cx, args| set(cx, args, Some(args[2]))),
    Native::new("delattr", "object, name, /", |cx, args| set(cx, args, None)),
    Native::new("vars", "object, /", |cx, args| {
        cx.declared_attribute(args[0], Sym::DICT)?
            .ok_or_else(|| Signal::type_error("vars() argument must have __dict__ attribute"))
    }),
    Native::new("dir", "object, /", dir),
    Native::new("_objects.make_class", "name, bases, namespace, /", |cx, args| {
        let (name, bases) = (String::from(cx.str(args[0])?), cx.sequence(args[1])?.to_vec());
        cx.new_class(&name, &bases, args[2], false)
    }),
];

fn type_of(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    match *args.rest() {
        [] => Ok(Value::class(cx.class_of(args[0]))),
        [bases, namespace] => Err(cx.hand_over("_objects", "define_class", &[args[0], bases, namespace])),
        _ => Err(Signal::type_error("type() takes 1 or 3 arguments")),
    }
}

fn callable(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let is_function = matches!(
        cx.class_of(args[0]).builtin(),
        Some(Ty::Function | Ty::Builtin | Ty::Method | Ty::StaticMethod | Ty::Type)
    );
    Ok(Value::bool(is_function || cx.special(args[0], Sym::CALL).is_some()))
}

/// Whether a class derives from one of `classes`, or the hook of one of them accepts the subject.
fn belongs(cx: &Heap, class: ClassId, classes: Value, (hook, subject): (Sym, Value)) -> Res<bool> {
    match cx.view(classes) {
        View::Class(of) if cx.is_subclass(class, of) => Ok(true),
        View::Class(_) => cx
            .class_hook(classes, hook)
            .map_or(Ok(false), |check| cx.truth(cx.ask(check, &[classes, subject])?)),
        View::Tuple(several) => cx.descend(|| {
            cx.charge(several.len())?;
            several
                .iter()
                .try_fold(false, |found, &one| Ok(found || belongs(cx, class, one, (hook, subject))?))
        }),
        _ => match cx.special(classes, Sym::INSTANCECHECK).filter(|_| hook == Sym::CLASS_INSTANCECHECK) {
            Some(check) => cx.truth(cx.ask(check, &[classes, subject])?),
            None => {
                Err(Signal::type_error("isinstance() arg 2 must be a type, a tuple of types, or a union"))
            }
        },
    }
}

fn getattr(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let name = cx.symbol(args[1])?;
    match args.get(2) {
        None => cx.attribute(args[0], name),
        Some(default) if cx.is_computed(args[0], name) => {
            Err(cx.hand_over("_objects", "attribute_or", &[args[0], args[1], default]))
        }
        Some(default) => Ok(cx.declared_attribute(args[0], name)?.unwrap_or(default)),
    }
}

fn hasattr(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let name = cx.symbol(args[1])?;
    if cx.is_computed(args[0], name) {
        return Err(cx.hand_over("_objects", "has_attribute", &[args[0], args[1]]));
    }
    Ok(Value::bool(cx.declared_attribute(args[0], name)?.is_some()))
}

fn set(cx: &mut Heap, args: &Args<'_>, value: Option<Value>) -> Res<Value> {
    let name = cx.symbol(args[1])?;
    cx.set_attribute(args[0], name, value).map(|()| Value::NONE)
}

fn dir(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let names: Vec<String> = cx.attribute_names(args[0]).into_iter().map(String::from).collect();
    let names = names.into_iter().map(|name| cx.new_str(name)).collect::<Res<_>>()?;
    cx.new_list(names)
}
