//! The test kit for stores: what the runtime relies on, as checks that any store can be put through.

use std::fmt::Debug;
use std::sync::Barrier;

use tidegate_capability::hex;

use super::{Batch, Store, StoreError};

const RUN: &str = "00000000000000a1";
const OTHER_RUN: &str = "00000000000000a0";
const TABLE: &str = "memory";
const RACERS: usize = 4;
/// What a careless query or encoding would change.
const AWKWARD: &str = "'; \"%_\\ \u{e9} e\u{301} \u{1f30a}\n\0 ";

/// Puts a [`Store`] through all that the runtime relies on, and names each rule that it breaks.
///
/// `connect` is called several times, and must give stores over the same data, as two processes would
/// have. The checks use tenants of their own, whose names start with `check-`, and delete what they
/// wrote. They can't show that a write survives a power cut, or that a claim ends with its process.
///
/// ```
/// let store = tidegate::InMemoryStore::new();
/// assert_eq!(tidegate::check_store(|| store.clone()), Ok(()));
/// ```
pub fn check_store<S: Store>(connect: impl Fn() -> S) -> Result<(), String> {
    let stores: Vec<S> = (0..RACERS).map(|_| connect()).collect();
    let stores: Vec<&dyn Store> = stores.iter().map(|store| store as &dyn Store).collect();
    let rules: [(&str, Check); 8] = [
        ("a journal is read as it was appended", journals),
        ("an append needs the exact length", lengths),
        ("of appends that race, one wins", racing_appends),
        ("a claim has one holder", claims),
        ("a table keeps its entries", tables),
        ("keys are listed by prefix, in the order of their bytes", listing),
        ("an update is one step", updates),
        ("tenants are apart", tenants),
    ];
    let broken = rules.into_iter().filter_map(|(rule, check)| {
        let tenant = format!("check-{}", hex(&getrandom::u64().unwrap_or_default().to_be_bytes()));
        let bench = Bench { stores: &stores, tenant };
        let checked = check(&bench);
        checked.and(bench.clean_up()).err().map(|Fault(fault)| format!("{rule}: {fault}"))
    });
    let broken: Vec<_> = broken.collect();
    if broken.is_empty() { Ok(()) } else { Err(broken.join("\n")) }
}

struct Fault(String);
type Check = fn(&Bench<'_>) -> Checked;
type Checked = Result<(), Fault>;

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        Self(error.to_string())
    }
}

fn same<T: PartialEq + Debug>(what: &str, found: T, wanted: T) -> Checked {
    if found == wanted {
        Ok(())
    } else {
        Err(Fault(format!("{what} is {found:?}, and should be {wanted:?}")))
    }
}

struct Bench<'a> {
    stores: &'a [&'a dyn Store],
    tenant: String,
}

impl Bench<'_> {
    /// One store to write through, another to read through, and the tenant.
    fn parts(&self) -> (&dyn Store, &dyn Store, &str) {
        (self.stores[0], self.stores[1], &self.tenant)
    }

    /// Starts `work` on every store at one moment.
    fn race<T: Send>(&self, work: impl Fn(&dyn Store) -> T + Sync) -> Result<Vec<T>, Fault> {
        let start = Barrier::new(self.stores.len());
        std::thread::scope(|scope| {
            let begin = |store| {
                let (start, work) = (&start, &work);
                scope.spawn(move || (start.wait(), work(store)).1)
            };
            let racers: Vec<_> = self.stores.iter().copied().map(begin).collect();
            let ended: Vec<_> = racers.into_iter().map(|racer| racer.join()).collect();
            ended.into_iter().map(|ended| ended.map_err(|_| Fault("the store panicked".into()))).collect()
        })
    }

    fn clean_up(&self) -> Checked {
        let (store, _, tenant) = self.parts();
        [RUN, OTHER_RUN].into_iter().try_for_each(|run| store.remove(tenant, run))?;
        let keys = store.keys(tenant, TABLE, "")?;
        Ok(keys.iter().try_for_each(|key| store.set(tenant, TABLE, key, None))?)
    }
}

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

fn append(store: &dyn Store, tenant: &str, run: &str, at: u64, records: &[&str]) -> Result<(), StoreError> {
    let head = format!("{run} at {at}");
    store.append(tenant, run, &Batch { at, records: &texts(records), head: &head, durable: at == 0 })
}

fn journals(bench: &Bench<'_>) -> Checked {
    let (writer, reader, tenant) = bench.parts();
    same("a run that was never made", (reader.load(tenant, RUN)?, reader.head(tenant, RUN)?), (None, None))?;
    // A record is JSON, so it never holds a NUL.
    let (awkward, later) = (AWKWARD.replace('\0', ""), ["c"; 10]);
    append(writer, tenant, RUN, 0, &["a", &awkward])?;
    append(writer, tenant, OTHER_RUN, 0, &["b"])?;
    append(writer, tenant, RUN, 2, &[&later[..], &["last"]].concat())?;
    let (head, records) = (format!("{RUN} at 2"), texts(&[&["a", &awkward], &later[..], &["last"]].concat()));
    same("the run", reader.load(tenant, RUN)?, Some((head.clone(), records)))?;
    same("its head", reader.head(tenant, RUN)?, Some(head.clone()))?;
    same("the list of heads", reader.heads(tenant)?, vec![head, format!("{OTHER_RUN} at 0")])?;
    writer.remove(tenant, RUN)?;
    same("a removed run", reader.load(tenant, RUN)?, None)?;
    append(writer, tenant, RUN, 0, &["anew"])?;
    same("a run that was made again", reader.load(tenant, RUN)?.map(|run| run.1), Some(texts(&["anew"])))
}

