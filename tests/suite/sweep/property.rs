//! Change only a labelled input: whatever then differs must carry the label.

use std::sync::Arc;

use tidegate::{Data, Labelled};
use tidegate_vm::bytecode::Program;

use super::{
    bench::{Bench, Ran, VARIED, WORLDS, compile},
    callables::Callable,
    calls::{self, Call},
    is_thorough,
};

/// One bench for each world.
pub struct Worlds {
    benches: Vec<Bench>,
    /// How many pairs of runs have both reached their end.
    pub compared: usize,
}

impl Worlds {
    pub fn new() -> Self {
        Self { benches: (0..WORLDS).map(Bench::new).collect(), compared: 0 }
    }

    pub fn define(&mut self, source: &str) {
        self.benches.iter_mut().for_each(|bench| drop(bench.value(source)));
    }

    /// Runs `program` in each world, and describes a difference that does not carry the label.
    pub fn leak(&mut self, program: &Arc<Program>) -> Option<String> {
        let runs: Vec<Ran> = self.benches.iter_mut().map(|bench| bench.run(program)).collect();
        if let Some(leak) = runs.iter().find_map(super::shown::leak) {
            return Some(leak);
        }
        runs[1..].iter().find_map(|other| match (&runs[0].ending, &other.ending) {
            (Ok(first), Ok(second)) => {
                self.compared += 1;
                difference(&first.value, &second.value).or_else(|| printed(&runs[0], other))
            }
            _ => None,
        })
    }
}

/// A call that fails prints nothing, and one line may be missing for that reason. Nothing else may differ.
fn printed(first: &Ran, second: &Ran) -> Option<String> {
    let (a, b) = (first.plain_output.trim(), second.plain_output.trim());
    (a != b && !a.is_empty() && !b.is_empty()).then(|| format!("printed {a:?} or {b:?}"))
}

fn difference(first: &Labelled, second: &Labelled) -> Option<String> {
    fn walk(sides: [&Labelled; 2], parts: [&Data; 2], path: &mut Vec<String>) -> Option<String> {
        let is_marked = |side: &Labelled| {
            side.marks().iter().any(|mark| mark.source().has(VARIED) && path.starts_with(mark.at()))
        };
        if sides.into_iter().all(is_marked) || without_addresses(parts[0]) == without_addresses(parts[1]) {
            return None;
        }
        // What did not happen leaves no label, as with a branch: not raising, or not making some change.
        let has_mark = |side: usize| {
            sides[side].marks().iter().any(|mark| {
                mark.source().has(VARIED) && (mark.at().starts_with(path) || path.starts_with(mark.at()))
            })
        };
        let raised = |side: usize| {
            path.len() == 1
                && parts[side].as_list().and_then(<[_]>::last).and_then(Data::as_str) == Some("raised")
        };
        let is_argument = path.len() == 2 && path[1] != "0";
        if (0..2).any(|side| has_mark(side) && (raised(side) || is_argument)) {
            return None;
        }
        let inner: Vec<(String, [&Data; 2])> = match parts {
            [Data::List(a), Data::List(b)] if a.len() == b.len() => {
                a.iter().zip(b).enumerate().map(|(index, (a, b))| (index.to_string(), [a, b])).collect()
            }
            // The first items of an iterator are labelled, but not the fact that it did not end.
            [Data::List(a), Data::List(b)]
                if path.len() == 2
                    && is_marked(sides[usize::from(a.len() > b.len())])
                    && has_mark(0)
                    && has_mark(1) =>
            {
                return None;
            }
            [Data::Map(a), Data::Map(b)] if a.iter().map(|(key, _)| key).eq(b.iter().map(|(key, _)| key)) => {
                a.iter().zip(b).map(|((key, a), (_, b))| (key.clone(), [a, b])).collect()
            }
            [a, b] => {
                return Some(format!(
                    "at {} (labelled: {:?}) {:.200} or {:.200}",
                    path.join("."),
                    sides.map(is_marked),
                    a.to_string(),
                    b.to_string()
                ));
            }
        };
        inner.into_iter().find_map(|(step, parts)| {
            path.push(step);
            let found = walk(sides, parts, path);
            path.pop();
            found
        })
    }
    walk([first, second], [first.data(), second.data()], &mut Vec::new())
}

