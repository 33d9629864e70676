//! Making and changing dicts.

use super::contents::{copy_table, gather, or_twin, stored};
use crate::{
    builtins::{Args, Native},
    engine::{DictPart, Heap, Res, Signal, Sym, Table, Ty, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_containers.count_into", "counts, iterable, /", count_into),
    Native::new("dict", "source=, /, **entries", dict),
    Native::new("dict.__init__", "self, source=, /, **entries", update),
    Native::new("dict.__ior__", "self, other, /", |cx, args| absorb(cx, args[0], args[1], "absorb")),
    Native::new("dict.__or__", "self, other, /", |cx, args| union(cx, args[0], args[1])),
    Native::new("dict.__ror__", "self, other, /", |cx, args| union(cx, args[1], args[0])),
    Native::new("dict.clear", "self, /", clear),
    Native::new("dict.copy", "self, /", copy),
    Native::new("dict.fromkeys", "cls, iterable, value=, /", from_keys),
    Native::new("dict.get", "self, key, default=, /", get),
    Native::new("dict.items", "self, /", |cx, args| cx.new_dict_view(DictPart::Items, args[0])),
    Native::new("dict.keys", "self, /", |cx, args| cx.new_dict_view(DictPart::Keys, args[0])),
    Native::new("dict.pop", "self, key, default=, /", pop),
    Native::new("dict.popitem", "self, /", pop_item),
    Native::new("dict.setdefault", "self, key, default=, /", set_default),
    Native::new("dict.update", "self, source=, /, **entries", update),
    Native::new("dict.values", "self, /", |cx, args| cx.new_dict_view(DictPart::Values, args[0])),
];

/// What a dict is filled from.
enum Source {
    Dict(Value),
    /// A container of pairs.
    Pairs(Value),
    /// An object with `keys` and `__getitem__`.
    Mapping(Value),
}

impl Source {
    fn of(cx: &mut Heap, source: Value) -> Res<Self> {
        Ok(match cx.view(source) {
            View::Dict(_) => Self::Dict(cx.plain(source)),
            _ if cx.has_method(source, Sym::KEYS) => Self::Mapping(source),
            _ => Self::Pairs(gather(cx, source)?),
        })
    }

    fn value(&self) -> Value {
        let (Self::Dict(value) | Self::Pairs(value) | Self::Mapping(value)) = *self;
        value
    }

    /// Its entries; `None` if only the prelude can read them.
    fn table(&self, cx: &Heap) -> Res<Option<Table>> {
        let pairs = match *self {
            Self::Dict(dict) => return copy_table(cx, cx.dict(dict)?).map(Some),
            Self::Pairs(pairs) => stored(cx, pairs)?,
            Self::Mapping(_) => return Ok(None),
        };
        let mut table = Table::new();
        for pair in pairs {
            cx.charge(4)?;
            let (View::Tuple(&[key, value]) | View::List(&[key, value])) = cx.view(pair) else {
                return Ok(None);
            };
            match table.insert(cx, key, value) {
                Err(signal) if signal.needs_script() => return Ok(None),
                inserted => inserted?,
            }
        }
        Ok(Some(table))
    }
}

/// Copies entries into a dict. That can be done twice without harm, so the twin may take over half way.
fn merge(cx: &mut Heap, target: Value, entries: Table) -> Res<()> {
    if cx.dict(target)?.is_empty() {
        return cx.replace_table(target, entries);
    }
    entries.iter().try_for_each(|(key, value)| {
        cx.charge(4)?;
        cx.insert(target, key, value)
    })?;
    // That there was nothing to add also decides the dict's shape.
    cx.table_mut(target).map(drop)
}

/// Adds a source and keywords to a dict, or hands over to the twin, which takes the same three.
fn fill(
    cx: &mut Heap,
    target: Value,
    source: Option<Value>,
    keywords: &[(Sym, Value)],
    twin: &'static str,
) -> Res<()> {
    let source = source.map(|source| Source::of(cx, source)).transpose()?;
    let mut named = Table::with_capacity(keywords.len());
    for &(name, value) in keywords {
        let key = cx.name_value(name)?;
        named.insert(cx, key, value)?;
    }
    if let Some(source) = source {
        match source.table(cx)?.map(|entries| merge(cx, target, entries)) {
            Some(Ok(())) => {}
            Some(Err(signal)) if !signal.needs_script() => return Err(signal),
            _ => {
                let named = cx.new_dict(named)?;
                return Err(cx.hand_over("_twins", twin, &[target, source.value(), named]));
            }
        }
    }
    if named.is_empty() { Ok(()) } else { merge(cx, target, named) }
}

fn absorb(cx: &mut Heap, target: Value, source: Value, twin: &'static str) -> Res<Value> {
    fill(cx, target, Some(source), &[], twin)?;
    Ok(target)
}

fn dict(cx: &mut Heap, args: &Args) -> Res<Value> {
    let target = cx.new_dict(Table::new())?;
    fill(cx, target, args.get(0), args.keywords(), "absorb")?;
    Ok(target)
}

fn update(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.dict(args[0])?;
    fill(cx, args[0], args.get(1), args.keywords(), "update_dict")?;
    Ok(Value::NONE)
}

fn union(cx: &mut Heap, left: Value, right: Value) -> Res<Value> {
    let (View::Dict(table), View::Dict(_)) = (cx.view(left), cx.view(right)) else {
        return Ok(Value::NOT_IMPLEMENTED);
    };
    let target = copy_table(cx, table)?;
    let target = cx.new_dict(target)?;
    absorb(cx, target, right, "absorb")
}

fn from_keys(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (keys, value) = (gather(cx, args[1])?, args[2]);
    let arguments = [args[0], keys, value];
    if !cx.identical(args[0], Value::ty(Ty::Dict)) {
        return Err(cx.hand_over("_twins", "from_keys", &arguments));
    }
    let mut table = Table::new();
    for key in stored(cx, keys)? {
        cx.charge(4)?;
        table.insert(cx, key, value).map_err(|signal| or_twin(cx, signal, "from_keys", &arguments))?;
    }
    cx.new_dict(table)
}

fn clear(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.dict(args[0])?;
    cx.table_mut(args[0])?.clear();
    Ok(Value::NONE)
}

fn copy(cx: &mut Heap, args: &Args) -> Res<Value> {
    let table = copy_table(cx, cx.dict(args[0])?)?;
    cx.new_dict(table)
}

fn get(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(cx.dict(args[0])?.get(cx, args[1])?.or(args.get(2)).unwrap_or_default())
}

fn pop(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.dict(args[0])?;
    let removed = cx.remove(args[0], args[1])?.map(|(_, value)| value);
    removed.or(args.get(2)).ok_or_else(|| Signal::error_with(Ty::KeyError, &[args[1]]))
}

fn pop_item(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.dict(args[0])?;
    let last = cx.table_mut(args[0])?.pop(true);
    let (key, value) = last.ok_or_else(|| Signal::error(Ty::KeyError, "popitem(): dictionary is empty"))?;
    cx.tuple_of(&[key, value])
}

fn set_default(cx: &mut Heap, args: &Args) -> Res<Value> {
    if let Some(value) = cx.dict(args[0])?.get(cx, args[1])? {
        // That the dict did not grow says something of the key, so it takes the key's labels all the same.
        cx.table_mut(args[0])?;
        return Ok(value);
    }
    let value = args.get(2).unwrap_or_default();
    cx.insert(args[0], args[1], value)?;
    Ok(value)
}

/// Counts items into a dict, and gives those that are left to count: all of them, if any needs script code.
fn count_into(cx: &mut Heap, args: &Args) -> Res<Value> {
    let items = gather(cx, args[1])?;
    let counts = cx.dict(args[0])?;
    let mut totals = Table::new();
    let mut tally = |item| {
        cx.charge(6)?;
        let known = match totals.get(cx, item)? {
            Some(total) => total,
            None => counts.get(cx, item)?.unwrap_or(Value::int(0)),
        };
        match cx.view(known) {
            View::Int(total) if total < i64::MAX => {
                totals.insert(cx, item, Value::int(total + 1)).map(|()| true)
            }
            _ => Ok(false),
        }
    };
    for item in stored(cx, items)? {
        if !tally(item).map_err(|signal| or_twin(cx, signal, "unchanged", &[items]))? {
            return Ok(items);
        }
    }
    merge(cx, args[0], totals)?;
    cx.tuple_of(&[])
}