fn lengths(bench: &Bench<'_>) -> Checked {
    let (writer, reader, tenant) = bench.parts();
    same("appending to no run", append(writer, tenant, RUN, 1, &["x"]), Err(StoreError::Conflict))?;
    append(writer, tenant, RUN, 0, &["a", "b"])?;
    for at in [0, 1, 3] {
        same(
            &format!("appending at {at} of 2"),
            append(reader, tenant, RUN, at, &["x"]),
            Err(StoreError::Conflict),
        )?;
    }
    same("the run afterwards", reader.load(tenant, RUN)?, Some((format!("{RUN} at 0"), texts(&["a", "b"]))))
}

fn racing_appends(bench: &Bench<'_>) -> Checked {
    (0..10).try_for_each(|at| {
        let outcomes = bench.race(|store| append(store, &bench.tenant, RUN, at, &["x"]))?;
        let losers: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
        same("what the others were told", losers, vec![StoreError::Conflict; RACERS - 1])
    })
}

fn claims(bench: &Bench<'_>) -> Checked {
    let (first, second, tenant) = bench.parts();
    for _ in 0..10 {
        let claims =
            bench.race(|store| store.claim(tenant, RUN))?.into_iter().collect::<Result<Vec<_>, _>>()?;
        same("the number of holders", claims.iter().flatten().count(), 1)?;
        same("whether it can be claimed meanwhile", first.claim(tenant, RUN)?.is_some(), false)?;
        same("whether another run can be", second.claim(tenant, OTHER_RUN)?.is_some(), true)?;
    }
    Ok(())
}

fn tables(bench: &Bench<'_>) -> Checked {
    let (writer, reader, tenant) = bench.parts();
    let value = AWKWARD.replace('\0', "");
    writer.set(
        tenant,
        TABLE,
        AWKWARD,
        Some("an older and longer value than the one that takes its place"),
    )?;
    writer.set(tenant, TABLE, AWKWARD, Some(&value))?;
    writer.set(tenant, TABLE, "empty", Some(""))?;
    same("a replaced value", reader.get(tenant, TABLE, AWKWARD)?.as_deref(), Some(&value))?;
    same("an empty value", reader.get(tenant, TABLE, "empty")?.as_deref(), Some(""))?;
    same("the value of a key in another case", reader.get(tenant, TABLE, "EMPTY")?, None)?;
    same("the value in another table", reader.get(tenant, "sessions", "empty")?, None)?;
    same("the size", reader.size(tenant, TABLE)?, (AWKWARD.len() + value.len() + "empty".len()) as u64)?;
    writer.set(tenant, TABLE, AWKWARD, None)?;
    same("a deleted value", reader.get(tenant, TABLE, AWKWARD)?, None)?;
    same("the size afterwards", reader.size(tenant, TABLE)?, "empty".len() as u64)
}

fn listing(bench: &Bench<'_>) -> Checked {
    let (writer, reader, tenant) = bench.parts();
    let ordered = ["B", "a", "a%", "a_b", "ab", "a\u{e9}", "b"];
    ordered.iter().rev().try_for_each(|key| writer.set(tenant, TABLE, key, Some("")))?;
    for (prefix, wanted) in [("", &ordered[..]), ("a", &ordered[1..6]), ("a_", &ordered[3..4]), ("%", &[])] {
        same(&format!("the list for {prefix:?}"), reader.keys(tenant, TABLE, prefix)?, texts(wanted))?;
    }
    Ok(())
}

fn updates(bench: &Bench<'_>) -> Checked {
    const EACH: usize = 25;
    let (writer, reader, tenant) = bench.parts();
    let add_one = |old: Option<&str>| {
        std::thread::yield_now();
        Some(format!("{}x", old.unwrap_or_default()))
    };
    let count =
        |store: &dyn Store| (0..EACH).try_for_each(|_| store.update(tenant, TABLE, "n", &mut { add_one }));
    bench.race(count)?.into_iter().collect::<Result<(), _>>()?;
    same("the count", reader.get(tenant, TABLE, "n")?.map(|marks| marks.len()), Some(EACH * RACERS))?;
    writer.update(tenant, TABLE, "n", &mut |_| None)?;
    same(
        "what a deleting update leaves",
        (reader.get(tenant, TABLE, "n")?, reader.size(tenant, TABLE)?),
        (None, 0),
    )
}

fn tenants(bench: &Bench<'_>) -> Checked {
    let (writer, reader, tenant) = bench.parts();
    append(writer, tenant, RUN, 0, &["a"])?;
    writer.set(tenant, TABLE, "k", Some("v"))?;
    let _held = writer.claim(tenant, RUN)?;
    for other in [format!("{tenant}x"), tenant.to_uppercase()] {
        same("another's run", (reader.load(&other, RUN)?, reader.head(&other, RUN)?), (None, None))?;
        same("another's lists", (reader.heads(&other)?, reader.keys(&other, TABLE, "")?), (vec![], vec![]))?;
        same("another's entry", (reader.get(&other, TABLE, "k")?, reader.size(&other, TABLE)?), (None, 0))?;
        same("whether another can claim that name", reader.claim(&other, RUN)?.is_some(), true)?;
        reader.remove(&other, RUN)?;
        reader.set(&other, TABLE, "k", None)?;
    }
    let kept = (reader.head(tenant, RUN)?.is_some(), reader.get(tenant, TABLE, "k")?.is_some());
    same("whether a run and an entry outlast another's deleting", kept, (true, true))
}

#[cfg(all(test, feature = "sqlite"))]
mod tests {
    #[test]
    fn a_state_folder_keeps_the_contract() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(super::check_store(|| crate::store::SqliteStore::open(folder.path()).unwrap()), Ok(()));
    }
}
