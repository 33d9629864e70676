//! Arguments that each callable accepts.

use std::{collections::BTreeMap, fmt::Write, sync::LazyLock};

use tidegate::Data;

use super::{
    bench::{Bench, compile},
    callables::{self, Callable, Kind},
};
use crate::support::repository;

/// The tests that share the callables out among threads.
pub const SHARDS: usize = 4;

/// The arguments of one call, in a notation that keeps the file of them short.
///
/// `text small` is two samples, and `sep=letter` one given by name. `@` ends the samples that make the receiver
/// of a prelude class's method: `words @ small`.
#[derive(Clone)]
pub struct Call(pub String);

impl Call {
    /// How many samples it has.
    pub fn len(&self) -> usize {
        self.0.split_whitespace().filter(|word| *word != "@").count()
    }

    /// Its arguments as source, with `sample(position, name)` for each sample and `wrap` around each argument.
    pub fn source(&self, callable: &Callable, wrap: &str, sample: impl Fn(usize, &str) -> String) -> String {
        let mut arguments = Vec::new();
        for (position, word) in self.0.split_whitespace().scan(0, |next, word| {
            *next += usize::from(word != "@");
            Some((next.saturating_sub(1), word))
        }) {
            let argument = match (word.split_once('='), &callable.kind) {
                (None, Kind::Member { class, .. }) if word == "@" => {
                    format!("{wrap}({class}({}))", std::mem::take(&mut arguments).join(", "))
                }
                (Some((keyword, name)), _) => format!("{keyword}={wrap}({})", sample(position, name)),
                _ => format!("{wrap}({})", sample(position, word)),
            };
            arguments.push(argument);
        }
        arguments.join(", ")
    }
}

pub fn clean(name: &str) -> String {
    format!("SAMPLES[{name:?}](clean)")
}

static CALLABLES: LazyLock<Vec<Callable>> = LazyLock::new(callables::all);

static REMEMBERED: LazyLock<BTreeMap<&str, Vec<Call>>> = LazyLock::new(|| {
    let lines = include_str!("working_calls.txt").lines().map(|line| line.split_once(':').unwrap());
    lines
        .map(|(name, calls)| {
            (name, calls.split_terminator(';').map(|call| Call(call.trim().into())).collect())
        })
        .collect()
});

/// The callables of one shard, each with calls that it accepts. Some accept none of the samples.
pub fn shard(number: usize) -> impl Iterator<Item = (&'static Callable, Vec<Call>)> {
    let share = CALLABLES.chunks(CALLABLES.len().div_ceil(SHARDS)).nth(number).unwrap();
    share.iter().map(|callable| {
        (callable, REMEMBERED.get(&*callable.name).cloned().unwrap_or_else(|| search(callable, &REMEMBERED)))
    })
}

fn texts(data: &Data) -> Vec<&str> {
    data.as_list().unwrap().iter().filter_map(Data::as_str).collect()
}

/// The ways to make a first argument for `callable`: one that is empty, unless it is a method.
fn receivers(callable: &Callable, bench: &mut Bench, known: &BTreeMap<&str, Vec<Call>>) -> Vec<Call> {
    let owner = callable.name.rsplit_once('.').map_or("", |(owner, _)| owner);
    let mut samples = || {
        let fitting = bench.value(&format!("instances({:?})", owner.rsplit('.').next().unwrap()));
        texts(&fitting).into_iter().map(|name| Call(name.into())).collect::<Vec<_>>()
    };
    let has_self = |name: &str| {
        tidegate_vm::natives::implemented()
            .any(|(own, signature)| own == name && signature.starts_with("self"))
    };
    let mut receivers = match &callable.kind {
        Kind::Native if has_self(&callable.name) => samples(),
        Kind::Member { .. } => samples(),
        _ => Vec::new(),
    };
    if receivers.is_empty() && matches!(callable.kind, Kind::Member { .. }) {
        let made = known.get(owner).into_iter().flatten().take(6);
        receivers.extend(made.map(|call| Call(format!("{} @", call.0))));
    }
    if receivers.is_empty() { vec![Call(String::new())] } else { receivers }
}

fn search(callable: &Callable, known: &BTreeMap<&str, Vec<Call>>) -> Vec<Call> {
    let mut bench = Bench::new(0);
    callable.bind(&mut bench);
    (bench.limits.fuel, bench.limits.calls, bench.limits.output) = (Some(10_000_000), u64::MAX, usize::MAX);
    let receivers = receivers(callable, &mut bench, known);
    let maker = |call: &Call| match call.source(callable, "", |_, name| clean(name)) {
        none if none.is_empty() => "None".into(),
        source => format!("lambda: {source}"),
    };
    let keywords = if callable.kind == Kind::Native {
        callable.keywords.clone()
    } else {
        callables::likely_keywords(&callable.name)
    };
    let makers: Vec<String> = receivers.iter().map(maker).collect();
    // A large number can take a call past a limit, which ends the whole search.
    let run = |left_out| {
        bench
            .run(&compile(&format!("search(native, [{}], {keywords:?}, {left_out})", makers.join(", "))))
            .ending
            .ok()
    };
    let Some(found) = ["[]", "['big', 'year']"].into_iter().find_map(run) else { return Vec::new() };
    let call = |found: &Data| {
        let [receiver, names, keyword] = found.as_list().unwrap() else { panic!("{found}") };
        let mut words: Vec<String> = texts(names).into_iter().map(String::from).collect();
        if let (Some(keyword), Some(last)) = (keyword.as_str(), words.last_mut()) {
            *last = format!("{keyword}={last}");
        }
        Call(
            format!("{} {}", receivers[receiver.as_i64().unwrap() as usize].0, words.join(" ")).trim().into(),
        )
    };
    found.value.data().as_list().map_or(Vec::new(), |found| found.iter().map(call).collect())
}

/// A sweep that only ever met `TypeError` would prove little.
#[test]
fn nearly_every_callable_has_a_call_that_works() {
    let mut known = BTreeMap::new();
    for callable in CALLABLES.iter() {
        let calls = REMEMBERED.get(&*callable.name).cloned().unwrap_or_else(|| search(callable, &known));
        known.insert(&*callable.name, calls);
    }
    let working = known.values().filter(|calls| !calls.is_empty()).count();
    assert!(working * 10 >= known.len() * 9, "only {working} of {}", known.len());
    if std::env::var_os("TIDEGATE_REMEMBER").is_none() {
        return;
    }
    let mut text = String::new();
    for (name, calls) in known {
        writeln!(text, "{name}:{}", calls.iter().map(|call| format!(" {};", call.0)).collect::<String>())
            .unwrap();
    }
    std::fs::write(repository().join("tests/suite/sweep/working_calls.txt"), text).unwrap();
}
