//! Wrong types, extremes, and data that is empty, huge, endless or knotted: nothing panics, and limits hold.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
};

use tidegate::Data;

use super::{
    Dice,
    bench::{Bench, compile},
    callables::Callable,
    calls::{self, Call},
    is_thorough,
};

/// A call that escaped the meter would hang the test, or have it killed for its memory.
fn strict_bench(callable: &Callable) -> Bench {
    let mut bench = Bench::new(0);
    callable.bind(&mut bench);
    bench.limits.fuel = Some(if is_thorough() { 300_000 } else { 30_000 });
    bench
}

/// Working calls with one argument replaced, or with all of them, so that checks on the others are passed.
fn spoilt(callable: &Callable, mut calls: Vec<Call>, awkward: &[&str]) -> Vec<String> {
    calls.retain(|call| call.len() > 0);
    calls.dedup_by_key(|call| (call.len(), call.0.split_once('=').map(|(before, _)| before.to_owned())));
    if calls.is_empty() {
        calls = ["text", "text text", "text text text"].map(|call| Call(call.into())).into();
    }
    let mut all = Vec::new();
    for call in &calls {
        let first = if call.0.contains('=') { call.len() - 1 } else { 0 };
        // The last place stands for all but the first.
        let places = first..call.len() + usize::from(call.len() > 2 && first == 0);
        all.extend(places.flat_map(|place| awkward.iter().map(move |value| (call, place, value))));
    }
    if !is_thorough() {
        let mut dice = Dice::named(&callable.name);
        all = (0..3).map(|_| *dice.pick(&all)).collect();
    }
    let source = |(call, place, value): (&Call, usize, &&str)| {
        let sample = |position, name: &str| match position == place || (place == call.len() && position > 0) {
            true => format!("AWKWARD[{value:?}]()"),
            false => calls::clean(name),
        };
        format!("provoke(lambda keep: native({}))", call.source(callable, "keep", sample))
    };
    all.into_iter().map(source).collect()
}

fn check(shard: usize) {
    let mut bench = Bench::new(0);
    let awkward = bench.value("list(AWKWARD)");
    let awkward: Vec<&str> = awkward.as_list().unwrap().iter().filter_map(Data::as_str).collect();
    let mut faults = Vec::new();
    for (number, (callable, calls)) in calls::shard(shard).enumerate() {
        if number == 0 || is_thorough() {
            bench = strict_bench(callable);
        }
        callable.bind(&mut bench);
        for source in spoilt(callable, calls, &awkward) {
            let program = compile(&source);
            if std::env::var_os("TIDEGATE_TRACE").is_some() {
                eprintln!("{} {source}", callable.name);
            }
            match catch_unwind(AssertUnwindSafe(|| bench.run(&program))) {
                Ok(ran) if ran.output.iter().any(|(text, _)| text.contains("lacks a task")) => {
                    faults.push(format!("{} lacks a task: {source}", callable.name));
                }
                Ok(_) => {}
                Err(_) => {
                    faults.push(format!("{} panics: {source}", callable.name));
                    bench = strict_bench(callable);
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} calls fail:\n{}", faults.len(), faults.join("\n"));
}

/// Unoptimised frames are several times the size of those that the promise of 512 KiB is about.
fn on_a_small_stack(shard: usize) {
    let stack = if cfg!(debug_assertions) { 2 << 20 } else { 512 << 10 };
    thread::Builder::new().stack_size(stack).spawn(move || check(shard)).unwrap().join().unwrap();
}

#[test]
fn first_quarter_survives() {
    on_a_small_stack(0);
}

#[test]
fn second_quarter_survives() {
    on_a_small_stack(1);
}

#[test]
fn third_quarter_survives() {
    on_a_small_stack(2);
}

#[test]
fn last_quarter_survives() {
    on_a_small_stack(3);
}
