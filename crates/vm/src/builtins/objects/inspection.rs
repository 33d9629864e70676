//! The builtins that ask what a value is.

use alloc::{boxed::Box, string::String};

use smallvec::SmallVec;

use super::classes::class;
use crate::{
    builtins::{Args, Native},
    engine::{ClassId, Heap, Pending, Res, Signal, Sym, Task, Ty, Value, View},
};

pub const NATIVES: &[Native] = &[
    Native::new("type", "object, /, *definition", type_of),
    Native::new("bool", "object=, /", |cx, args| cx.truth(args[0]).map(Value::bool)),
    Native::new("len", "object, /", |cx, args| match cx.length_by_method(args[0]) {
        Some(call) => Err(call),
        None => cx.length(args[0]).map(Value::count),
    })
    .or_task(|cx, args| Box::pin(async { cx.length(args[0]).await.map(Value::count) })),
    Native::new("hash", "object, /", |cx, args| cx.hash(args[0]).map(Value::int))
        .or_task(|cx, args| Box::pin(async { cx.hash(args[0]).await.map(Value::int) })),
    Native::new("id", "object, /", |cx, args| Ok(Value::int(cx.identity(args[0]) as i64))),
    Native::new("callable", "object, /", callable),
    Native::new("isinstance", "object, classes, /", |cx, args| {
        belongs(cx, cx.class_of(args[0]), args[1], (Sym::CLASS_INSTANCECHECK, args[0])).map(Value::bool)
    })
    .or_task(|cx, args| {
        let class = cx.class_of(args[0]);
        belongs_task(cx, class, args[1], (Sym::CLASS_INSTANCECHECK, args[0]))
    }),
    Native::new("issubclass", "class, classes, /", |cx, args| {
        let class =
            class(cx, args[0]).map_err(|_| Signal::type_error("issubclass() arg 1 must be a class"))?;
        belongs(cx, class, args[1], (Sym::CLASS_SUBCLASSCHECK, args[0])).map(Value::bool)
    })
    .or_task(|cx, args| {
        Box::pin(async {
            let class = class(cx, args[0])?;
            belongs_task(cx, class, args[1], (Sym::CLASS_SUBCLASSCHECK, args[0])).await
        })
    }),
    Native::new("getattr", "object, name, default=, /", getattr)
        .or_task(|cx, args| Box::pin(getattr_task(cx, args))),
    Native::new("hasattr", "object, name, /", hasattr)
        .or_task(|cx, args| Box::pin(async { Ok(Value::bool(attribute_if_any(cx, args).await?.is_some())) })),
    Native::new("setattr", "object, name, value, /", |cx, args| set(cx, args, Some(args[2])))
        .or_task(|cx, args| Box::pin(cx.perform([], |cx, []| set(cx, args, Some(args[2]))))),
    Native::new("delattr", "object, name, /", |cx, args| set(cx, args, None))
        .or_task(|cx, args| Box::pin(cx.perform([], |cx, []| set(cx, args, None)))),
    Native::new("vars", "object, /", |cx, args| {
        cx.declared_attribute(args[0], Sym::DICT)?
            .ok_or_else(|| Signal::type_error("vars() argument must have __dict__ attribute"))
    })
    .or_task(|cx, args| Box::pin(cx.attribute(args[0], Sym::DICT))),
    Native::new("_objects.make_class", "name, bases, namespace, /", |cx, args| {
        let (name, bases) = (String::from(cx.str(args[0])?), cx.sequence(args[1])?.to_vec());
        let class = cx.new_class(&name, &bases, args[2], false)?;
        cx.label_class_name(class, args[0]);
        Ok(class)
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
        View::Tuple(several) => cx.descend(|| {
            cx.charge(several.len())?;
            several
                .iter()
                .try_fold(false, |found, &one| Ok(found || belongs(cx, class, one, (hook, subject))?))
        }),
        _ => check_method(cx, classes, hook)?.map_or(Ok(false), |_| Err(Signal::needs_task())),
    }
}

/// The method by which a class, or an object in its place, decides what belongs to it.
fn check_method(cx: &Heap, class: Value, hook: Sym) -> Res<Option<Value>> {
    if let View::Class(_) = cx.view(class) {
        return Ok(cx.class_hook(class, hook));
    }
    let check = cx.special(class, Sym::INSTANCECHECK).filter(|_| hook == Sym::CLASS_INSTANCECHECK);
    check
        .map(Some)
        .ok_or_else(|| Signal::type_error("isinstance() arg 2 must be a type, a tuple of types, or a union"))
}

fn belongs_task(cx: &mut Task, class: ClassId, classes: Value, (hook, subject): (Sym, Value)) -> Pending<'_> {
    Box::pin(async move {
        // What is left to try, in reverse. Tuples don't change, so the argument keeps all of it alive.
        let mut waiting = SmallVec::<[Value; 4]>::from_slice(&[classes]);
        while let Some(one) = waiting.pop() {
            cx.charge(1)?;
            let check = match cx.view(one) {
                View::Tuple(several) => {
                    cx.reserve_items(waiting.len() + several.len())?;
                    waiting.extend(several.iter().rev().copied());
                    None
                }
                View::Class(of) if cx.is_subclass(class, of) => return Ok(Value::TRUE),
                _ => check_method(cx, one, hook)?,
            };
            if let Some(check) = check {
                let verdict = cx.call(check, &[one, subject]).await?;
                if cx.truth(verdict).await? {
                    return Ok(Value::TRUE);
                }
            }
        }
        Ok(Value::FALSE)
    })
}

async fn attribute_if_any(cx: &mut Task, args: &Args<'_>) -> Res<Option<Value>> {
    let name = cx.symbol(args[1])?;
    let found = cx.attribute(args[0], name).await;
    cx.catch(Ty::AttributeError, found)
}

async fn getattr_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    if let Some(default) = args.get(2) {
        return Ok(attribute_if_any(cx, args).await?.unwrap_or(default));
    }
    let name = cx.symbol(args[1])?;
    cx.attribute(args[0], name).await
}

fn getattr(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let name = cx.symbol(args[1])?;
    match args.get(2) {
        None => cx.attribute(args[0], name),
        Some(_) if cx.is_computed(args[0], name) => Err(Signal::needs_task()),
        Some(default) => Ok(cx.declared_attribute(args[0], name)?.unwrap_or(default)),
    }
}

fn hasattr(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let name = cx.symbol(args[1])?;
    if cx.is_computed(args[0], name) {
        return Err(Signal::needs_task());
    }
    Ok(Value::bool(cx.declared_attribute(args[0], name)?.is_some()))
}

fn set(cx: &mut Heap, args: &Args<'_>, value: Option<Value>) -> Res<Value> {
    let name = cx.symbol(args[1])?;
    cx.set_attribute(args[0], name, value).map(|()| Value::NONE)
}
