//! Making and changing dicts.

use alloc::{boxed::Box, format};

use super::contents::{copy_table, gather, stored};
use crate::{
    builtins::{Args, Native},
    engine::{DictPart, Heap, Res, Signal, Sym, Table, Task, Ty, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_containers.count_into", "counts, iterable, /", count_into),
    Native::new("_containers.move_last_to_front", "dict, /", |cx, args| {
        cx.move_last_to_front(args[0]).map(|()| Value::NONE)
    }),
    Native::new("_containers.move_to_end", "self, key, last=", move_to_end),
    Native::new("dict", "source=, /, **entries", dict).or_task(|cx, args| Box::pin(dict_task(cx, args))),
    Native::new("dict.__init__", "self, source=, /, **entries", update)
        .or_task(|cx, args| Box::pin(fill_task(cx, args[0], args.get(1), args.keywords(), Value::NONE))),
    Native::new("dict.__ior__", "self, other, /", |cx, args| absorb(cx, args[0], args[1]))
        .or_task(|cx, args| Box::pin(fill_task(cx, args[0], args.get(1), &[], args[0]))),
    Native::new("dict.__or__", "self, other, /", |cx, args| union(cx, args[0], args[1]))
        .or_task(|cx, args| Box::pin(union_task(cx, args[0], args[1]))),
    Native::new("dict.__ror__", "self, other, /", |cx, args| union(cx, args[1], args[0]))
        .or_task(|cx, args| Box::pin(union_task(cx, args[1], args[0]))),
    Native::new("dict.clear", "self, /", clear),
    Native::new("dict.copy", "self, /", copy),
    Native::new("dict.fromkeys", "cls, iterable, value=, /", from_keys)
        .or_task(|cx, args| Box::pin(from_keys_task(cx, args))),
    Native::new("dict.get", "self, key, default=, /", get).or_task(|cx, args| Box::pin(get_task(cx, args))),
    Native::new("dict.items", "self, /", |cx, args| cx.new_dict_view(DictPart::Items, args[0])),
    Native::new("dict.keys", "self, /", |cx, args| cx.new_dict_view(DictPart::Keys, args[0])),
    Native::new("dict.pop", "self, key, default=, /", pop).or_task(|cx, args| Box::pin(pop_task(cx, args))),
    Native::new("dict.popitem", "self, /", pop_item),
    Native::new("dict.setdefault", "self, key, default=, /", set_default)
        .or_task(|cx, args| Box::pin(cx.insert_default(args[0], args[1].into(), args[2]))),
    Native::new("dict.update", "self, source=, /, **entries", update)
        .or_task(|cx, args| Box::pin(fill_task(cx, args[0], args.get(1), args.keywords(), Value::NONE))),
    Native::new("dict.values", "self, /", |cx, args| cx.new_dict_view(DictPart::Values, args[0])),
];

/// The entries of a dict, or of a container of pairs.
fn entries_of(cx: &mut Heap, source: Value) -> Res<Table> {
    let pairs = match cx.view(source) {
        View::Dict(table) if !cx.has_own_order(source) => return copy_table(cx, table),
        _ if cx.has_method(source, Sym::KEYS) => return Err(Signal::needs_task()),
        _ => gather(cx, source)?,
    };
    let mut table = Table::new();
    for pair in stored(cx, pairs)? {
        cx.charge(4)?;
        let (View::Tuple(&[key, value]) | View::List(&[key, value])) = cx.view(pair) else {
            return Err(Signal::needs_task());
        };
        table.insert(cx, key, value)?;
    }
    Ok(table)
}

/// Copies entries into a dict. That can be done twice without harm, so a task may take over half way.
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

/// Adds a source and keywords to a dict.
fn fill(cx: &mut Heap, target: Value, source: Option<Value>, keywords: &[(Sym, Value)]) -> Res<()> {
    let entries = source.map(|source| entries_of(cx, source)).transpose()?;
    let mut named = Table::with_capacity(keywords.len());
    for &(name, value) in keywords {
        let key = cx.name_value(name)?;
        named.insert(cx, key, value)?;
    }
    entries.map_or(Ok(()), |entries| merge(cx, target, entries))?;
    if named.is_empty() { Ok(()) } else { merge(cx, target, named) }
}

/// As [`fill`], and then gives `result`.
async fn fill_task(
    cx: &mut Task,
    target: Value,
    source: Option<Value>,
    keywords: &[(Sym, Value)],
    result: Value,
) -> Res<Value> {
    match source {
        Some(source) if cx.dict(source).is_ok() && !cx.has_own_order(source) => {
            cx.merge(target, source).await?
        }
        Some(source) if cx.has_method(source, Sym::KEYS) => add_mapping(cx, target, source).await?,
        Some(source) => add_pairs(cx, target, source).await?,
        None => {}
    }
    for &(name, value) in keywords {
        let key = cx.name_value(name)?;
        cx.insert(target, key.into(), value).await?;
    }
    cx.table_mut(target).map(|_| result)
}

async fn add_mapping(cx: &mut Task, target: Value, mapping: Value) -> Res<()> {
    let method = cx.attribute(mapping, Sym::KEYS).await?;
    let keys = cx.call(method, &[]).await?;
    let keys = cx.items(keys).await?;
    cx.keep(&keys);
    for key in keys {
        let value = cx.get_item(mapping, key).await?;
        cx.insert(target, key.into(), value).await?;
    }
    Ok(())
}

async fn add_pairs(cx: &mut Task, target: Value, pairs: Value) -> Res<()> {
    let pairs = cx.items(pairs).await?;
    cx.keep(&pairs);
    for (position, pair) in pairs.into_iter().enumerate() {
        let element = || format!("dictionary update sequence element #{position}");
        if !cx.is_iterable(pair) {
            return Err(Signal::type_error(format!("cannot convert {} to a sequence", element())));
        }
        match cx.items(pair).await?[..] {
            [key, value] => cx.insert(target, key.into(), value).await?,
            ref items => {
                return Err(Signal::value_error(format!(
                    "{} has length {}; 2 is required",
                    element(),
                    items.len()
                )));
            }
        }
    }
    Ok(())
}

async fn dict_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let target = cx.new_dict(Table::new())?;
    cx.keep(&[target]);
    fill_task(cx, target, args.get(0), args.keywords(), target).await
}

