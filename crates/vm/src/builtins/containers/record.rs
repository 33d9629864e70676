//! Making instances of named tuples, dataclasses and copies, which CPython does by generating code.

use alloc::{format, string::String, vec::Vec};

use super::{contents::is_builtin, deque::Deque};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Initialiser, Record, Res, Signal, Table, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_containers.bind_fields", "signature, arguments, keywords, /", bind_fields),
    Native::new("_containers.blank_instance", "original, /", blank_instance),
    Native::new("_containers.copy_tree", "original, otherwise, /", |cx, args| {
        Ok(cx.copy_tree(args[0])?.unwrap_or(args[1]))
    }),
    Native::new("_containers.forget_field", "instance, name, /", forget_field),
    Native::new(
        "_containers.initialiser",
        "title, names, positional, defaults, /, factories=, then=",
        |cx, args| {
            let then = args.get(5).filter(|&then| !cx.is_none(then));
            cx.new_initialiser(
                [args[0], args[1], args[2], args[3]],
                Initialiser { stores: true, factories: args.get(4), then },
            )
        },
    ),
    Native::new("_containers.binder", "title, names, positional, defaults, then, /", |cx, args| {
        let plan = Initialiser { stores: false, factories: None, then: Some(args[4]) };
        cx.new_initialiser([args[0], args[1], args[2], args[3]], plan)
    }),
    Native::new("_containers.keep_attributes", "instance, attributes, /", |cx, args| {
        cx.keep_attributes(args[0], args[1]).map(|()| Value::NONE)
    }),
    Native::new("_containers.set_record", "class, names, ordered, hashable, /", set_record),
    Native::new("_containers.store_fields", "instance, places, values, /", store_fields),
];

/// The parameters of a generated `__init__` or `__new__`, without the first.
struct Signature<'a> {
    function: &'a str,
    names: &'a [Value],
    /// How many of the names may be given by position.
    positional: usize,
    defaults: &'a Table,
}

impl<'a> Signature<'a> {
    fn read(cx: &'a Heap, signature: Value) -> Res<Self> {
        let &[function, names, positional, defaults] = cx.sequence(signature)? else {
            return Err(cx.expected("a signature", signature));
        };
        let names = cx.sequence(names)?;
        let positional = cx.int(positional)?.clamp(0, names.len() as i64) as usize;
        Ok(Self { function: cx.str(function)?, names, positional, defaults: cx.dict(defaults)? })
    }

    fn bind(&self, cx: &Heap, arguments: &[Value], keywords: &Table) -> Res<Vec<Value>> {
        cx.charge(2 * self.names.len())?;
        if arguments.len() > self.positional {
            return Err(self.surplus(cx, arguments.len())?);
        }
        let mut values = Vec::with_capacity(self.names.len());
        values.extend_from_slice(arguments);
        let (mut used, mut missing) = (0, Vec::new());
        for (position, &name) in self.names.iter().enumerate().skip(arguments.len()) {
            let given = keywords.get(cx, name)?;
            used += usize::from(given.is_some());
            match given.map_or_else(|| self.defaults.get(cx, name), |given| Ok(Some(given)))? {
                Some(value) => values.push(value),
                None => missing.push(position),
            }
        }
        if used < keywords.len() {
            self.check_keywords(cx, arguments.len(), keywords)?;
        }
        if missing.is_empty() { Ok(values) } else { Err(self.shortfall(cx, missing)?) }
    }

    fn complaint(&self, what: &str) -> Signal {
        Signal::type_error(format!("{}() {what}", self.function))
    }

    fn surplus(&self, cx: &Heap, given: usize) -> Res<Signal> {
        let (mut least, most) = (1, self.positional + 1);
        for &name in &self.names[..self.positional] {
            least += usize::from(self.defaults.get(cx, name)?.is_none());
        }
        let range = if least < most { format!("from {least} to {most}") } else { format!("{most}") };
        let plural = if most == 1 { "" } else { "s" };
        Ok(self.complaint(&format!("takes {range} positional argument{plural} but {} were given", given + 1)))
    }

