//! Calls of a function that `lru_cache` has made. Its own code, in `functools`, is the general implementation.

use alloc::boxed::Box;

use super::calls::Called;
use crate::{
    bytecode::Reg,
    engine::{
        Heap, Interpreter, Res, Signal, Value,
        heap::Memo,
        interpreter::frame::{HEADER, Then},
        signal::Callee,
        value::Tag,
    },
};

/// The places in a cache's list of counts.
const HITS: usize = 0;
const MISSES: usize = 1;

impl Heap {
    /// Tells the engine what a caching function keeps.
    pub fn set_memo(&mut self, wrapper: Value, memo: Memo) -> Res<()> {
        let fits =
            (wrapper.tag(), memo.results.tag(), memo.counts.tag()) == (Tag::FUNCTION, Tag::DICT, Tag::LIST);
        if !fits || self.list(memo.counts)?.len() <= MISSES {
            return Err(Signal::type_error("expected a function, a dict and a list of two counts"));
        }
        self.grow(size_of::<Memo>())?;
        self.functions[wrapper.slot()].memo = Some(Box::new(memo));
        Ok(())
    }

    /// Gives a result that is cached, or lays out the call that finds it, if nothing involved has labels.
    /// `count` arguments stand in `frame` from `first`.
    #[inline(never)]
    pub(super) fn call_memo(
        &mut self,
        memo: Memo,
        frame: &mut [Value],
        first: usize,
        count: usize,
    ) -> Option<Called> {
        let Memo { function, results, counts, is_bounded } = memo;
        let (table, arguments) = (&self.tables[results.slot()], &frame[first..first + count]);
        (self.surface(counts) | results.marks() | table.shape == 0).then_some(())?;
        // As in CPython, one string or integer is its own key.
        let (hash, position) = match *arguments {
            [only] if only.is_bare(Tag::INT) || only.is_bare(Tag::STR) => table.locate_simple(self, only)?,
            _ => table.locate_items(self, arguments)?,
        };
        let place = if position.is_some() { HITS } else { MISSES };
        let so_far = *self.sequences[counts.slot()].items.get(place).filter(|own| own.is_bare(Tag::INT))?;
        let called = match position {
            Some(position) if !is_bounded || position + 1 == table.end() => {
                Called::Done(table.entries[position].value)
            }
            Some(position) => {
                (table.growth() == 0).then_some(())?;
                let table = &mut self.tables[results.slot()];
                let (key, value) = table.remove_at(position);
                table.push(hash, key, value);
                Called::Done(value)
            }
            None => {
                (function.is_bare(Tag::FUNCTION) && !is_bounded).then_some(())?;
                let entry_point = self.functions[function.slot()].entry_point;
                (entry_point.arity as usize == count).then_some(())?;
                let key = match *arguments {
                    [only] => only,
                    _ => self.small_sequence(Tag::TUPLE, arguments.iter().map(Value::by_words)),
                };
                for place in (0..count).rev() {
                    frame[place + HEADER] = frame[place + first].by_words();
                }
                (frame[0], frame[1], frame[2]) = (results, key, function);
                Called::Frame(entry_point, HEADER, Then::Remember)
            }
        };
        self.sequences[counts.slot()].items[place] = Value::int(so_far.as_int().wrapping_add(1));
        Some(called)
    }
}

impl Interpreter {
    /// Caches the result of a call that [`Heap::call_memo`] laid out, and completes the instruction with it.
    pub(in crate::engine::interpreter) fn remember(&mut self, entry: [Value; 3], dst: Reg) -> Res<()> {
        let [results, key, value] = entry;
        if self.heap.quick_store(results, key, value).is_some() {
            self.deliver(dst, value);
            return Ok(());
        }
        self.heap.begin(Value::NONE);
        self.enter(Callee::Prelude("functools", "_remember"), &entry, &[], Then::Value)
            .map_err(Signal::without_retry)
    }
}
