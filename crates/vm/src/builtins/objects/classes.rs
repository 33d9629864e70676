//! What class definitions use: `object`, `super`, properties and exceptions.

use alloc::{boxed::Box, format, vec::Vec};

use smallvec::SmallVec;

use crate::{
    builtins::{Args, Native},
    engine::{ClassId, Heap, Memo, Res, Signal, Sym, Task, Ty, Value, View, Wrapper},
};

pub const NATIVES: &[Native] = &[
    Native::new("object.__init__", "self, /", |_, _| Ok(Value::NONE)),
    Native::new("object.__init_subclass__", "cls, /", |_, _| Ok(Value::NONE)),
    Native::new("object.__setattr__", "self, name, value, /", |cx, args| set(cx, args, Some(args[2])))
        .or_task(|cx, args| Box::pin(set_task(cx, args, Some(args[2])))),
    Native::new("object.__delattr__", "self, name, /", |cx, args| set(cx, args, None))
        .or_task(|cx, args| Box::pin(set_task(cx, args, None))),
    Native::new("super", "type, object, /", |cx, args| {
        cx.new_wrapper(Wrapper::Super { after: args[0], receiver: args[1] })
    }),
    Native::new("staticmethod", "function, /", |cx, args| cx.new_wrapper(Wrapper::Static(args[0]))),
    Native::new("classmethod", "function, /", |cx, args| cx.new_wrapper(Wrapper::ClassMethod(args[0]))),
    Native::getter("staticmethod.__func__", wrapped),
    Native::getter("classmethod.__func__", wrapped),
    Native::getter("method.__func__", |cx, args| Ok(bound(cx, args[0])?[0])),
    Native::getter("method.__self__", |cx, args| Ok(bound(cx, args[0])?[1])),
    Native::new("_objects.bind", "function, receiver, /", |cx, args| {
        cx.new_wrapper(Wrapper::Method { function: args[0], receiver: args[1] })
    }),
    Native::new("property", "fget=, fset=, fdel=, doc=", |cx, args| {
        new_property(cx, [args[0], args[1], args[2]])
    }),
    Native::new("property.getter", "self, function, /", |cx, args| with_part(cx, args, 0)),
    Native::new("property.setter", "self, function, /", |cx, args| with_part(cx, args, 1)),
    Native::new("property.deleter", "self, function, /", |cx, args| with_part(cx, args, 2)),
    Native::getter("property.fget", |cx, args| Ok(parts(cx, args[0])?[0])),
    Native::getter("property.fset", |cx, args| Ok(parts(cx, args[0])?[1])),
    Native::new("BaseException.__init__", "self, /, *args", |cx, args| {
        cx.set_exception_arguments(args[0], args.rest()).map(|()| Value::NONE)
    }),
    Native::new("BaseException.with_traceback", "self, traceback, /", |cx, args| {
        cx.set_own_attribute(args[0], Sym::TRACEBACK, args[1]).map(|()| args[0])
    }),
    Native::new("BaseException.add_note", "self, note, /", |cx, args| {
        Err(cx.hand_over("_objects", "add_note", &[args[0], args[1]]))
    }),
    Native::new("_objects.handled_exception", "", |_, _| Err(Signal::handled_exception())),
    Native::new("_objects.native_base", "class, /", |cx, args| {
        Ok(Value::ty(cx.native_base(class(cx, args[0])?)))
    }),
    Native::new("_objects.item_property", "position, /", |cx, args| {
        cx.new_wrapper(Wrapper::Item(cx.int(args[0])? as usize))
    }),
    Native::new("_objects.call_partial", "self, /, *args, **kwargs", call_partial),
    Native::new("_objects.set_memo", "wrapper, function, results, counts, is_bounded, /", |cx, args| {
        let memo =
            Memo { function: args[1], results: args[2], counts: args[3], is_bounded: cx.truth(args[4])? };
        cx.set_memo(args[0], memo).map(|()| Value::NONE)
    }),
    Native::new("_objects.allocate", "class, base, /", allocate),
];

fn set(cx: &mut Heap, args: &Args<'_>, value: Option<Value>) -> Res<Value> {
    let name = cx.symbol(args[1])?;
    cx.builtin_set_attribute(args[0], name, value).map(|()| Value::NONE)
}

async fn set_task(cx: &mut Task, args: &Args<'_>, value: Option<Value>) -> Res<Value> {
    cx.perform([], |cx, []| set(cx, args, value)).await
}

/// The `__call__` of `functools.partial`.
fn call_partial(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let part = |name| cx.own_attribute(args[0], name).ok_or_else(|| cx.no_attribute(args[0], name));
    let (function, first, preset) = (part(Sym::FUNC)?, cx.sequence(part(Sym::ARGS)?)?, part(Sym::KEYWORDS)?);
    let count = cx.dict(preset)?.len();
    cx.charge(first.len() + count * (1 + args.keywords().len()))?;
    cx.reserve_items(2 * (first.len() + count))?;
    let arguments: SmallVec<[Value; 4]> = first.iter().chain(args.rest()).copied().collect();
    let (mut keywords, mut position) = (Vec::new(), 0);
    while let Some((next, name, value)) = cx.dict(preset)?.next_from(position) {
        keywords.push((cx.symbol(name)?, value));
        position = next;
    }
    for &(name, value) in args.keywords() {
        match keywords[..count].iter_mut().find(|(known, _)| *known == name) {
            Some((_, place)) => *place = value,
            None => keywords.push((name, value)),
        }
    }
    Err(cx.tail_call(function, &arguments, &keywords))
}

fn wrapped(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    match cx.view(args[0]) {
        View::Wrapper(Wrapper::Static(function) | Wrapper::ClassMethod(function)) => Ok(function),
        _ => Err(cx.expected("a static or class method", args[0])),
    }
}

fn bound(cx: &Heap, method: Value) -> Res<[Value; 2]> {
    match cx.view(method) {
        View::Wrapper(Wrapper::Method { function, receiver }) => Ok([function, receiver]),
        _ => Err(cx.expected("a method", method)),
    }
}

fn parts(cx: &Heap, property: Value) -> Res<[Value; 3]> {
    match cx.view(property) {
        View::Wrapper(Wrapper::Property { get, set, delete }) => Ok([get, set, delete]),
        _ => Err(cx.expected("a property", property)),
    }
}

fn new_property(cx: &mut Heap, [get, set, delete]: [Value; 3]) -> Res<Value> {
    cx.new_wrapper(Wrapper::Property { get, set, delete })
}

fn with_part(cx: &mut Heap, args: &Args<'_>, part: usize) -> Res<Value> {
    let mut parts = parts(cx, args[0])?;
    parts[part] = args[1];
    new_property(cx, parts)
}

pub(super) fn class(cx: &Heap, value: Value) -> Res<ClassId> {
    if let View::Class(class) = cx.view(value) { Ok(class) } else { Err(cx.expected("a class", value)) }
}

/// An instance around a value of its class's builtin base; an exception around its `args`.
fn allocate(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    let (class, inner) = (class(cx, args[0])?, cx.plain(args[1]));
    match cx.native_base(class) {
        Ty::Object => cx.new_instance(class, None),
        base if base.is_a(Ty::BaseException) => {
            cx.items(inner).and_then(|arguments| cx.new_exception(class, &arguments))
        }
        base if cx.class_of(inner) != ClassId::of(base) => {
            Err(Signal::type_error(format!("can't make a '{}' this way", cx.class_name(class))))
        }
        _ if class.builtin().is_some() => Ok(inner),
        _ => cx.new_instance(class, Some(inner)),
    }
}