    fn check_keywords(&self, cx: &Heap, by_position: usize, keywords: &Table) -> Res<()> {
        for keyword in keywords.keys() {
            cx.charge(self.names.len())?;
            let keyword = cx.str(keyword)?;
            let fault =
                match self.names.iter().position(|&name| cx.str(name).is_ok_and(|name| name == keyword)) {
                    None => "got an unexpected keyword argument",
                    Some(position) if position < by_position => "got multiple values for argument",
                    Some(_) => continue,
                };
            return Err(self.complaint(&format!("{fault} '{keyword}'")));
        }
        Ok(())
    }

    fn shortfall(&self, cx: &Heap, mut missing: Vec<usize>) -> Res<Signal> {
        let by_position = missing[0] < self.positional;
        missing.retain(|&position| (position < self.positional) == by_position);
        let (count, mut listed) = (missing.len(), String::new());
        for (nth, position) in missing.into_iter().enumerate() {
            let separator = match nth {
                0 => "",
                _ if count == 2 => " and ",
                _ if nth == count - 1 => ", and ",
                _ => ", ",
            };
            listed.push_str(&format!("{separator}'{}'", cx.str(self.names[position])?));
            cx.reserve(listed.len())?;
        }
        let (kind, plural) =
            (if by_position { "positional" } else { "keyword-only" }, if count == 1 { "" } else { "s" });
        Ok(self.complaint(&format!("missing {count} required {kind} argument{plural}: {listed}")))
    }
}

/// A tuple with the value of each parameter.
fn bind_fields(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (signature, arguments, keywords) =
        (Signature::read(cx, args[0])?, cx.sequence(args[1])?, cx.dict(args[2])?);
    if keywords.is_empty()
        && arguments.len() == signature.positional
        && arguments.len() == signature.names.len()
    {
        return Ok(args[1]);
    }
    let values = signature.bind(cx, arguments, keywords)?;
    cx.new_tuple(values)
}

/// For each `(name, place)`, sets that attribute to `values[place]`, past any `__setattr__`.
fn store_fields(cx: &mut Heap, args: &Args) -> Res<Value> {
    for field in 0..cx.sequence(args[1])?.len() {
        let &[name, place] = cx.sequence(cx.sequence(args[1])?[field])? else {
            return Err(cx.expected("pairs", args[1]));
        };
        let value = cx.sequence(args[2])?.get(cx.int(place)? as usize).copied().unwrap_or_default();
        let name = cx.symbol(name)?;
        cx.set_own_attribute(args[0], name, value)?;
    }
    Ok(Value::NONE)
}

/// Removes an attribute that [`store_fields`] set.
fn forget_field(cx: &mut Heap, args: &Args) -> Res<Value> {
    let name = cx.symbol(args[1])?;
    if cx.remove_own_attribute(args[0], name)? {
        Ok(Value::NONE)
    } else {
        Err(cx.no_attribute(args[0], name))
    }
}

/// Has a class's instances compare and hash by these fields.
fn set_record(cx: &mut Heap, args: &Args) -> Res<Value> {
    let fields = cx.items(args[1])?.into_iter().map(|name| cx.symbol(name)).collect::<Res<_>>()?;
    let record = Record { fields, ordered: cx.truth(args[2])?, hashable: cx.truth(args[3])? };
    cx.set_record(args[0], record)?;
    Ok(Value::NONE)
}

/// An object of the same class with no attributes or items; `None` if the original is not one to be copied.
fn blank_instance(cx: &mut Heap, args: &Args) -> Res<Value> {
    let original = args[0];
    let base = match cx.view(original) {
        View::List(_) => cx.new_list(Vec::new())?,
        View::Dict(_) => cx.new_dict(Table::new())?,
        View::Set(_) => cx.new_set(Table::new())?,
        _ => match cx.downcast(original).map(Deque::emptied) {
            Some(deque) => cx.new_object(deque)?,
            None if cx.class_of(original).builtin().is_some() => return Ok(Value::NONE),
            None => cx.plain(original),
        },
    };
    match cx.class_of(original) {
        class if class.builtin().is_some() => Ok(base),
        class => cx.new_instance(class, (!is_builtin(cx, original)).then_some(base)),
    }
}