async fn union_task(cx: &mut Task, left: Value, right: Value) -> Res<Value> {
    let table = copy_table(cx, cx.dict(left)?)?;
    let target = cx.new_dict(table)?;
    cx.keep(&[target]);
    cx.merge(target, right).await.map(|()| target)
}

async fn from_keys_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let keys = cx.items(args[1]).await?;
    cx.keep(&keys);
    let result = cx.call(args[0], &[]).await?;
    cx.keep(&[result]);
    for key in keys {
        cx.charge(4)?;
        cx.set_item(result, key, Some(args[2])).await?;
    }
    Ok(result)
}

async fn get_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    Ok(cx.lookup(args[0], args[1].into()).await?.unwrap_or(args[2]))
}

async fn pop_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let removed = cx.remove(args[0], args[1].into()).await?;
    removed.or(args.get(2)).ok_or_else(|| Signal::error_with(Ty::KeyError, &[args[1]]))
}

fn absorb(cx: &mut Heap, target: Value, source: Value) -> Res<Value> {
    fill(cx, target, Some(source), &[])?;
    Ok(target)
}

fn dict(cx: &mut Heap, args: &Args) -> Res<Value> {
    if let (Some(zip), []) = (args.get(0), args.keywords())
        && let Some([keys, values]) = cx.zipped(zip)
    {
        let (count, labels) = (keys.len().min(values.len()), cx.labels_read());
        cx.charge(4 * count)?;
        let mut table = Table::with_capacity(count.min(16));
        keys.iter()
            .zip(values)
            .try_for_each(|(&key, value)| table.insert(cx, key, value.with(labels)))
            .map_err(Signal::for_task)?;
        let target = cx.new_dict(table)?;
        return cx.finish_zip(zip, count).map(|()| target);
    }
    let target = cx.new_dict(Table::new())?;
    fill(cx, target, args.get(0), args.keywords())?;
    Ok(target)
}

fn update(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.dict(args[0])?;
    fill(cx, args[0], args.get(1), args.keywords())?;
    Ok(Value::NONE)
}

fn union(cx: &mut Heap, left: Value, right: Value) -> Res<Value> {
    let (View::Dict(table), View::Dict(_)) = (cx.view(left), cx.view(right)) else {
        return Ok(Value::NOT_IMPLEMENTED);
    };
    let target = copy_table(cx, table)?;
    let target = cx.new_dict(target)?;
    absorb(cx, target, right)
}

fn from_keys(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (keys, value) = (gather(cx, args[1])?, args[2]);
    if !cx.identical(args[0], Value::ty(Ty::Dict)) {
        return Err(Signal::needs_task());
    }
    let mut table = Table::new();
    for key in stored(cx, keys)? {
        cx.charge(4)?;
        table.insert(cx, key, value)?;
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

/// `OrderedDict.move_to_end`. The prelude moves a key to the front, and one that needs script code.
fn move_to_end(cx: &mut Heap, args: &Args) -> Res<Value> {
    let last = args.get(2).unwrap_or(Value::TRUE);
    if cx.identical(last, Value::TRUE) && cx.move_to_end(args[0], args[1])? {
        return Ok(Value::NONE);
    }
    Err(cx.hand_over("_mappings", "_move_to_end", &[args[0], args[1], last]))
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
        let known = totals.value_mut(cx, item, || Ok(counts.get(cx, item)?.unwrap_or(Value::int(0))))?;
        let total = cx.exact_int(*known).and_then(|total| total.checked_add(1));
        Ok(total.map(|total| *known = Value::int(total)).is_some())
    };
    for item in stored(cx, items)? {
        let counted: Res<bool> = tally(item);
        if !counted.or_else(|signal| if signal.needs_script() { Ok(false) } else { Err(signal) })? {
            return Ok(items);
        }
    }
    merge(cx, args[0], totals)?;
    cx.tuple_of(&[])
}