/// An object's address and a task's number depend on all that ran before, which is a side channel like timing.
fn without_addresses(data: &Data) -> String {
    let text = data.to_string();
    let mut pieces = text.split(" at 0x").flat_map(|piece| piece.split("Task-"));
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + piece.trim_start_matches(|c: char| c.is_ascii_hexdigit()))
}

/// Makes `call` once for each of its samples, with just that one taken from the labelled input.
fn attempts(callable: &Callable, call: &Call) -> Arc<Program> {
    let attempt = |varied: usize| {
        let sample = |position, name: &str| match position == varied {
            true => format!("SAMPLES[{name:?}](dirty)"),
            false => calls::clean(name),
        };
        format!("attempt(lambda keep: native({}))", call.source(callable, "keep", sample))
    };
    compile(&format!("[{}]", (0..call.len()).map(attempt).collect::<Vec<_>>().join(", ")))
}

/// The calls that together have each sample that is given by name, and a few others.
fn chosen(calls: Vec<Call>) -> Vec<Call> {
    let (named, mut positional): (Vec<_>, Vec<_>) =
        calls.into_iter().filter(|call| call.len() > 0).partition(|call| call.0.contains('='));
    if !is_thorough() {
        positional.dedup_by_key(|call| call.len());
        positional.truncate(3);
    }
    let relatives: Vec<Call> = positional.iter().flat_map(relatives).collect();
    positional.into_iter().chain(named).chain(relatives).collect()
}

/// Samples of one type, which bear the label on the shape, on an item, or on the reference.
const FAMILIES: [&[&str]; 4] = [
    &["grown_list", "list_holding", "numbers", "chosen_list"],
    &["grown_dict", "dict_holding", "record", "dict_keyed"],
    &["set", "set_holding"],
    &["tuple", "tuple_holding"],
];

/// The same call with its containers labelled in the other ways.
fn relatives(call: &Call) -> impl Iterator<Item = Call> {
    let relative = |way: usize| {
        let family = |word| FAMILIES.iter().find(|family| family.contains(&word));
        Call(
            call.0
                .split(' ')
                .map(|word| family(word).map_or(word, |family| family[way % family.len()]))
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    (0..if is_thorough() { 4 } else { 2 }).map(relative).filter(|relative| relative.0 != call.0)
}

/// They tell how much ran before them, and so differ between the worlds whatever their arguments are. So does a
/// hash by identity, which the remembered calls of `__hash__` leave out.
const COUNTERS: [&str; 2] = ["id", "_host.entry_number"];

/// Dropping a reference's labels is its whole job. `labels/precision.rs` tests the event loop, which alone uses it.
const DROPS_LABELS: &str = "_host.unlabelled";

fn check(shard: usize) {
    let (mut worlds, mut leaks) = (Worlds::new(), Vec::new());
    for (callable, mut calls) in calls::shard(shard)
        .filter(|(callable, _)| !COUNTERS.contains(&&*callable.name) && callable.name != DROPS_LABELS)
    {
        if calls.is_empty() {
            // It accepts no sample, so all there is to check is its exception.
            calls = ["text", "small numbers"].map(|call| Call(call.into())).into();
        }
        worlds.benches.iter_mut().for_each(|bench| callable.bind(bench));
        let leak = chosen(calls)
            .iter()
            .find_map(|call| Some(format!("({}): {}", call.0, worlds.leak(&attempts(callable, call))?)));
        leaks.extend(leak.map(|leak| format!("{}{leak}", callable.name)));
        // Some calls change a module's state for good, such as the precision of decimals.
        if worlds.leak(&compile("[[decimal.Decimal(1) / 3]]")).is_some() {
            worlds = Worlds::new();
        }
    }
    assert!(
        leaks.is_empty(),
        "{} callables lose a label (paths are attempt.part):\n{}",
        leaks.len(),
        leaks.join("\n")
    );
}

#[test]
fn the_check_notices_a_label_that_is_lost() {
    let mut worlds = Worlds::new();
    assert!(
        worlds
            .leak(&compile("[[[1, 'same' if dirty['flag'] else 'other']]]"))
            .unwrap()
            .starts_with("at 0.0.1")
    );
    assert_eq!(worlds.leak(&compile("[[[1, dirty['flag']]]]")), None);
}

#[test]
fn first_quarter_keeps_labels() {
    check(0);
}

#[test]
fn second_quarter_keeps_labels() {
    check(1);
}

#[test]
fn third_quarter_keeps_labels() {
    check(2);
}

#[test]
fn last_quarter_keeps_labels() {
    check(3);
}
